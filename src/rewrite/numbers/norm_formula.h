// What a norm that is written out computes, whichever way it is spelled.
#pragma once

#include "check/target/hazard_patterns.h"
#include "rewrite/rewriter.h"

// gain * max(v + shift, floor), of a `v` that is not negative.
typedef struct {
    double gain, shift, floor;
} mil_adjustment;

enum { MIL_MOST_LAYOUTS = 4 };

// Ops that only move numbers, the last of them first.
typedef struct {
    const mil_op *items[MIL_MOST_LAYOUTS];
    uint32_t count;
} mil_layouts;

// sqrt(inner(mean(x * x))), which is the root's result or the inverse of that.
typedef struct {
    const mil_operand *x; // in fp16
    bool is_centred;      // (x - mean(x)) / 2, which cannot overflow, stands for `x`
    mil_layouts of_squares;
    mil_ints axes;
    const mil_type *reduced; // what the reduction yields: it may drop the axes, or repeat the mean
    mil_layouts of_mean;
    mil_adjustment inner;
} mil_root_formula;

// False if that cannot be told. It changes `r->call`.
bool mil_read_root(mil_rewriter *r, const mil_rms_norm *norm, mil_root_formula *root);
// Whether the `scaling` that ends the norm yields x / outer(sqrt(inner(mean(x * x)))) with each
// mean over the numbers that it divides.
bool mil_read_scaling(const mil_op *scaling, const mil_rms_norm *norm, const mil_root_formula *root,
                      mil_adjustment *outer);

// Makes it the adjustment of `v` that it was of `factor * v`.
static inline void mil_absorb_factor(mil_adjustment *it, double factor) {
    *it = (mil_adjustment){it->gain * factor, it->shift / factor, it->floor / factor};
}
