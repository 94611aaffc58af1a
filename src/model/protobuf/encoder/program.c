#include "model/protobuf/encoder/program.h"

#include "model/protobuf/encoder/fields.h"
#include "model/protobuf/encoder/value.h"

typedef struct {
    mil_buffer *out;
    mil_protobuf_decoder *decoder;
    mil_wire *wire;
} encoder;

static void put_block(const encoder *e, const mil_block *block, mil_text original);

// The next of a repeated message; its data is NULL after the last.
static mil_text next_original(const encoder *e, mil_text *rest, uint32_t field) {
    mil_text item = {0};
    mil_wire_next(e->wire, rest, field, &item);
    return item;
}

// Raising keeps the original order, so the search for each name goes on from the last one found.
static mil_text original_variable(const encoder *e, mil_text *rest, uint32_t field, mil_text name) {
    mil_text ahead = *rest;
    for (mil_text item; mil_wire_next(e->wire, &ahead, field, &item);) {
        if (mil_text_equal(mil_wire_bytes(e->wire, item, VARIABLE_NAME), name)) {
            *rest = ahead;
            return item;
        }
    }
    return (mil_text){0};
}

static void put_variables(const encoder *e, uint32_t field, const mil_variable *variables,
                          uint32_t count, mil_text owner) {
    for (uint32_t i = 0; i < count; i++) {
        mil_text name = mil_symbol_text(variables[i].name);
        mil_text original = original_variable(e, &owner, field, name);
        size_t opened = mil_open_field(e->out, field);
        mil_put_string(e->out, VARIABLE_NAME, name);
        size_t type = mil_open_field(e->out, VARIABLE_TYPE);
        mil_encode_type(e->out, e->decoder, variables[i].type,
                        mil_wire_bytes(e->wire, original, VARIABLE_TYPE));
        mil_close_field(e->out, type);
        MIL_PUT_FIELDS_BUT(e->out, e->wire, original, VARIABLE_NAME, VARIABLE_TYPE);
        mil_close_field(e->out, opened);
    }
}

static void put_binding(const encoder *e, const mil_operand *operand, mil_text original) {
    size_t opened = mil_open_field(e->out, WRAPPED);
    if (operand->variable) {
        mil_put_string(e->out, BINDING_NAME, mil_symbol_text(operand->variable->name));
    } else {
        size_t value = mil_open_field(e->out, BINDING_VALUE);
        mil_encode_value(e->out, e->decoder, operand->value,
                         mil_wire_bytes(e->wire, original, BINDING_VALUE));
        mil_close_field(e->out, value);
    }
    MIL_PUT_FIELDS_BUT(e->out, e->wire, original, BINDING_NAME, BINDING_VALUE);
    mil_close_field(e->out, opened);
}

static void put_argument(const encoder *e, const mil_argument *argument, mil_text op) {
    mil_text name = mil_symbol_text(argument->name);
    mil_text original = mil_entry_named(e->wire, op, OP_ARGUMENTS, name), rest = original;
    mil_open_entry opened = mil_open_map_entry(e->out, OP_ARGUMENTS, name);
    for (uint32_t i = 0; i < argument->operand_count; i++)
        put_binding(e, &argument->operands[i], next_original(e, &rest, WRAPPED));
    MIL_PUT_FIELDS_BUT(e->out, e->wire, original, WRAPPED);
    mil_close_map_entry(e->out, opened);
}

// Text cannot show an argument without a binding.
static void keep_empty_arguments(const encoder *e, const mil_op *op, mil_text original) {
    for (mil_text name, rest;
         mil_wire_next_entry(e->wire, &original, OP_ARGUMENTS, &name, &rest);) {
        if (mil_wire_count(e->wire, rest, WRAPPED) ||
            mil_argument_named(op, mil_protobuf_name(e->decoder, name)->text))
            continue;
        mil_open_entry opened = mil_open_map_entry(e->out, OP_ARGUMENTS, name);
        mil_put_text(e->out, rest);
        mil_close_map_entry(e->out, opened);
    }
}

static void put_op(const encoder *e, const mil_op *op) {
    mil_text original = mil_op_message(op), rest = original;
    mil_put_string(e->out, OP_TYPE, mil_symbol_text(op->name));
    keep_empty_arguments(e, op, original);
    for (uint32_t i = 0; i < op->argument_count; i++)
        put_argument(e, &op->arguments[i], original);
    put_variables(e, OP_RESULTS, op->results, op->result_count, original);
    for (uint32_t i = 0; i < mil_op_block_count(op); i++) {
        size_t opened = mil_open_field(e->out, OP_BLOCKS);
        put_block(e, &op->extras->blocks[i], next_original(e, &rest, OP_BLOCKS));
        mil_close_field(e->out, opened);
    }
    mil_encode_attributes(e->out, e->decoder, OP_ATTRIBUTES, op->attributes, original);
    MIL_PUT_FIELDS_BUT(e->out, e->wire, original, OP_TYPE, OP_ARGUMENTS, OP_RESULTS, OP_BLOCKS,
                       OP_ATTRIBUTES);
}

