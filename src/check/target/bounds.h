// What the elements of a value can be, whatever the inputs, so long as all before it is finite.
#pragma once

#include "ast/program.h"
#include "base/arena.h"

typedef struct {
    double low, high;
} mil_interval;

typedef struct {
    mil_interval all;
    double largest;     // the finite element of the greatest magnitude
    double lowest_peak; // the least among the maxima of the rows of the last axis
    bool has_infinity;
    bool is_known;
} mil_extremes;

// For one function. Set the first three members; the rest are by variable index, and made on first
// use. Extremes can be had without a function, and are then not kept.
typedef struct {
    mil_arena *arena;
    const mil_function *function;
    const mil_program *weights_of; // as in mil_target
    mil_extremes *extremes;
    mil_interval *intervals;
    uint32_t next_op; // the intervals are known for the ops before it
} mil_bounds;

// Of a constant that is written in the text. A named one is read once, however many ops use it.
mil_extremes mil_extremes_of(mil_bounds *bounds, const mil_operand *operand);
// The same, or of one in a weight file that has up to about a million elements.
mil_extremes mil_stored_extremes_of(mil_bounds *bounds, const mil_operand *operand);
// No element lies outside it, but for rounding. Where nothing else is known it is the range of the
// type, so only that of a constant can be infinite.
mil_interval mil_interval_of(mil_bounds *bounds, const mil_operand *operand);
double mil_greatest_magnitude(mil_bounds *bounds, const mil_operand *operand);

// How many elements of its `x` a reduction takes for each of its own; 0 if that is not known.
double mil_reduced_terms(const mil_op *reduction);
