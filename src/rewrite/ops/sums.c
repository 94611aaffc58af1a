// The ops sum in more than fp16. A form that rounds partial results to fp16 may overflow or cancel
// where they would not, and so is unsafe.
#include "ops/query.h"
#include "rewrite/make.h"
#include "rewrite/rewrites.h"
#include "rewrite/splice.h"

typedef struct {
    uint32_t axis;
    bool is_exclusive, is_reversed;
} prefix_sum;

// The masked form has one more axis, as long as the summed one.
static bool can_mask(const mil_type *x, uint32_t axis) {
    enum { MOST_RANK = 4, MOST_MASKED_ELEMENTS = 1 << 22 };
    int64_t elements = mil_dim_multiply(mil_type_elements(x), x->dims[axis]);
    return x->rank <= MOST_RANK && x->dims[axis] <= MIL_FP16_COUNTS_TO && elements > 0 &&
           elements <= MOST_MASKED_ELEMENTS;
}

// Each result is one `reduce_sum` of its own terms, and so is rounded once.
static mil_operand masked_sums(mil_rewriter *r, mil_operand x, prefix_sum sum) {
    int64_t size = r->result->dims[sum.axis];
    mil_band terms = {size, size, sum.is_reversed ? sum.is_exclusive : -size,
                      sum.is_reversed ? size : -sum.is_exclusive, r->result->rank - sum.axis - 1};
    mil_operand row =
        MIL_MAKE(r, expand_dims, {MIL_ARG_x, x},
                 {MIL_ARG_axes, mil_graph_ints(r->site.graph, &(int64_t){sum.axis}, 1)});
    return MIL_MAKE(r, reduce_sum, {MIL_ARG_x, mil_make_banded(r, row, &terms)},
                    {MIL_ARG_axes, mil_graph_ints(r->site.graph, &(int64_t){sum.axis + 1}, 1)});
}

// Adds to each element the one `distance` before it, or after it.
static mil_operand add_shifted(mil_rewriter *r, mil_operand x, prefix_sum sum, int64_t distance) {
    int64_t overlap = r->result->dims[sum.axis] - distance;
    mil_operand early = mil_make_slice(r, x, sum.axis, 0, overlap);
    mil_operand late = mil_make_slice(r, x, sum.axis, distance, overlap);
    mil_splice whole = {r, sum.axis};
    mil_splice_add(&whole, x, 0, sum.is_reversed ? 0 : distance);
    mil_splice_add(&whole, mil_make_binary(r, MIL_OP_add, early, late), 0, overlap);
    mil_splice_add(&whole, x, overlap, sum.is_reversed ? distance : 0);
    return mil_splice_join(&whole);
}

// Moves every element one place on, and lets in a zero. The axis is cut first if it can be, since
// it may be as long as the chip allows.
static mil_operand shift_in_zero(mil_rewriter *r, mil_operand x, prefix_sum sum) {
    int64_t pad[2 * MIL_MAX_RANK] = {0}, size = r->result->dims[sum.axis];
    pad[2 * sum.axis + sum.is_reversed] = 1;
    if (size > 1)
        x = mil_make_slice(r, x, sum.axis, sum.is_reversed, size - 1);
    x = MIL_MAKE(r, pad, {MIL_ARG_x, x}, {MIL_ARG_constant_val, mil_make_number(r, x, 0)},
                 {MIL_ARG_pad, mil_graph_ints(r->site.graph, pad, 2 * (size_t)r->result->rank)});
    return mil_make_slice(r, x, sum.axis, sum.is_reversed, size);
}

// A parallel prefix sum, which takes a step for each doubling of the size.
static mil_operand shifted_sums(mil_rewriter *r, mil_operand x, prefix_sum sum) {
    if (sum.is_exclusive)
        x = shift_in_zero(r, x, sum);
    for (int64_t distance = 1; distance < r->result->dims[sum.axis]; distance *= 2)
        x = add_shifted(r, x, sum, distance);
    return x;
}

void mil_rewrite_cumsum(mil_rewriter *r) {
    prefix_sum sum;
    if (!mil_axis_of(r->call, MIL_ARG_axis, r->result->rank, &sum.axis) ||
        !mil_flag_of(r->call, MIL_ARG_exclusive, &sum.is_exclusive) ||
        !mil_flag_of(r->call, MIL_ARG_reverse, &sum.is_reversed) || r->result->dims[sum.axis] < 0)
        return;
    if (can_mask(r->result, sum.axis)) {
        if (mil_offer(r, "writes it as `reduce_sum` under a triangular mask", NULL))
            mil_replace(r, masked_sums(r, mil_argument_of(r, MIL_ARG_x), sum));
    } else if (mil_offer(r, "writes it as sums of shifted slices",
                         "no partial sum passes ±65504, or is much larger than its result")) {
        mil_replace(r, shifted_sums(r, mil_argument_of(r, MIL_ARG_x), sum));
    }
}

static mil_operand multiply_halves(mil_rewriter *r, mil_operand x, uint32_t axis) {
    int64_t size = mil_value_type(x)->dims[axis], half = size / 2;
    mil_operand first = mil_make_slice(r, x, axis, 0, half);
    mil_operand second = mil_make_slice(r, x, axis, half, half);
    mil_splice left = {r, axis};
    mil_splice_add(&left, mil_make_binary(r, MIL_OP_mul, first, second), 0, half);
    mil_splice_add(&left, x, 2 * half, size % 2);
    return mil_splice_join(&left);
}

void mil_rewrite_reduce_prod(mil_rewriter *r) {
    mil_ints axes;
    if (!mil_reduced_axes(r, &axes))
        return;
    int64_t factors = mil_reduced_count(mil_type_of(r->call, MIL_ARG_x), &axes);
    if (factors < 0 ||
        !mil_offer(r, "multiplies halves in turn",
                   factors <= 2 ? NULL
                                : "the magnitude of every partial product is from 6.1e-5 to 65504, "
                                  "and that an error of 0.05% for each factor will do"))
        return;
    mil_operand x = mil_argument_of(r, MIL_ARG_x);
    for (uint32_t i = 0; i < axes.count; i++)
        while (mil_value_type(x)->dims[axes.items[i]] > 1)
            x = multiply_halves(r, x, (uint32_t)axes.items[i]);
    mil_replace_reduction(r, x, &axes);
}
