// Each formula holds on the function's whole domain: no step overflows before the result does, and
// none cancels where the result is small. None uses `atan` or `tanh`, which the ANE looks up in
// coarse tables.
#include <math.h>

#include "ops/query.h"
#include "rewrite/make.h"
#include "rewrite/rewrites.h"

#define LEAST_NORMAL 0x1p-14

static mil_operand one_plus(mil_rewriter *r, mil_operand x) {
    return mil_make_with_number(r, MIL_OP_add, x, 1);
}

static mil_operand subtract_from(mil_rewriter *r, double number, mil_operand x) {
    return mil_make_binary(r, MIL_OP_sub, mil_make_number(r, x, number), x);
}

// exp(x) / 2, as exp(x / 2) times its own half.
static mil_operand half_exp(mil_rewriter *r, mil_operand x, double sign) {
    mil_operand root =
        mil_make_unary(r, MIL_OP_exp, mil_make_with_number(r, MIL_OP_mul, x, sign / 2));
    return mil_make_binary(r, MIL_OP_mul, mil_make_with_number(r, MIL_OP_mul, root, 0.5), root);
}

// x + third x³ + fifth x⁵
static mil_operand odd_series(mil_rewriter *r, mil_operand x, double third, double fifth) {
    mil_operand square = mil_make_unary(r, MIL_OP_square, x);
    mil_operand factor = mil_make_with_number(
        r, MIL_OP_add, mil_make_with_number(r, MIL_OP_mul, square, fifth), third);
    mil_operand share = mil_make_binary(r, MIL_OP_mul, square, factor);
    return mil_make_binary(r, MIL_OP_add, x, mil_make_binary(r, MIL_OP_mul, x, share));
}

static mil_operand is_within(mil_rewriter *r, mil_operand x, double bound) {
    return mil_make_with_number(r, MIL_OP_less, mil_make_unary(r, MIL_OP_abs, x), bound);
}

// The difference of exponentials cancels near 0, so below 1 the series of sinh takes over.
void mil_rewrite_hyperbolic(mil_rewriter *r) {
    if (!mil_offer(r, "writes it with `exp`", NULL))
        return;
    mil_operand x = mil_argument_of(r, MIL_ARG_x), rising = half_exp(r, x, 1);
    mil_operand falling = half_exp(r, x, -1);
    if (mil_op_kind_of(r->site.op) == MIL_OP_cosh) {
        mil_replace(r, mil_make_binary(r, MIL_OP_add, rising, falling));
        return;
    }
    mil_operand by_exps = mil_make_binary(r, MIL_OP_sub, rising, falling);
    mil_operand by_series = odd_series(r, x, 1.0 / 6, 1.0 / 120);
    mil_replace(r, mil_make_select(r, is_within(r, x, 1), by_series, by_exps));
}

// The series of asin serves up to 1/2. Past that, acos(|x|) is twice asin(sqrt((1 - |x|) / 2)).
void mil_rewrite_arc(mil_rewriter *r) {
    const double fifth = 0.087; // more than 3/40, to stand for the higher terms too
    if (!mil_offer(r, "writes it as a series", NULL))
        return;
    mil_operand x = mil_argument_of(r, MIL_ARG_x), size = mil_make_unary(r, MIL_OP_abs, x);
    mil_operand is_small = mil_make_with_number(r, MIL_OP_less, size, 0.5);
    mil_operand root = mil_make_unary(
        r, MIL_OP_sqrt, mil_make_with_number(r, MIL_OP_mul, subtract_from(r, 1, size), 0.5));
    mil_operand angle = odd_series(r, mil_make_select(r, is_small, x, root), 1.0 / 6, fifth);
    mil_operand twice = mil_make_with_number(r, MIL_OP_mul, angle, 2);
    mil_operand is_positive = mil_make_with_number(r, MIL_OP_greater, x, 0), near, above, below;
    if (mil_op_kind_of(r->site.op) == MIL_OP_asin) {
        near = angle;
        above = subtract_from(r, M_PI_2, twice);
        below = mil_make_with_number(r, MIL_OP_sub, twice, M_PI_2);
    } else {
        near = subtract_from(r, M_PI_2, angle);
        above = twice;
        below = subtract_from(r, M_PI, twice);
    }
    mil_replace(r,
                mil_make_select(r, is_small, near, mil_make_select(r, is_positive, above, below)));
}

// 1 ± x rounds a small x away, so below 1/4 the series takes over from the logarithms.
void mil_rewrite_atanh(mil_rewriter *r) {
    if (!mil_offer(r, "writes it with `log`", NULL))
        return;
    mil_operand x = mil_argument_of(r, MIL_ARG_x), above = mil_make_log(r, one_plus(r, x));
    mil_operand twice =
        mil_make_binary(r, MIL_OP_sub, above, mil_make_log(r, subtract_from(r, 1, x)));
    mil_operand by_logs = mil_make_with_number(r, MIL_OP_mul, twice, 0.5);
    mil_operand by_series = odd_series(r, x, 1.0 / 3, 1.0 / 5);
    mil_replace(r, mil_make_select(r, is_within(r, x, 0.25), by_series, by_logs));
}

