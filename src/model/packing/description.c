#include "model/packing/description.h"

#include "model/packing/interface.h"
#include "model/protobuf/decoder.h"

typedef struct {
    mil_wire wire; // its faults are left for the check to find
    mil_symbols before, now;
    mil_description *revised;
} reviser;

static bool has_typed_ports(const mil_function *function) {
    if (!function || function->broken)
        return false;
    const mil_block *block = mil_function_block(function);
    for (uint32_t i = 0; i < function->input_count; i++)
        if (!function->inputs[i].type)
            return false;
    for (uint32_t i = 0; i < block->output_count; i++)
        if (!block->outputs[i].variable->type)
            return false;
    return true;
}

// Raising changes no port that is described, so the text stands for both forms.
static void revise_interface(reviser *r, mil_text name, mil_interface *interface) {
    const mil_function *before = mil_meaning_of(&r->before, name);
    const mil_function *now = mil_meaning_of(&r->now, name);
    if (!has_typed_ports(before) || !has_typed_ports(now))
        return;
    *interface = mil_describe_function(&r->wire, (mil_function_forms){now, now},
                                       (mil_function_forms){before, before}, interface);
    mil_require_specification(r->revised, mil_specification_for(interface));
}

const mil_description *mil_revised_description(const mil_program *original,
                                               const mil_program *revision) {
    mil_arena *arena = revision->arena;
    mil_description *revised = mil_arena_copy(arena, original->description, 1, sizeof *revised);
    reviser r = {{.arena = arena},
                 mil_index_functions(arena, original),
                 mil_index_functions(arena, revision),
                 revised};
    if (!mil_lists_functions(revised))
        revise_interface(&r, mil_text_of("main"), &revised->whole);
    revised->functions.items = MIL_COPY(arena, original->description->functions, 0);
    revised->function_names = (mil_symbols){.arena = arena};
    for (size_t i = 0; i < revised->functions.count; i++) {
        mil_interface *interface = &revised->functions.items[i];
        revise_interface(&r, interface->name, interface);
        mil_symbol *name = mil_intern(&revised->function_names, interface->name);
        name->meaning = name->meaning ? name->meaning : interface;
    }
    return revised;
}
