#include "model/packing/stage.h"

#include "lexer/lexer.h"
#include "model/bundle_metadata.h"
#include "model/packing/interface.h"
#include "model/protobuf/encoder/program.h"
#include "model/protobuf/program.h"
#include "model/protobuf/raising/classify.h"
#include "model/protobuf/raising/raising.h"

typedef struct {
    const mil_program *parsed;
    mil_program raised;
    mil_symbols functions; // the parsed ones
} program_forms;

typedef struct {
    mil_wire *wire;
    mil_protobuf_decoder decoder;
    program_forms now, before; // the second is empty unless the original is a package
    mil_symbols function_messages;
    mil_description *made;
} stage;

static program_forms raise_program(stage *s, const mil_program *program) {
    return (program_forms){program, mil_raise_program(&s->decoder, program),
                           mil_index_functions(s->wire->arena, program)};
}

static mil_function_forms function_at(const program_forms *program, size_t index) {
    return (mil_function_forms){&program->parsed->functions.items[index],
                                &program->raised.functions.items[index]};
}

static mil_function_forms function_named(const program_forms *program, mil_text name) {
    const mil_function *parsed = mil_meaning_of(&program->functions, name);
    return parsed ? function_at(program, (size_t)(parsed - program->parsed->functions.items))
                  : (mil_function_forms){0};
}

static mil_function_forms main_of(const program_forms *program) {
    return function_named(program, mil_text_of("main"));
}

static void restore_classify(stage *s, const program_forms *program, const mil_block *original) {
    const mil_function *raised = main_of(program).raised;
    if (raised && original)
        mil_restore_classify(&s->decoder, (mil_block *)mil_function_block(raised), original);
}

// The decoded block of `main`, if its text lacks the last op.
static const mil_block *block_with_classify(const stage *s) {
    mil_symbols functions = mil_index_functions(s->wire->arena, &s->decoder.program);
    const mil_function *decoded = mil_meaning_of(&functions, mil_text_of("main"));
    const mil_function *parsed = main_of(&s->before).parsed;
    return decoded && parsed &&
                   mil_function_block(decoded)->op_count > mil_function_block(parsed)->op_count
               ? mil_function_block(decoded)
               : NULL;
}

static mil_interface describe(stage *s, mil_function_forms now, const mil_interface *known) {
    mil_text name = mil_symbol_text(now.parsed->name);
    mil_function_forms before = function_named(&s->before, name);
    mil_interface made = mil_describe_function(s->wire, now, before, known);
    mil_require_specification(s->made, mil_specification_for(&made));
    int release = mil_opset_release(now.parsed->bodies[0].opset_tag);
    if (!before.parsed || release != mil_opset_release(before.parsed->bodies[0].opset_tag))
        mil_require_specification(s->made, mil_specification_of(MIL_IOS15) + release - 15);
    if (known && mil_interface_differs(&made, known) &&
        mil_wire_count(s->wire, mil_wire_indexed(&s->function_messages, name), FUNCTION_BLOCKS) > 1)
        mil_wire_fail(s->wire,
                      "the ports of `%.*s` have changed, and its blocks for other opsets would no "
                      "longer fit them",
                      MIL_TEXT_ARGS(name));
    return made;
}

// Those that were listed keep their order.
static void list_functions(stage *s, const mil_description *known) {
    mil_description *made = s->made;
    mil_arena *arena = s->wire->arena;
    memset(&made->functions, 0, sizeof made->functions);
    made->function_names = (mil_symbols){.arena = arena};
    for (size_t i = 0; i < known->functions.count; i++) {
        const mil_interface *listed = &known->functions.items[i];
        mil_intern(&made->function_names, listed->name);
        mil_function_forms function = function_named(&s->now, listed->name);
        if (function.parsed)
            MIL_PUSH(arena, made->functions, describe(s, function, listed));
    }
    for (size_t i = 0; i < s->now.parsed->functions.count; i++) {
        mil_text name = mil_symbol_text(s->now.parsed->functions.items[i].name);
        if (!mil_symbol_find(&made->function_names, name) &&
            !function_named(&s->before, name).parsed)
            MIL_PUSH(arena, made->functions, describe(s, function_at(&s->now, i), NULL));
    }
    made->default_function = known->default_function;
    if (!function_named(&s->now, made->default_function).parsed && made->functions.count)
        made->default_function =
            main_of(&s->now).parsed ? mil_text_of("main") : made->functions.items[0].name;
}

