#include <math.h>

#include "ops/query.h"
#include "rewrite/make.h"
#include "rewrite/rewrites.h"

// An axis of unknown length is counted in units that keep so many elements finite.
#define COUNTING_UNIT 0x1p-14
#define MOST_COUNTED 0x1p30

static double largest_fp16(void) {
    return mil_dtype_format(MIL_FP16)->largest;
}

// The logarithm of the sum of numbers up to 1, which need not itself fit fp16.
static mil_operand log_of_large_sum(mil_rewriter *r, mil_operand terms, const mil_ints *axes) {
    mil_operand log_mean = mil_make_log(r, mil_make_reduction(r, MIL_OP_reduce_mean, terms, axes));
    int64_t count = mil_reduced_count(mil_value_type(terms), axes);
    if (count >= 0)
        return mil_make_with_number(r, MIL_OP_add, log_mean, log((double)count));
    mil_operand zeros = mil_make_with_number(r, MIL_OP_mul, terms, 0);
    mil_operand units = mil_make_with_number(r, MIL_OP_add, zeros, COUNTING_UNIT);
    mil_operand log_units = mil_make_log(r, mil_make_reduction(r, MIL_OP_reduce_sum, units, axes));
    return mil_make_with_number(r, MIL_OP_add, mil_make_binary(r, MIL_OP_add, log_mean, log_units),
                                -log(COUNTING_UNIT));
}

// Of numbers up to 0. The op itself is kept, since only it is precise where the sum is near 1. On
// the ANE it still overflows if the terms are very many, and then their mean takes over.
static mil_operand log_sum_exp(mil_rewriter *r, mil_operand z, const mil_ints *axes) {
    enum { NEAR_OVERFLOW = 10 }; // log(65504) is 11.09
    mil_operand by_op = mil_make_reduction(r, MIL_OP_reduce_log_sum_exp, z, axes);
    int64_t count = mil_reduced_count(mil_value_type(z), axes);
    if (count >= 0 && (double)count <= largest_fp16())
        return by_op;
    mil_operand by_mean = log_of_large_sum(r, mil_make_unary(r, MIL_OP_exp, z), axes);
    return mil_make_select(r, mil_make_with_number(r, MIL_OP_greater, by_mean, NEAR_OVERFLOW),
                           by_mean, by_op);
}

// The maximum, but 0 in place of one so little below 0 that adding it back could cancel the
// logarithm. It is kept finite, so that a row of -inf gives -inf rather than NaN.
static mil_operand shift_for(mil_rewriter *r, mil_operand x, const mil_ints *axes) {
    int64_t count = mil_reduced_count(mil_value_type(x), axes);
    double reach = 1.5 * log(count < 0 ? MOST_COUNTED : (double)count);
    mil_operand finite =
        MIL_MAKE(r, clip, {MIL_ARG_x, x}, {MIL_ARG_alpha, mil_make_number(r, x, -largest_fp16())},
                 {MIL_ARG_beta, mil_make_number(r, x, largest_fp16())});
    mil_operand is_far_below = mil_make_with_number(r, MIL_OP_less, finite, -reach);
    mil_operand shifts =
        mil_make_select(r, is_far_below, finite, mil_make_unary(r, MIL_OP_relu, finite));
    return mil_make_reduction(r, MIL_OP_reduce_max, shifts, axes);
}

void mil_rewrite_log_sum_exp(mil_rewriter *r) {
    mil_ints axes;
    if (!mil_reduced_axes(r, &axes) || !mil_offer(r, "writes the stable form", NULL))
        return;
    mil_operand x = mil_argument_of(r, MIL_ARG_x), shift = shift_for(r, x, &axes);
    mil_operand rest = log_sum_exp(r, mil_make_binary(r, MIL_OP_sub, x, shift), &axes);
    mil_replace_reduction(r, mil_make_binary(r, MIL_OP_add, rest, shift), &axes);
}

// log(exp(x) + exp(y))
static mil_operand log_add_exp(mil_rewriter *r, mil_operand x, double y) {
    mil_operand tail = mil_make_softplus_tail(r, mil_make_with_number(r, MIL_OP_sub, x, y));
    return mil_make_binary(r, MIL_OP_add, mil_make_with_number(r, MIL_OP_maximum, x, y), tail);
}

