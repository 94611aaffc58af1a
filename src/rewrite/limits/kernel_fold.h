// A large kernel becomes a small one over more channels. It stays one convolution, which sums the
// same products, so nothing is rounded on the way.
//
// On each axis, tap `(copy * taps + tap) * phases + phase` of the old kernel becomes tap `tap` of a
// channel for that copy and phase. The phases divide the stride, and cost no memory. The copies are
// shifted slices of the input.
#pragma once

#include "rewrite/limits/window.h"

typedef struct {
    int64_t phases, copies, taps;
    int64_t spacing; // of the old taps, where a dilation has become zeros between them; else 1
} mil_axis_fold;

typedef struct {
    const mil_type *x, *weight;
    int64_t groups;
    mil_window window; // as it was
    mil_axis_fold axes[MIL_MAX_SPATIAL_AXES];
    int64_t phases, copies; // of all axes together
    bool takes_zeros;       // the kernel may grow to a size that divides
} mil_kernel_fold;

// Of the site's op, with no axis planned yet. False if it cannot be folded.
bool mil_start_kernel_fold(mil_rewriter *r, mil_kernel_fold *fold);
// The longest kernel that the target takes on spatial axis `i`.
int64_t mil_most_taps(const mil_rewriter *r, const mil_window *window, uint32_t i);
// Takes as few copies as leave at most `most` taps.
void mil_plan_axis_fold(mil_kernel_fold *fold, uint32_t i, int64_t phases, int64_t spacing,
                        int64_t most);

static inline bool mil_is_folded(const mil_axis_fold *axis) {
    return axis->phases > 1 || axis->copies > 1;
}

// Whether tensors of so many channels, and with such a batch, keep within the limits, and the
// weight within reason.
bool mil_fold_fits(const mil_rewriter *r, const mil_kernel_fold *fold, int64_t channels,
                   int64_t batch);
// Whether an axis may be padded so far. One that is too long already has a finding of its own.
bool mil_axis_may_grow(const mil_rewriter *r, int64_t from, int64_t to);

// The site's weight, which is constant, with these first two sizes. A row of it counts through the
// copies, the last axis slowest; then the old axis 1, the phases and the taps. The first `dropped`
// spatial axes, which have one tap, are left out of its shape.
mil_operand mil_folded_constant(mil_rewriter *r, const mil_kernel_fold *fold, int64_t rows,
                                int64_t columns, uint32_t dropped);