static void revise_package(stage *s, const mil_program *original, const mil_program *revised) {
    const mil_description *known = original->description;
    mil_protobuf_program(&s->decoder, known->program);
    // The text spells it otherwise, and the description and the caller would not follow.
    if (s->decoder.respelled.table.count)
        mil_wire_fail(s->wire, "the name \"%s\" is not an identifier; rename it",
                      mil_excerpt(s->wire->arena, s->decoder.first_respelled));
    if (s->wire->fault)
        return;
    s->function_messages = mil_wire_index(s->wire, known->program, PROGRAM_FUNCTIONS);
    s->before = raise_program(s, original);
    s->now = raise_program(s, revised);
    const mil_block *classifying = block_with_classify(s);
    restore_classify(s, &s->before, classifying);
    restore_classify(s, &s->now, classifying);
    mil_function_forms main_function = main_of(&s->now);
    if (mil_lists_functions(known))
        list_functions(s, known);
    else if (main_function.parsed)
        s->made->whole = describe(s, main_function, &known->whole);
}

static void pack_text(stage *s, const mil_program *original, const mil_program *revised) {
    static const mil_description nothing;
    mil_bundle_metadata bundle = mil_read_bundle_metadata(s->wire->arena, original);
    const mil_description *known = bundle.description ? bundle.description : &nothing;
    s->now = raise_program(s, revised);
    const mil_function *main_function = main_of(&s->now).parsed;
    if (bundle.classifier && main_function) {
        if (mil_find_scores(bundle.classifier, mil_function_block(main_function)))
            restore_classify(
                s, &s->now,
                mil_classifying_block(&s->decoder, bundle.classifier, &known->whole.outputs));
        else
            mil_wire_fail(s->wire, "the bundle is a classifier, but it is not clear which output "
                                   "has the probabilities");
    }
    s->made->metadata = original->stage ? NULL : known->metadata;
    // Apple's compiler writes `program(1.3)` for this specification and later ones.
    if (revised->minor_version >= MIL_VERSION_STATES)
        mil_require_specification(s->made, mil_specification_of(MIL_IOS18));
    if (main_function && revised->functions.count == 1 && !mil_lists_functions(known)) {
        s->made->whole = describe(s, function_at(&s->now, 0), &known->whole);
    } else {
        mil_require_specification(s->made, mil_specification_of(MIL_IOS18));
        list_functions(s, known);
    }
}

static void require_free_name(mil_wire *wire, const mil_symbol *name) {
    mil_source word = {.text = name->text, .length = name->length};
    mil_lexer lexer = mil_lexer_at(&word, 0, MIL_VERSION_STATES);
    if (mil_lex(&lexer).kind != MIL_TOKEN_ID)
        mil_wire_fail(
            wire,
            "`%s` is a reserved word in the packages of ios18, which this model needs; rename it",
            name->text);
}

static void require_free_names(mil_wire *wire, const mil_variable *variables, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        require_free_name(wire, variables[i].name);
}

// For an older text whose package Apple's compiler will write out as `program(1.3)`.
static void require_no_reserved_word(mil_wire *wire, const mil_function *function) {
    require_free_name(wire, function->name);
    require_free_names(wire, function->inputs, function->input_count);
    for (uint32_t i = 0; i < function->op_count; i++) {
        const mil_op *op = function->ops[i];
        require_free_names(wire, op->results, op->result_count);
        for (uint32_t b = 0; b < mil_op_block_count(op); b++)
            require_free_names(wire, op->extras->blocks[b].inputs,
                               op->extras->blocks[b].input_count);
    }
}

mil_description *mil_pack_stage(mil_wire *wire, const mil_program *original,
                                const mil_program *revised) {
    mil_description *made = MIL_NEW(wire->arena, mil_description, 1);
    if (original->description) {
        *made = *original->description;
        if (revised == original)
            return made;
    }
    stage s = {wire, mil_new_protobuf_decoder(wire, made->message), .made = made};
    (original->description ? revise_package : pack_text)(&s, original, revised);
    if (made->specification >= mil_specification_of(MIL_IOS18) &&
        revised->minor_version < MIL_VERSION_STATES)
        for (size_t i = 0; i < revised->functions.count; i++)
            require_no_reserved_word(wire, &revised->functions.items[i]);
    mil_buffer program = {.arena = wire->arena};
    if (!wire->fault)
        mil_encode_program(&program, &s.decoder, &s.now.raised, made->program);
    made->program = mil_buffer_text(&program);
    made->is_revised = true;
    return made;
}
