// All the ops that a long axis passes through, from where it starts to where it ends.
#pragma once

#include "base/table.h"
#include "rewrite/limits/axis_flow.h"
#include "rewrite/limits/staging.h"

typedef struct mil_region_op mil_region_op;

// A run-time tensor that has the axis, and in which it is too long.
typedef struct {
    const mil_variable *variable;
    uint32_t axis;
    mil_region_op *producer; // NULL if it stays whole, and each reader cuts it
    MIL_VECTOR(mil_region_op *) readers;
    bool is_returned;
    bool is_read_whole; // by an op outside the region
    mil_partition_of_axis parts;
    mil_staging staging;
    const mil_operand *pieces; // once they are made
} mil_long_value;

static inline bool mil_must_be_whole(const mil_long_value *value) {
    return !value->producer || value->is_read_whole;
}

struct mil_region_op {
    mil_axis_flow flow;
    mil_long_value *result; // NULL if that is short
    mil_partition_of_axis parts;
    size_t waiting; // operands whose producers are not yet in order
};

typedef struct {
    MIL_VECTOR(mil_long_value *) values;
    MIL_VECTOR(mil_region_op *) ops; // each after those that it reads
    mil_table by_variable, by_op;
    bool leaves_long_work; // an op outside it still computes on the long axis
} mil_region;

// False if the ops disagree about the axis, if a tensor that must be whole cannot be, or if `start`
// would still be computed on whole. False too if the graph has been asked about the same region
// from another start: one rewrite mends all of it.
bool mil_find_region(mil_rewriter *r, const mil_variable *start, uint32_t axis, mil_region *region);
// NULL if it is short, or a constant.
mil_long_value *mil_long_value_of(const mil_region *region, const mil_variable *variable);
