// How an axis passes through an op, and so whether the op can work on pieces of it.
#pragma once

#include "ops/geometry.h"
#include "rewrite/rewriter.h"

typedef enum {
    MIL_FLOW_KEEPS,      // a piece of the result needs the same piece of the operands
    MIL_FLOW_SLIDES,     // it needs what `window` reaches; a slice and a `pad` have a kernel of 1
    MIL_FLOW_SPREADS,    // as `conv_transpose` does, by `window`
    MIL_FLOW_JOINS,      // the operands follow each other along the axis
    MIL_FLOW_NORMALISES, // `softmax`
    MIL_FLOW_CONTRACTS,  // a product sums over it; this and the next end the axis
    MIL_FLOW_REDUCES,
} mil_flow_kind;

typedef struct {
    mil_parameter_name name;
    const mil_operand *operand;
    uint32_t axis;
} mil_flow_operand;

typedef struct {
    const mil_op *op;
    mil_flow_kind kind;
    MIL_VECTOR(mil_flow_operand) operands; // those that have the axis; at least one
    uint32_t result_axis;
    mil_window_axis window;
} mil_axis_flow;

// For an axis of the op's result, or of one of its operands. False if the op cannot be split there.
bool mil_find_axis_flow(mil_rewriter *r, const mil_op *op, const mil_variable *value, uint32_t axis,
                        mil_axis_flow *flow);

static inline bool mil_ends_axis(const mil_axis_flow *flow) {
    return flow->kind == MIL_FLOW_CONTRACTS || flow->kind == MIL_FLOW_REDUCES;
}

// The length that is divided: that of the result, or else the one that ends.
int64_t mil_flow_length(const mil_axis_flow *flow);

// The reduction that combines the results of pieces; MIL_OP_UNKNOWN if there is none.
mil_op_kind mil_combining_reduction(mil_op_kind kind);
