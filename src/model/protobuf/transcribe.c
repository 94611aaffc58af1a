#include "model/protobuf/transcribe.h"

#include "ast/printer.h"
#include "base/limits.h"
#include "model/input_rules.h"
#include "model/protobuf/description.h"
#include "model/protobuf/lowering/classify.h"
#include "model/protobuf/lowering/lowering.h"
#include "model/protobuf/program.h"
#include "model/text.h"
#include "parser/rules.h"

static const mil_rule rule_identifier = {
    .id = "mil/identifier",
    .severity = MIL_ERROR,
    .summary = "a name in a package is not an identifier",
    .reason = "Protobuf takes any string as a name, but Apple's compiler writes the model out as "
              "text, where a name is a letter or `_` followed by letters, digits, `_` and `@`. "
              "`milgate show` spells any other byte as `@` and two hexadecimal digits.",
    .evidence = "coremltools, mlmodel/format/MIL.proto",
};

const mil_rule *const mil_protobuf_rules[] = {&rule_identifier, NULL};

void mil_report_wire_fault(mil_program *program, const mil_wire *wire) {
    mil_diagnostics *out = &program->diagnostics;
    if (wire->over_limit)
        mil_diagnose(out, &mil_rule_input_limit, (mil_span){0, 0}, "%s", wire->fault);
    else
        mil_help(mil_diagnose(out, &mil_rule_input_damaged, (mil_span){0, 0},
                              "this is not a sound Core ML model: %s", wire->fault),
                 "download or save the model again");
}

static void check_name(mil_program *program, const mil_protobuf_decoder *decoder,
                       const mil_symbol *name, mil_span span) {
    mil_symbol *respelled =
        name ? mil_symbol_find(&decoder->respelled, mil_symbol_text(name)) : NULL;
    if (!respelled || !respelled->meaning)
        return;
    const char *original = mil_excerpt(decoder->arena, *(const mil_text *)respelled->meaning);
    respelled->meaning = NULL;
    mil_help(mil_diagnose(&program->diagnostics, &rule_identifier, span,
                          "the name \"%s\" is not an identifier", original),
             "rename it: start with a letter or `_`, and go on with letters, digits and `_`");
}

static void check_variables(mil_program *program, const mil_protobuf_decoder *decoder,
                            const mil_variable *variables, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        check_name(program, decoder, variables[i].name, mil_variable_span(&variables[i]));
}

// Only where names are defined: elsewhere a respelled name is reported as unknown.
static void report_respelled(mil_program *program, const mil_protobuf_decoder *decoder) {
    for (size_t f = 0; f < program->functions.count; f++) {
        const mil_function *function = &program->functions.items[f];
        check_name(program, decoder, function->name, function->name_span);
        check_variables(program, decoder, function->inputs, function->input_count);
        for (uint32_t i = 0; i < function->op_count; i++) {
            const mil_op *op = function->ops[i];
            check_variables(program, decoder, op->results, op->result_count);
            for (uint32_t b = 0; b < mil_op_block_count(op); b++)
                check_variables(program, decoder, op->extras->blocks[b].inputs,
                                op->extras->blocks[b].input_count);
        }
    }
}

static void load_decoded(mil_program *program, const mil_protobuf_decoder *decoder) {
    mil_buffer text = {.arena = program->arena};
    mil_print_program(&text, &decoder->program);
    if (text.length > MIL_MAX_TEXT_BYTES) {
        mil_wire_exceed(decoder->wire, "the model's text is larger than %d MiB",
                        MIL_MAX_TEXT_BYTES >> 20);
        return;
    }
    mil_load_text(program, (mil_text){mil_buffer_string(&text), text.length});
    if (decoder->respelled.table.count)
        report_respelled(program, decoder);
}

void mil_transcribe(mil_program *program, mil_text model) {
    mil_arena *scratch = mil_arena_child(program->arena);
    mil_wire wire = {.arena = scratch};
    mil_protobuf_decoder decoder = mil_new_protobuf_decoder(&wire, model);
    mil_protobuf_program(&decoder, mil_wire_bytes(&wire, model, KIND_PROGRAM));
    const mil_op *classify =
        mil_lower_program(&decoder, mil_wire_bytes(&wire, model, MODEL_DESCRIPTION));
    program->description = mil_protobuf_description(program->arena, &wire, model);
    if (!wire.fault)
        load_decoded(program, &decoder);
    if (!wire.fault && classify)
        program->classifier = mil_dropped_classifier(program->arena, classify);
    if (wire.fault)
        mil_report_wire_fault(program, &wire);
    mil_arena_free(scratch);
}