// The epsilon keeps its meaning, as a floor under the result. One that fp16 can hold is meant to
// hide small probabilities, and then there is nothing to mend.
void mil_rewrite_log_softmax(mil_rewriter *r) {
    const mil_op *softmax = mil_operand_producer(mil_op_operand(r->site.op, MIL_ARG_x));
    double epsilon;
    if (mil_op_kind_of(softmax) != MIL_OP_softmax ||
        !mil_float_of(r->call, MIL_ARG_epsilon, &epsilon) || epsilon < 0 ||
        mil_round_float(mil_dtype_format(MIL_FP16), epsilon) != 0)
        return;
    uint32_t axis;
    if (!mil_bind_op(r, softmax) || !mil_type_equal(mil_type_of(r->call, MIL_ARG_x), r->result) ||
        !mil_axis_of(r->call, MIL_ARG_axis, r->result->rank, &axis) ||
        !mil_offer(r, "writes the stable form", NULL))
        return;
    mil_ints axes = {1, {axis}};
    mil_operand x = mil_shared_operand(r, mil_op_operand(softmax, MIL_ARG_x));
    mil_operand z =
        mil_make_binary(r, MIL_OP_sub, x, mil_make_reduction(r, MIL_OP_reduce_max, x, &axes));
    mil_operand y = mil_make_binary(r, MIL_OP_sub, z, log_sum_exp(r, z, &axes));
    mil_replace(r, epsilon > 0 ? log_add_exp(r, y, log(epsilon)) : y);
}

static bool masks_nothing(mil_rewriter *r) {
    int64_t count;
    const double *mask = mil_argument_elements(r, MIL_ARG_attn_mask, &count);
    double neutral = mil_dtype_of(r->call, MIL_ARG_attn_mask) == MIL_BOOL;
    bool is_neutral = mask;
    for (int64_t i = 0; is_neutral && i < count; i++)
        is_neutral = mask[i] == neutral;
    return is_neutral;
}

static mil_operand unmasked_attention(mil_rewriter *r) {
    const mil_op *op = r->site.op;
    return MIL_MAKE(r, scaled_dot_product_attention,
                    {MIL_ARG_query, *mil_op_operand(op, MIL_ARG_query)},
                    {MIL_ARG_key, *mil_op_operand(op, MIL_ARG_key)},
                    {MIL_ARG_value, *mil_op_operand(op, MIL_ARG_value)});
}

// The query is scaled first, so that the scores do not overflow on the way.
static mil_operand attention_in_steps(mil_rewriter *r, int64_t width) {
    mil_operand query = mil_make_with_number(r, MIL_OP_mul, mil_argument_of(r, MIL_ARG_query),
                                             1 / sqrt((double)width));
    mil_operand scores = mil_make_matmul(r, query, false, mil_argument_of(r, MIL_ARG_key), true);
    mil_operand mask = mil_argument_of(r, MIL_ARG_attn_mask);
    if (mil_value_type(mask)->dtype == MIL_BOOL)
        scores = mil_make_select(r, mask, scores, mil_make_number(r, scores, -INFINITY));
    else
        scores = mil_make_binary(r, MIL_OP_add, scores, mask);
    mil_operand weights = mil_make_unary(r, MIL_OP_softmax, scores);
    return mil_make_matmul(r, weights, false, mil_argument_of(r, MIL_ARG_value), false);
}

void mil_rewrite_attention(mil_rewriter *r) {
    int64_t width = mil_dim_from_end(mil_type_of(r->call, MIL_ARG_query), 1);
    mil_dtype mask = mil_dtype_of(r->call, MIL_ARG_attn_mask);
    if (masks_nothing(r)) {
        if (mil_offer(r, "drops the mask, which masks nothing", NULL))
            mil_replace(r, unmasked_attention(r));
    } else if (width > 0 && (mask == MIL_BOOL || mask == r->result->dtype) &&
               mil_offer(r, "writes it out",
                         "no row is wholly masked and the scores stay within ±8, where rounding "
                         "them to fp16 moves a result by up to 1% of the largest value")) {
        mil_replace(r, attention_in_steps(r, width));
    }
}
