#include "model/protobuf/lowering/lowering.h"

#include "ast/flexible.h"
#include "ast/printer.h"
#include "model/protobuf/lowering/classify.h"
#include "model/protobuf/lowering/flexible.h"
#include "model/protobuf/lowering/numbering.h"
#include "model/protobuf/lowering/operands.h"
#include "model/protobuf/lowering/optional.h"

// Where the model describes the inputs of one function.
typedef struct {
    mil_text message;
    uint32_t field;
} described_inputs;

static void describe(mil_symbols *described, mil_text function, described_inputs inputs) {
    mil_intern(described, function)->meaning =
        mil_arena_copy(described->arena, &inputs, 1, sizeof inputs);
}

static mil_symbols index_description(mil_protobuf_decoder *decoder, mil_text description) {
    mil_symbols described = {.arena = decoder->arena};
    describe(&described, mil_text_of("main"), (described_inputs){description, DESCRIPTION_INPUTS});
    for (mil_text item; mil_wire_next(decoder->wire, &description, DESCRIPTION_FUNCTIONS, &item);) {
        mil_text name = mil_wire_bytes(decoder->wire, item, FUNCTION_DESCRIPTION_NAME);
        if (name.length)
            describe(&described, mil_symbol_text(mil_protobuf_name(decoder, name)),
                     (described_inputs){item, FUNCTION_DESCRIPTION_INPUTS});
    }
    return described;
}

static void add_described_attributes(mil_protobuf_decoder *decoder, mil_function *function,
                                     const described_inputs *inputs) {
    mil_value value;
    if (!mil_attribute_named(function->attributes, MIL_FLEXIBLE_SHAPES) &&
        mil_protobuf_flexible_shapes(decoder, function, inputs->message, inputs->field, &value))
        mil_add_attribute(decoder, &function->attributes, MIL_FLEXIBLE_SHAPES, value);
    if (!mil_attribute_named(function->attributes, MIL_INPUT_DEFAULTS) &&
        mil_protobuf_input_defaults(decoder, inputs->message, inputs->field, &value))
        mil_add_attribute(decoder, &function->attributes, MIL_INPUT_DEFAULTS, value);
}

// Returns the `classify` that it dropped, or NULL.
static const mil_op *lower_function(mil_protobuf_decoder *decoder, mil_function *function,
                                    mil_symbols *described) {
    mil_block *block = (mil_block *)mil_function_block(function);
    mil_lower_operands(decoder, block, function->bodies[0].opset);
    mil_number_repeated_names(decoder, function);

    mil_symbol *entry = mil_symbol_find(described, mil_symbol_text(function->name));
    const described_inputs *inputs = entry ? entry->meaning : NULL;
    if (!inputs)
        return NULL;
    entry->meaning = NULL; // so that many functions of one name cannot each read it
    add_described_attributes(decoder, function, inputs);
    bool is_classifier = inputs->field == DESCRIPTION_INPUTS &&
                         mil_wire_bytes(decoder->wire, inputs->message, DESCRIPTION_LABEL).length;
    return is_classifier ? mil_drop_classify(decoder, block) : NULL;
}

// Apple's compiler adds its own versions, so there always is a buildInfo. An empty one keeps the
// lines in step with its output.
static mil_value empty_build_info(mil_types *types) {
    const mil_type *string = mil_tensor_type(types, MIL_STRING, 0, NULL);
    return mil_literal_value(mil_pair_type(types, MIL_TYPE_DICT, string, string), "{}");
}

const mil_op *mil_lower_program(mil_protobuf_decoder *decoder, mil_text description) {
    mil_program *program = &decoder->program;
    if (!mil_attribute_named(program->attributes, MIL_BUILD_INFO))
        mil_add_attribute(decoder, &program->attributes, MIL_BUILD_INFO,
                          empty_build_info(&program->types));
    mil_symbols described = index_description(decoder, description);
    const mil_op *classify = NULL;
    for (size_t i = 0; i < program->functions.count && !decoder->wire->fault; i++) {
        const mil_op *dropped = lower_function(decoder, &program->functions.items[i], &described);
        classify = dropped ? dropped : classify;
    }
    return classify;
}
