// Functions, blocks and operations, in the order written, with every name resolved.
//
// Broken input still gives a tree. A statement that cannot be parsed is left out, and the names
// in it become variables without a type; whatever touches a reported fault is marked `broken`, so
// that later stages pass over it and one mistake stays one diagnostic.
#pragma once

#include "ast/opset.h"
#include "ast/value.h"

typedef struct mil_op mil_op;

typedef struct {
    mil_symbol *name;
    const mil_type *type; // NULL if the name is undefined or its declaration is broken
    const mil_op *op;     // NULL for an input of a function or block
    mil_span type_span;
    uint32_t name_start;
    uint32_t index; // from 0 to the function's variable_count, for side tables
} mil_variable;

// Exactly one of `variable` and `value` is set.
typedef struct {
    const mil_variable *variable;
    const mil_value *value;
    mil_span span;
} mil_operand;

typedef struct {
    const mil_symbol *name;
    const mil_operand *operands; // at least one
    uint32_t operand_count;
    uint32_t name_start;
} mil_argument;

typedef struct {
    const mil_variable *inputs;
    const mil_op *const *ops;
    const mil_operand *outputs; // always variables
    uint32_t input_count, op_count, output_count;
    mil_attributes attributes;
    mil_span span;        // from `{` to the end of the outputs
    mil_span output_span; // the parentheses after `->`
} mil_block;

// What few ops have; kept apart so that the many stay small.
typedef struct {
    const mil_symbol *opset_tag; // `relu<ios17>(…)`, or NULL
    const mil_block *blocks;
    uint32_t block_count;
} mil_op_extras;

struct mil_op {
    const mil_symbol *name;
    const mil_variable *results;
    const mil_argument *arguments;
    const mil_op_extras *extras; // or NULL
    mil_attributes attributes;
    uint32_t result_count, argument_count;
    mil_span span; // the whole statement, `;` included
    uint32_t name_start;
    uint32_t arguments_end; // the offset of the `)`
    uint32_t index;         // from 0 to the function's op_count; an op follows those in its blocks
    uint8_t opset;          // a mil_opset: its own tag's, else its function's
    bool broken;
};

// One input's entry in FlexibleShapeInformation.
typedef struct {
    const mil_symbol *input;
    const int64_t *sizes; // one for each axis; in a range, a low and a high for each
    uint32_t rank;
    mil_span span; // of the input's name
} mil_input_shape;

typedef struct mil_input_shapes {
    mil_text key; // of an enumerated combination
    const mil_input_shape *items;
    uint32_t count;
    mil_span span; // of its label or key; empty if the attribute lacks this part
} mil_input_shapes;

typedef struct {
    mil_input_shapes defaults;
    mil_input_shapes ranges; // bounds are inclusive; a negative high means unbounded
    const mil_input_shapes *enumerated;
    uint32_t enumerated_count;
    mil_span enumerated_span; // of its label; empty if there is none
    mil_span span;            // the attribute's value
} mil_flexible_shapes;

// A function has one of these, and rarely more for other opsets.
typedef struct {
    const mil_symbol *opset_tag;
    mil_opset opset;
    mil_block block;
} mil_body;

typedef struct {
    const mil_symbol *name;
    const mil_variable *inputs;
    const mil_body *bodies; // the first is the one that runs
    uint32_t input_count, body_count;
    mil_attributes attributes;
    const mil_flexible_shapes *flexible; // or NULL
    const mil_op *const *ops;            // of all bodies and nested blocks, by index
    uint32_t op_count, variable_count;
    mil_span span, name_span;
    bool broken; // statements, inputs or outputs may be missing from the tree
} mil_function;

static inline mil_span mil_name_span(const mil_symbol *name, uint32_t start) {
    return (mil_span){start, start + name->length};
}

static inline mil_span mil_op_name_span(const mil_op *op) {
    return mil_name_span(op->name, op->name_start);
}

static inline mil_span mil_variable_span(const mil_variable *variable) {
    return mil_name_span(variable->name, variable->name_start);
}

// An op without arguments has NULL for them, to which C lets nothing be added.
static inline const mil_argument *mil_end_of_arguments(const mil_op *op) {
    return op->argument_count ? op->arguments + op->argument_count : op->arguments;
}

static inline uint32_t mil_op_block_count(const mil_op *op) {
    return op->extras ? op->extras->block_count : 0;
}

static inline const mil_block *mil_function_block(const mil_function *function) {
    return &function->bodies[0].block;
}

// NULL where a fault has been reported.
static inline const mil_type *mil_operand_type(const mil_operand *operand) {
    if (operand->variable)
        return operand->variable->type;
    return operand->value->form == MIL_VALUE_MALFORMED ? NULL : operand->value->type;
}
