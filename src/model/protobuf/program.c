#include "model/protobuf/program.h"

#include "model/protobuf/value.h"

static mil_block read_block(mil_protobuf_decoder *decoder, mil_text message);

static const mil_variable *read_variables(mil_protobuf_decoder *decoder, mil_text owner,
                                          uint32_t field, uint32_t *count) {
    mil_wire *wire = decoder->wire;
    mil_variable *variables =
        MIL_NEW(decoder->arena, mil_variable, mil_wire_count(wire, owner, field));
    *count = 0;
    for (mil_text item; mil_wire_next(wire, &owner, field, &item);) {
        mil_variable *variable = &variables[(*count)++];
        variable->name = mil_protobuf_name(decoder, mil_wire_bytes(wire, item, VARIABLE_NAME));
        variable->type = mil_protobuf_type(decoder, mil_wire_bytes(wire, item, VARIABLE_TYPE));
    }
    return variables;
}

static mil_operand named_operand(mil_protobuf_decoder *decoder, mil_text name) {
    mil_variable *variable = MIL_NEW(decoder->arena, mil_variable, 1);
    variable->name = mil_protobuf_name(decoder, name);
    return (mil_operand){.variable = variable};
}

static mil_operand read_operand(mil_protobuf_decoder *decoder, mil_text binding) {
    mil_text content;
    if (mil_wire_one_of(decoder->wire, binding, BINDING_NAME, BINDING_VALUE, &content) ==
        BINDING_VALUE) {
        mil_value value = mil_protobuf_value(decoder, content);
        return (mil_operand){.value = mil_arena_copy(decoder->arena, &value, 1, sizeof value)};
    }
    return named_operand(decoder, content);
}

static void read_arguments(mil_protobuf_decoder *decoder, mil_text message, mil_op *op) {
    mil_wire *wire = decoder->wire;
    mil_argument *arguments =
        MIL_NEW(decoder->arena, mil_argument, mil_wire_count(wire, message, OP_ARGUMENTS));
    op->arguments = arguments;
    for (mil_text name, rest; mil_wire_next_entry(wire, &message, OP_ARGUMENTS, &name, &rest);) {
        mil_operand *operands =
            MIL_NEW(decoder->arena, mil_operand, mil_wire_count(wire, rest, WRAPPED));
        uint32_t count = 0;
        for (mil_text binding; mil_wire_next(wire, &rest, WRAPPED, &binding);)
            operands[count++] = read_operand(decoder, binding);
        if (count)
            arguments[op->argument_count++] =
                (mil_argument){mil_protobuf_name(decoder, name), operands, count};
    }
}

static const mil_op_extras *read_nested_blocks(mil_protobuf_decoder *decoder, mil_text op) {
    uint32_t count = mil_wire_count(decoder->wire, op, OP_BLOCKS);
    if (!count || !mil_wire_enter(decoder->wire))
        return NULL;
    mil_op_extras *extras = MIL_NEW(decoder->arena, mil_op_extras, 1);
    mil_block *blocks = MIL_NEW(decoder->arena, mil_block, count);
    extras->blocks = blocks;
    for (mil_text block; mil_wire_next(decoder->wire, &op, OP_BLOCKS, &block);)
        blocks[extras->block_count++] = read_block(decoder, block);
    mil_wire_leave(decoder->wire);
    return extras;
}

static const mil_op *read_op(mil_protobuf_decoder *decoder, mil_text message) {
    mil_op *op = mil_new_protobuf_op(decoder->arena, message);
    mil_text type = mil_wire_bytes(decoder->wire, message, OP_TYPE);
    if (!type.length)
        mil_wire_fail(decoder->wire, "an operation has no type");
    op->name = mil_protobuf_name(decoder, type);
    read_arguments(decoder, message, op);
    op->attributes = mil_protobuf_attributes(decoder, message, OP_ATTRIBUTES);
    op->extras = read_nested_blocks(decoder, message);
    op->results = read_variables(decoder, message, OP_RESULTS, &op->result_count);
    return op;
}