void mil_rewrite_tan(mil_rewriter *r) {
    if (!mil_offer(r, "writes it as `sin` over `cos`", NULL))
        return;
    mil_operand x = mil_argument_of(r, MIL_ARG_x), sine = mil_make_unary(r, MIL_OP_sin, x);
    mil_replace(r, mil_make_binary(r, MIL_OP_real_div, sine, mil_make_unary(r, MIL_OP_cos, x)));
}

static mil_operand as_number(mil_rewriter *r, mil_parameter_name name) {
    return MIL_MAKE(r, cast, {MIL_ARG_x, *mil_op_operand(r->site.op, name)},
                    {MIL_ARG_dtype, mil_graph_string(r->site.graph, "fp16")});
}

// By how many of the two operands are true.
void mil_rewrite_logical(mil_rewriter *r) {
    if (!mil_offer(r, "writes it as a comparison in fp16", NULL))
        return;
    mil_op_kind kind = mil_op_kind_of(r->site.op);
    mil_operand x = as_number(r, MIL_ARG_x);
    mil_operand count = mil_make_binary(r, MIL_OP_add, x, as_number(r, MIL_ARG_y));
    mil_op_kind comparison = kind == MIL_OP_logical_xor ? MIL_OP_equal : MIL_OP_greater;
    mil_replace(r, mil_make_with_number(r, comparison, count, kind != MIL_OP_logical_or));
}

void mil_rewrite_softplus(mil_rewriter *r) {
    if (!mil_offer(r, "writes the stable form", NULL))
        return;
    mil_operand x = mil_argument_of(r, MIL_ARG_x), tail = mil_make_softplus_tail(r, x);
    mil_replace(r, mil_make_binary(r, MIL_OP_add, mil_make_unary(r, MIL_OP_relu, x), tail));
}

// Far below 0, `exp` magnifies the rounding of beta * x, and alpha that of a subnormal. Neither
// shows if alpha makes those results subnormal, or is modest and the product is exact.
static bool is_tame(double alpha, double beta) {
    int exponent;
    bool is_power_of_two = fabs(frexp(beta, &exponent)) == 0.5;
    double slope = fabs(alpha * beta);
    return fabs(alpha) <= (is_power_of_two ? 2 : 0.125) && slope >= LEAST_NORMAL &&
           slope <= mil_dtype_format(MIL_FP16)->largest;
}

static bool has_tame_parameters(mil_rewriter *r) {
    int64_t alphas, betas;
    const double *alpha = mil_argument_elements(r, MIL_ARG_alpha, &alphas);
    const double *beta = mil_argument_elements(r, MIL_ARG_beta, &betas);
    bool are_tame = alpha && beta && alphas == betas;
    for (int64_t i = 0; are_tame && i < alphas; i++)
        are_tame = is_tame(alpha[i], beta[i]);
    return are_tame;
}

static mil_operand along_channels(mil_rewriter *r, mil_parameter_name name) {
    mil_shape shape = {1, {mil_type_of(r->call, name)->dims[0]}};
    while (shape.rank < r->result->rank - 1)
        mil_shape_push(&shape, 1);
    return mil_make_reshape(r, mil_argument_of(r, name), shape.dims, shape.rank);
}

// The straight part is x times alpha * beta, since beta * x may overflow where the result does not.
void mil_rewrite_softplus_parametric(mil_rewriter *r) {
    if (mil_dtype_of(r->call, MIL_ARG_alpha) != r->result->dtype ||
        mil_dtype_of(r->call, MIL_ARG_beta) != r->result->dtype ||
        !mil_offer(r, "writes the stable form",
                   has_tame_parameters(r) ? NULL
                                          : "beta * x is at least -4, and the magnitude of "
                                            "alpha * beta is from 6.1e-5 to 65504"))
        return;
    mil_operand x = mil_argument_of(r, MIL_ARG_x), alpha = along_channels(r, MIL_ARG_alpha);
    mil_operand beta = along_channels(r, MIL_ARG_beta), z = mil_make_binary(r, MIL_OP_mul, x, beta);
    mil_operand tail = mil_make_binary(r, MIL_OP_mul, mil_make_softplus_tail(r, z), alpha);
    mil_operand line =
        mil_make_binary(r, MIL_OP_mul, x, mil_make_binary(r, MIL_OP_mul, alpha, beta));
    mil_operand ramp = mil_make_select(r, mil_make_with_number(r, MIL_OP_greater, z, 0), line,
                                       mil_make_number(r, x, 0));
    mil_replace(r, mil_make_binary(r, MIL_OP_add, ramp, tail));
}
