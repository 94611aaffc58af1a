#include "model/protobuf/lowering/operands.h"

const char *const mil_resample_additions[2][2] = {{"coordinates_format", "xy"},
                                                  {"coordinates_type", "absolute"}};

static mil_argument string_argument(mil_protobuf_decoder *decoder, const char *name,
                                    const char *text) {
    mil_protobuf_put_string(&decoder->literal, mil_text_of(text));
    mil_value value = mil_protobuf_take_literal(
        decoder, mil_tensor_type(&decoder->program.types, MIL_STRING, 0, NULL));
    mil_operand *operand = MIL_NEW(decoder->arena, mil_operand, 1);
    operand->value = mil_arena_copy(decoder->arena, &value, 1, sizeof value);
    return (mil_argument){mil_protobuf_name(decoder, mil_text_of(name)), operand, 1};
}

static void complete_resample(mil_protobuf_decoder *decoder, mil_op *op) {
    mil_argument *arguments = MIL_NEW(decoder->arena, mil_argument,
                                      op->argument_count + MIL_COUNT(mil_resample_additions));
    for (uint32_t i = 0; i < op->argument_count; i++)
        arguments[i] = op->arguments[i];
    op->arguments = arguments;
    for (size_t i = 0; i < MIL_COUNT(mil_resample_additions); i++)
        if (!mil_argument_named(op, mil_resample_additions[i][0]))
            arguments[op->argument_count++] = string_argument(decoder, mil_resample_additions[i][0],
                                                              mil_resample_additions[i][1]);
}

// While a constant is in scope, its name has its mil_value as meaning.
static void inline_constants(mil_protobuf_decoder *decoder, const mil_argument *argument) {
    for (uint32_t i = 0; i < argument->operand_count; i++) {
        mil_operand *operand = (mil_operand *)&argument->operands[i];
        const mil_value *constant = operand->variable ? operand->variable->name->meaning : NULL;
        if (constant && mil_protobuf_has_room(decoder, constant->literal_length)) {
            decoder->room -= constant->literal_length;
            *operand = (mil_operand){.value = constant};
        }
    }
}

static void forget_constants(const mil_variable *variables, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        variables[i].name->meaning = NULL;
}

static void note_constant(const mil_op *op) {
    const mil_value *value = mil_attribute_named(op->attributes, "val");
    if (op->result_count == 1 && value && mil_type_is_tensor(value->type) &&
        !value->type->attributes.count)
        op->results[0].name->meaning = (void *)value;
}

void mil_lower_operands(mil_protobuf_decoder *decoder, const mil_block *block, mil_opset opset) {
    forget_constants(block->inputs, block->input_count);
    for (uint32_t i = 0; i < block->op_count; i++) {
        mil_op *op = (mil_op *)block->ops[i];
        for (uint32_t a = 0; mil_is_constexpr(op) && a < op->argument_count; a++)
            inline_constants(decoder, &op->arguments[a]);
        for (uint32_t b = 0; b < mil_op_block_count(op); b++)
            mil_lower_operands(decoder, &op->extras->blocks[b], opset);
        forget_constants(op->results, op->result_count);
        if (opset >= MIL_IOS18 && mil_op_is(op, "const"))
            note_constant(op);
        if (opset >= MIL_IOS16 && mil_op_is(op, "resample"))
            complete_resample(decoder, op);
    }
    for (uint32_t i = 0; i < block->op_count; i++)
        forget_constants(block->ops[i]->results, block->ops[i]->result_count);
}
