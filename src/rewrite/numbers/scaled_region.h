// The ops that must work on scaled numbers, if one that overflows is to. Each is homogeneous: a
// factor in some of its operands comes out in its result. Or else it is a norm, which undoes one.
#pragma once

#include "rewrite/rewriter.h"

// Scaling leaves room for numbers this many times as large as those measured.
#define MIL_HEADROOM 4

typedef struct {
    mil_rewriter *r;
    const mil_function *function;
    MIL_VECTOR(const mil_op *) ops; // in the order in which they run
    double peak;                    // the largest magnitude among their results
    double factor;                  // a power of two
} mil_scaled_region;

// From the site's op. False if some op would have to read a number that fp16 cannot hold, or if an
// earlier op of the region overflows too: its finding then has the rewrite.
bool mil_find_scaled_region(mil_rewriter *r, mil_scaled_region *region);

// For an op of the region: whether it reads that argument scaled.
bool mil_scales_argument(const mil_scaled_region *region, const mil_op *op,
                         const mil_argument *argument);
bool mil_undoes_scaling(const mil_op *op);