static void put_block(const encoder *e, const mil_block *block, mil_text original) {
    put_variables(e, BLOCK_INPUTS, block->inputs, block->input_count, original);
    for (uint32_t i = 0; i < block->output_count; i++)
        mil_put_string(e->out, BLOCK_OUTPUTS, mil_symbol_text(block->outputs[i].variable->name));
    for (uint32_t i = 0; i < block->op_count; i++) {
        size_t opened = mil_open_field(e->out, BLOCK_OPS);
        put_op(e, block->ops[i]);
        mil_close_field(e->out, opened);
    }
    mil_encode_attributes(e->out, e->decoder, BLOCK_ATTRIBUTES, block->attributes, original);
    MIL_PUT_FIELDS_BUT(e->out, e->wire, original, BLOCK_INPUTS, BLOCK_OUTPUTS, BLOCK_OPS,
                       BLOCK_ATTRIBUTES);
}

static mil_text opset_name(const encoder *e, const mil_body *body) {
    return mil_text_of(mil_arena_printf(e->decoder->arena, "CoreML%d",
                                        mil_opset_release(body->opset_tag) - OPSET_NAME_TO_TAG));
}

// Text shows only the block of a function's own opset.
static void keep_other_blocks(const encoder *e, const mil_function *function, mil_text original) {
    mil_text own = mil_wire_bytes(e->wire, original, FUNCTION_OPSET);
    for (mil_text entry; mil_wire_next(e->wire, &original, FUNCTION_BLOCKS, &entry);) {
        mil_text opset = mil_wire_bytes(e->wire, entry, MAP_KEY);
        bool is_replaced = mil_text_equal(opset, own);
        for (uint32_t i = 0; i < function->body_count; i++)
            is_replaced |= mil_text_equal(opset, opset_name(e, &function->bodies[i]));
        if (!is_replaced)
            mil_put_bytes_field(e->out, FUNCTION_BLOCKS, entry);
    }
}

static void put_function(const encoder *e, const mil_function *function, mil_text original) {
    put_variables(e, FUNCTION_INPUTS, function->inputs, function->input_count, original);
    mil_put_string(e->out, FUNCTION_OPSET, opset_name(e, function->bodies));
    for (uint32_t i = 0; i < function->body_count; i++) {
        mil_text opset = opset_name(e, &function->bodies[i]);
        mil_open_entry opened = mil_open_map_entry(e->out, FUNCTION_BLOCKS, opset);
        put_block(e, &function->bodies[i].block,
                  mil_entry_named(e->wire, original, FUNCTION_BLOCKS, opset));
        mil_close_map_entry(e->out, opened);
    }
    keep_other_blocks(e, function, original);
    mil_encode_attributes(e->out, e->decoder, FUNCTION_ATTRIBUTES, function->attributes, original);
    MIL_PUT_FIELDS_BUT(e->out, e->wire, original, FUNCTION_INPUTS, FUNCTION_OPSET, FUNCTION_BLOCKS,
                       FUNCTION_ATTRIBUTES);
}

void mil_encode_program(mil_buffer *out, mil_protobuf_decoder *decoder, const mil_program *raised,
                        mil_text original) {
    encoder e = {out, decoder, decoder->wire};
    mil_symbols functions = mil_wire_index(e.wire, original, PROGRAM_FUNCTIONS);
    mil_put_integer(out, PROGRAM_VERSION, !original.data);
    for (size_t i = 0; i < raised->functions.count; i++) {
        const mil_function *function = &raised->functions.items[i];
        mil_text name = mil_symbol_text(function->name);
        mil_open_entry opened = mil_open_map_entry(out, PROGRAM_FUNCTIONS, name);
        put_function(&e, function, mil_wire_indexed(&functions, name));
        mil_close_map_entry(out, opened);
    }
    mil_encode_attributes(out, decoder, PROGRAM_ATTRIBUTES, raised->attributes, original);
    MIL_PUT_FIELDS_BUT(out, e.wire, original, PROGRAM_FUNCTIONS, PROGRAM_ATTRIBUTES);
}
