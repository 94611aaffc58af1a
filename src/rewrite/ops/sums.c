// The ops sum in more than fp16. A form that rounds partial results to fp16 may overflow or cancel
// where they would not, and so is unsafe.
#include "evidence/record.h"
#include "ops/query.h"
#include "rewrite/make.h"
#include "rewrite/rewrites.h"
#include "rewrite/splice.h"

#define PARTIAL_SUMS_FIT(bound)                                                                    \
    "no partial sum passes ±" bound ", or is much larger than its result"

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
    } else if (mil_offer(r, "writes it as sums of shifted slices", PARTIAL_SUMS_FIT("65504"))) {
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

// The parts fit every chip, and all but the last are as long as that allows. On the ANE, a product
// overflows at half of fp16's range.
void mil_rewrite_deep_matmul(mil_rewriter *r) {
    bool is_linear = mil_op_kind_of(r->site.op) == MIL_OP_linear;
    bool transpose_x = false, transpose_y = true;
    if (!is_linear && (!mil_flag_of(r->call, MIL_ARG_transpose_x, &transpose_x) ||
                       !mil_flag_of(r->call, MIL_ARG_transpose_y, &transpose_y)))
        return;
    mil_parameter_name second = is_linear ? MIL_ARG_weight : MIL_ARG_y;
    const mil_type *left = mil_type_of(r->call, MIL_ARG_x), *right = mil_type_of(r->call, second);
    const mil_type *bias = mil_type_of(r->call, MIL_ARG_bias);
    uint32_t x_axis = left->rank - 1 - (transpose_x && left->rank > 1);
    uint32_t y_axis = right->rank - 1 - (!transpose_y && right->rank > 1);
    int64_t depth = left->dims[x_axis];
    int64_t limit = mil_safe_size(&r->site.target, MIL_LIMIT_matmul_depth);
    if (depth <= limit || depth > limit * MIL_MOST_SEGMENTS || right->dims[y_axis] != depth ||
        right->dtype != left->dtype || (bias && bias->dtype != left->dtype) ||
        !mil_offer(r, "writes it as a sum of parts", PARTIAL_SUMS_FIT("32752")))
        return;
    mil_operand x = mil_argument_of(r, MIL_ARG_x), y = mil_argument_of(r, second), sum = {0};
    for (int64_t first = 0; first < depth; first += limit) {
        int64_t count = depth - first < limit ? depth - first : limit;
        mil_operand x_part = mil_make_slice(r, x, x_axis, first, count);
        mil_operand y_part = mil_make_slice(r, y, y_axis, first, count);
        mil_operand part = mil_make_matmul(r, x_part, transpose_x, y_part, transpose_y);
        sum = first ? mil_make_binary(r, MIL_OP_add, sum, part) : part;
    }
    if (bias)
        sum = mil_make_binary(r, MIL_OP_add, sum, mil_argument_of(r, MIL_ARG_bias));
    mil_replace(r, sum);
}
