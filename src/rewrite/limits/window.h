// The window of a convolution or a pool: reading it, and making the op with another.
#pragma once

#include "ops/geometry.h"
#include "rewrite/limits/variant.h"

// A variant of the op, with this window. A `conv_transpose` cuts both ends alike,
// and slices do the rest: Core ML's devices differ on uneven padding there.
mil_operand mil_make_windowed(mil_rewriter *r, const mil_op *op, mil_overrides *overrides,
                              const mil_window *window);

// The window of the op that is bound, if all of it is known. What a rounded-up window reaches past
// the input counts as padding. For `conv_transpose`, `pad_after` is what `output` leaves uncovered
// of the full result, and is negative if `output` is longer.
bool mil_known_window(mil_rewriter *r, mil_window *window);

static inline int64_t mil_window_span(const mil_window_axis *axis) {
    return (axis->kernel - 1) * axis->dilation + 1;
}

// How far so many windows reach.
static inline int64_t mil_window_reach(const mil_window_axis *axis, int64_t count) {
    return (count - 1) * axis->stride + mil_window_span(axis);
}
