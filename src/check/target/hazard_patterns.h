// Idioms that are sound in fp32 and can fail in fp16. The matchers only read, and take the ops of a
// tree or of a graph, so that a rule and the rewrite that mends it can share one.
#pragma once

#include "check/target/bounds.h"
#include "evidence/target.h"
#include "ops/query.h"

// x / sqrt(mean(x * x) + epsilon) in any spelling. A layer norm that is written out has one too.
typedef struct {
    const mil_operand *scaled, *squared; // the two uses of `x`
    const mil_op *square, *reduction;    // one op, for `reduce_sum_square`
    const mil_op *root;                  // `sqrt`, `rsqrt` or `pow`
} mil_rms_norm;

// `scaling` is the `mul` or `real_div` at its end.
bool mil_match_rms_norm(const mil_op *scaling, mil_rms_norm *norm);
// The same from its root back, which leaves `scaled` NULL.
bool mil_match_norm_root(const mil_op *root, mil_rms_norm *norm);
// The operand that the norm's reduction adds up.
const mil_operand *mil_reduced_operand(const mil_op *reduction);
// The magnitude of `squared` at which it overflows fp16; 0 if that cannot happen.
double mil_overflow_of_norm(mil_bounds *bounds, const mil_rms_norm *norm);

// A constant that is to keep an op's operand from 0, and is itself 0 in fp16.
typedef struct {
    const mil_op *guard; // an `add`, `maximum` or `clip`; or the op itself, with its `epsilon`
    const mil_operand *epsilon;
    double written;
    const mil_operand *guarded; // the op's operand; NULL for a norm, which guards its variance
    bool is_inverted;           // the op divides by it, with no root between
} mil_lost_epsilon;

// `op` divides, takes a logarithm or normalises.
bool mil_match_lost_epsilon(const mil_op *op, mil_lost_epsilon *lost);
bool mil_needs_epsilon(mil_bounds *bounds, const mil_lost_epsilon *lost);

// A mask this large overflows fp16 with a score of a few hundred, or with another mask.
#define MIL_NEARLY_INFINITE 65000

enum { MIL_MOST_MASK_SOURCES = 8 };

typedef struct {
    const mil_op *op; // that reads the constant
    const mil_operand *infinity;
    bool is_driven; // `op` is a `select` or `mul` that an input drives; else the mask is constant
    bool is_finite; // until it is added to the scores
    double gain;    // the size of the factors between `op` and the softmax; NaN if it is not known
} mil_mask_source;

// What can make a whole row of a softmax's operand -inf.
typedef struct {
    mil_mask_source sources[MIL_MOST_MASK_SOURCES];
    uint32_t count;
} mil_infinite_mask;

// `op` is a `softmax` or attention. A mask by position, such as a causal one, is no match.
bool mil_match_infinite_mask(mil_bounds *bounds, const mil_op *op, mil_infinite_mask *mask);

// Of a slice.
bool mil_starts_inside_last_axis(const mil_op *op);
// The largest magnitude that the op's fp16 result can have on the target. Ask only if `magnitude`
// may be past it: for a small one, this is 65504.
double mil_limit_of_result(const mil_target *target, const mil_op *op, double magnitude);
// That limit, if the op's measured result passes it and none of its operands is past fp16 already;
// else 0. The squares of a norm are left to mil_match_rms_norm.
double mil_match_measured_overflow(const mil_target *target, const mil_function *function,
                                   const mil_op *op);
