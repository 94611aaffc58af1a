// Moving the elements of run-time tensors between axes, within the limit on the rank. Each of these
// makes nothing where nothing would change. Only the batch may be of unknown size.
#pragma once

#include "rewrite/rewriter.h"

#define MIL_RESHAPE(r, x, ...)                                                                     \
    mil_make_reshape(r, x, (const int64_t[]){__VA_ARGS__},                                         \
                     sizeof((const int64_t[]){__VA_ARGS__}) / sizeof(int64_t))

mil_operand mil_make_swap(mil_rewriter *r, mil_operand x, uint32_t axis, uint32_t other);
// Reads `x` as having these sizes, and exchanges the middle two. The result is yet to be reshaped.
mil_operand mil_make_exchange(mil_rewriter *r, mil_operand x, const int64_t sizes[static 4]);
mil_operand mil_make_concat(mil_rewriter *r, const mil_operand *values, size_t count,
                            uint32_t axis);
// `before` zeros, then `x`, cut or filled with zeros to `length` in all. `before` is less.
mil_operand mil_make_padded(mil_rewriter *r, mil_operand x, uint32_t axis, int64_t before,
                            int64_t length);

// Element `i * phases + p` of the axis, in channel `c`, becomes element `i` in channel
// `c * phases + p`; and back.
mil_operand mil_make_space_to_depth(mil_rewriter *r, mil_operand x, uint32_t axis, int64_t phases);
mil_operand mil_make_depth_to_space(mil_rewriter *r, mil_operand x, uint32_t axis, int64_t phases);

typedef struct {
    uint32_t axis;
    int64_t count;
    int64_t first, step; // copy `i` starts at `first + i * step`
    int64_t length;
    int64_t groups; // of channels; the copies of one group lie next to each other
} mil_shifts;

// Slices along a spatial axis, joined along the channels.
mil_operand mil_make_shifted_copies(mil_rewriter *r, mil_operand x, const mil_shifts *shifts);
