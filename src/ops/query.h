// Questions about an op's arguments. Every function accepts the NULL that another returns, so
// that they chain: mil_value_int(mil_op_constant(op, MIL_ARG_axis), &axis).
#pragma once

#include "ast/tree.h"
#include "ops/vocabulary.h"

static inline mil_op_kind mil_op_kind_of(const mil_op *op) {
    return op ? (mil_op_kind)op->name->op : MIL_OP_UNKNOWN;
}

const mil_argument *mil_op_argument(const mil_op *op, mil_parameter_name name);
// The argument's first operand.
const mil_operand *mil_op_operand(const mil_op *op, mil_parameter_name name);
// A parameter that is written in `[ ]`.
const mil_value *mil_op_attribute(const mil_op *op, mil_parameter_name name);
// The type of a parameter, and the value written for it, whether it is in `( )` or in `[ ]`.
const mil_type *mil_op_type(const mil_op *op, mil_parameter_name name);
const mil_value *mil_op_constant(const mil_op *op, mil_parameter_name name);

// The op that defines an operand; NULL for an input or an inline value.
const mil_op *mil_operand_producer(const mil_operand *operand);
// An inline value, or the `val` of the `const` that the operand names. Nothing is folded.
const mil_value *mil_operand_constant(const mil_operand *operand);
