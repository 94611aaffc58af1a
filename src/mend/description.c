#include "mend/description.h"

#include "check/coreml/interface.h"
#include "runtime/choice.h"

// Each name means its feature.
static mil_symbols index_features(mil_arena *arena, const mil_model_features *features) {
    mil_symbols index = {.arena = arena};
    for (size_t i = 0; i < features->count; i++)
        mil_intern(&index, features->items[i].name)->meaning = &features->items[i];
    return index;
}

static const mil_model_feature *indexed(const mil_symbols *index, mil_text name) {
    const mil_symbol *symbol = mil_symbol_find(index, name);
    return symbol ? symbol->meaning : NULL;
}

static bool is_same_port(const mil_model_feature *a, const mil_model_feature *b) {
    return a->dtype == b->dtype && a->flexibility == b->flexibility &&
           mil_sizes_equal(a->shape, b->shape);
}

// `before` and `after` are worked out from the two texts. A feature that stands for no port, such
// as a label, stays; so does the lack of one for a classifier's scores.
static mil_model_features revise_features(mil_arena *arena, const mil_model_features *described,
                                          const mil_model_features *before,
                                          const mil_model_features *after) {
    mil_symbols earlier = index_features(arena, before), later = index_features(arena, after);
    mil_model_features revised = {0};
    for (size_t i = 0; i < described->count; i++) {
        const mil_model_feature *feature = &described->items[i];
        const mil_model_feature *old = indexed(&earlier, feature->name);
        const mil_model_feature *new = indexed(&later, feature->name);
        if (!old || new)
            MIL_PUSH(arena, revised, !old || is_same_port(old, new) ? *feature : *new);
    }
    for (size_t i = 0; i < after->count; i++)
        if (!indexed(&earlier, after->items[i].name))
            MIL_PUSH(arena, revised, after->items[i]);
    return revised;
}

// NULL unless the program has such a function, and it is whole.
static const mil_interface *interface_of_text(mil_arena *arena, const mil_program *program,
                                              mil_text name) {
    const mil_function *function;
    if (mil_choose_function(arena, program, mil_arena_string(arena, name.data, name.length),
                            &function) ||
        function->broken)
        return NULL;
    return mil_present_text(arena, function).interface;
}

static void revise_interface(const mil_program *original, const mil_program *revision,
                             mil_interface *it) {
    mil_arena *arena = revision->arena;
    const mil_interface *before = interface_of_text(arena, original, it->name);
    const mil_interface *after = interface_of_text(arena, revision, it->name);
    if (!before || !after)
        return;
    it->inputs = revise_features(arena, &it->inputs, &before->inputs, &after->inputs);
    it->outputs = revise_features(arena, &it->outputs, &before->outputs, &after->outputs);
    it->states = revise_features(arena, &it->states, &before->states, &after->states);
}

const mil_description *mil_revised_description(const mil_program *original,
                                               const mil_program *revision) {
    mil_arena *arena = revision->arena;
    mil_description *revised = mil_arena_copy(arena, original->description, 1, sizeof *revised);
    if (!mil_lists_functions(revised))
        revise_interface(original, revision, &revised->whole);
    revised->functions.items = MIL_COPY(arena, original->description->functions, 0);
    revised->function_names = (mil_symbols){.arena = arena};
    for (size_t i = 0; i < revised->functions.count; i++) {
        mil_interface *interface = &revised->functions.items[i];
        revise_interface(original, revision, interface);
        mil_symbol *name = mil_intern(&revised->function_names, interface->name);
        name->meaning = name->meaning ? name->meaning : interface;
    }
    return revised;
}
