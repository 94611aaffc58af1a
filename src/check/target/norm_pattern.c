#include <math.h>

#include "check/target/flow.h"
#include "check/target/hazard_patterns.h"
#include "check/target/operands.h"
#include "check/target/provenance.h"

enum { MOST_OPS_BETWEEN = 8 };

// What an op passes on after a constant gain, shift or floor; or NULL.
static const mil_operand *adjusted_by(const mil_op *op) {
    const mil_operand *x = mil_op_operand(op, MIL_ARG_x), *constant;
    switch (mil_op_kind_of(op)) {
    case MIL_OP_add:
    case MIL_OP_mul:
    case MIL_OP_maximum: return mil_beside_constant(op, &constant);
    case MIL_OP_real_div: return mil_beside_constant(op, &constant) == x ? x : NULL;
    case MIL_OP_clip: return x;
    case MIL_OP_sub: // a variance, as mean(x * x) - mean(x) * mean(x)
        return mil_exponent_of(mil_source_op(mil_op_operand(op, MIL_ARG_y))) == 2 ? x : NULL;
    default: return NULL;
    }
}

// Kernels for the ANE also take a mean as a product with a constant, or as a pool.
static bool is_reduction(const mil_op *op) {
    switch (mil_op_kind_of(op)) {
    case MIL_OP_reduce_mean:
    case MIL_OP_reduce_sum:
    case MIL_OP_reduce_sum_square:
    case MIL_OP_avg_pool:
    case MIL_OP_conv:
    case MIL_OP_linear:
    case MIL_OP_matmul: return true;
    default: return false;
    }
}

const mil_operand *mil_reduced_operand(const mil_op *reduction) {
    const mil_operand *x = mil_op_operand(reduction, MIL_ARG_x);
    bool is_second = mil_op_kind_of(reduction) == MIL_OP_matmul && mil_operand_is_constant(x);
    return is_second ? mil_op_operand(reduction, MIL_ARG_y) : x;
}

static bool find_square(const mil_operand *operand, mil_rms_norm *norm) {
    for (int i = 0; operand && i < MOST_OPS_BETWEEN; i++) {
        const mil_op *op = mil_source_op(operand);
        if (is_reduction(op))
            norm->reduction = op;
        if (mil_op_kind_of(op) == MIL_OP_reduce_sum_square || mil_exponent_of(op) == 2) {
            norm->square = op;
            norm->squared = mil_op_operand(op, MIL_ARG_x);
            return norm->reduction && norm->squared;
        }
        operand = is_reduction(op) ? mil_reduced_operand(op) : adjusted_by(op);
    }
    return false;
}

// The epsilon need not be a constant.
static bool find_mean_square(const mil_op *root, mil_rms_norm *norm) {
    const mil_operand *x = mil_op_operand(root, MIL_ARG_x);
    const mil_op *sum = mil_source_op(x);
    if (mil_op_kind_of(sum) != MIL_OP_add)
        return find_square(x, norm);
    if (find_square(mil_op_operand(sum, MIL_ARG_x), norm))
        return true;
    norm->reduction = NULL;
    return find_square(mil_op_operand(sum, MIL_ARG_y), norm);
}

bool mil_match_norm_root(const mil_op *root, mil_rms_norm *norm) {
    *norm = (mil_rms_norm){.root = root};
    return find_mean_square(root, norm);
}

// The root by which the factor, raised to `power`, divides; or NULL.
static const mil_op *find_root(const mil_operand *factor, double power) {
    for (int i = 0; factor && i < MOST_OPS_BETWEEN; i++) {
        const mil_op *op = mil_source_op(factor);
        const mil_operand *x = mil_op_operand(op, MIL_ARG_x);
        double exponent = mil_exponent_of(op);
        if (fabs(exponent) == 0.5)
            return exponent * power < 0 ? op : NULL;
        bool is_quotient =
            mil_op_kind_of(op) == MIL_OP_real_div && mil_operand_is_constant(mil_source_of(x));
        if (is_quotient || exponent == -1)
            power = -power;
        factor = is_quotient ? mil_op_operand(op, MIL_ARG_y) : exponent == -1 ? x : adjusted_by(op);
    }
    return NULL;
}

static bool match_factors(const mil_operand *scaled, const mil_operand *factor, double power,
                          mil_rms_norm *norm) {
    *norm = (mil_rms_norm){scaled, .root = find_root(factor, power)};
    return norm->root && mil_operand_is_run_time(mil_source_of(scaled)) &&
           find_mean_square(norm->root, norm);
}

bool mil_match_rms_norm(const mil_op *scaling, mil_rms_norm *norm) {
    const mil_operand *x = mil_op_operand(scaling, MIL_ARG_x);
    const mil_operand *y = mil_op_operand(scaling, MIL_ARG_y);
    if (mil_op_kind_of(scaling) == MIL_OP_real_div)
        return match_factors(x, y, -1, norm);
    return mil_op_kind_of(scaling) == MIL_OP_mul &&
           (match_factors(x, y, 1, norm) || match_factors(y, x, 1, norm));
}

// Whether the squares are added up in fp16 just as they are.
static bool sums_in_fp16(const mil_rms_norm *norm) {
    const mil_op *reduction = norm->reduction;
    return mil_gives_fp16(reduction) &&
           (reduction == norm->square ||
            (mil_op_kind_of(reduction) == MIL_OP_reduce_sum &&
             mil_source_op(mil_op_operand(reduction, MIL_ARG_x)) == norm->square));
}

double mil_overflow_of_norm(mil_bounds *bounds, const mil_rms_norm *norm) {
    if (!mil_gives_fp16(norm->square) && !mil_gives_fp16(norm->reduction) &&
        !mil_gives_fp16(norm->root))
        return 0;
    double terms = sums_in_fp16(norm) ? fmax(mil_reduced_terms(norm->reduction), 1) : 1;
    double limit = sqrt(mil_dtype_format(MIL_FP16)->largest / terms);
    return mil_greatest_magnitude(bounds, norm->squared) > limit ? limit : 0;
}