static mil_block read_block(mil_protobuf_decoder *decoder, mil_text message) {
    mil_wire *wire = decoder->wire;
    const mil_op **ops =
        MIL_NEW(decoder->arena, const mil_op *, mil_wire_count(wire, message, BLOCK_OPS));
    mil_operand *outputs =
        MIL_NEW(decoder->arena, mil_operand, mil_wire_count(wire, message, BLOCK_OUTPUTS));
    mil_block block = {.ops = ops, .outputs = outputs};
    block.inputs = read_variables(decoder, message, BLOCK_INPUTS, &block.input_count);
    block.attributes = mil_protobuf_attributes(decoder, message, BLOCK_ATTRIBUTES);
    for (mil_text rest = message, op; mil_wire_next(wire, &rest, BLOCK_OPS, &op);)
        ops[block.op_count++] = read_op(decoder, op);
    for (mil_text rest = message, name; mil_wire_next(wire, &rest, BLOCK_OUTPUTS, &name);)
        outputs[block.output_count++] = named_operand(decoder, name);
    return block;
}

// An opset that is newer than our table is taken to go on with the numbering.
static mil_text opset_tag(mil_protobuf_decoder *decoder, mil_text opset) {
    const char *tag = mil_opset_tag_for_protobuf(opset);
    if (!tag && opset.length == strlen("CoreML10") && mil_text_starts_with(opset, "CoreML1") &&
        mil_is_digit(opset.data[opset.length - 1])) {
        int64_t number = mil_parse_int64((mil_text){opset.data + opset.length - 2, 2});
        tag = mil_arena_printf(decoder->arena, "ios%d", (int)number + OPSET_NAME_TO_TAG);
    }
    if (!tag)
        mil_wire_fail(decoder->wire, "the opset `%s` is unknown",
                      mil_excerpt(decoder->arena, opset));
    return mil_text_of(tag ? tag : "");
}

static mil_body *read_body(mil_protobuf_decoder *decoder, mil_text function) {
    mil_text opset = mil_wire_bytes(decoder->wire, function, FUNCTION_OPSET);
    mil_text tag = opset_tag(decoder, opset);
    mil_body *body = MIL_NEW(decoder->arena, mil_body, 1);
    body->opset_tag = mil_protobuf_name(decoder, tag);
    body->opset = mil_opset_from_tag(tag);
    size_t found = 0;
    for (mil_text key, block;
         mil_wire_next_entry(decoder->wire, &function, FUNCTION_BLOCKS, &key, &block);)
        if (mil_text_equal(key, opset) && !found++)
            body->block = read_block(decoder, block);
    if (found != 1)
        mil_wire_fail(decoder->wire, "a function has %zu blocks for its opset `%s`", found,
                      mil_excerpt(decoder->arena, opset));
    return body;
}

static mil_function read_function(mil_protobuf_decoder *decoder, mil_text name, mil_text message) {
    mil_function function = {.name = mil_protobuf_name(decoder, name), .body_count = 1};
    function.inputs = read_variables(decoder, message, FUNCTION_INPUTS, &function.input_count);
    function.bodies = read_body(decoder, message);
    function.attributes = mil_protobuf_attributes(decoder, message, FUNCTION_ATTRIBUTES);
    return function;
}

void mil_protobuf_program(mil_protobuf_decoder *decoder, mil_text message) {
    decoder->program.attributes = mil_protobuf_attributes(decoder, message, PROGRAM_ATTRIBUTES);
    for (mil_text name, item;
         mil_wire_next_entry(decoder->wire, &message, PROGRAM_FUNCTIONS, &name, &item);) {
        mil_function function = read_function(decoder, name, item);
        MIL_PUSH(decoder->arena, decoder->program.functions, function);
    }
}
