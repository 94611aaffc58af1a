#include "rewrite/islands/fidelity.h"

#include <math.h>

#include "check/target/provenance.h"
#include "ops/geometry.h"
#include "ops/query.h"
#include "rewrite/make.h"

typedef enum { NO_ROLE, MOVES, CASTS, COMPARES, COMPUTES, SUMS, ENCODES } role;

static role role_of(mil_op_kind kind) {
    switch (kind) {
    // Rounding keeps the order of numbers, so those that pick by size also only move them.
    case MIL_OP_abs:
    case MIL_OP_concat:
    case MIL_OP_expand_dims:
    case MIL_OP_flatten2d:
    case MIL_OP_identity:
    case MIL_OP_maximum:
    case MIL_OP_minimum:
    case MIL_OP_reduce_max:
    case MIL_OP_reduce_min:
    case MIL_OP_reshape:
    case MIL_OP_reverse:
    case MIL_OP_select:
    case MIL_OP_slice_by_index:
    case MIL_OP_slice_by_size:
    case MIL_OP_squeeze:
    case MIL_OP_stack:
    case MIL_OP_tile:
    case MIL_OP_transpose: return MOVES;
    case MIL_OP_cast: return CASTS;
    case MIL_OP_equal:
    case MIL_OP_greater:
    case MIL_OP_greater_equal:
    case MIL_OP_less:
    case MIL_OP_less_equal:
    case MIL_OP_not_equal: return COMPARES;
    case MIL_OP_add:
    case MIL_OP_mul:
    case MIL_OP_real_div:
    case MIL_OP_sub: return COMPUTES;
    case MIL_OP_cumsum:
    case MIL_OP_reduce_sum: return SUMS;
    case MIL_OP_one_hot: return ENCODES;
    default: return NO_ROLE;
    }
}

bool mil_is_off_type(const mil_type *type) {
    if (!mil_type_is_tensor(type) || !mil_type_has_rank(type))
        return false;
    return type->dtype == MIL_FP32 ||
           (mil_dtype_is_integer(type->dtype) && mil_dtype_bits(type->dtype) >= 8 &&
            mil_dtype_bits(type->dtype) <= 32);
}

bool mil_is_data_argument(const mil_argument *argument) {
    switch (argument->name->parameter) {
    case MIL_ARG_a:
    case MIL_ARG_b:
    case MIL_ARG_indices:
    case MIL_ARG_off_value:
    case MIL_ARG_on_value:
    case MIL_ARG_values:
    case MIL_ARG_x:
    case MIL_ARG_y: return true;
    default: return false;
    }
}

static bool is_on_type(const mil_type *type) {
    return mil_type_is_tensor(type) && (type->dtype == MIL_FP16 || type->dtype == MIL_BOOL);
}

static bool has_off_type(const mil_op *op) {
    bool has_one = mil_is_off_type(op->results->type);
    if (!has_one && !is_on_type(op->results->type))
        return false;
    for (const mil_argument *it = op->arguments; it != mil_end_of_arguments(op); it++) {
        const mil_type *type = mil_operand_type(it->operands);
        if (mil_is_data_argument(it) && !mil_is_off_type(type) && !is_on_type(type))
            return false;
        has_one |= mil_is_data_argument(it) && mil_is_off_type(type);
    }
    return has_one;
}

static bool read_slice(mil_rewriter *r, const mil_type *x, mil_narrowing *n) {
    mil_slice slice;
    if (!x->rank || !mil_slice_of(r->call, &slice))
        return false;
    mil_type narrow = *x;
    narrow.dtype = MIL_FP16;
    n->may_saturate =
        mil_slice_may_saturate(r, &narrow, x->rank - 1, slice.axes[x->rank - 1].first);
    return true;
}

bool mil_read_narrowing(mil_rewriter *r, mil_narrowing *narrowing) {
    const mil_op *op = r->call->op;
    const mil_type *x = mil_type_of(r->call, MIL_ARG_x);
    mil_ints axes;
    *narrowing = (mil_narrowing){op};
    if (!role_of(mil_op_kind_of(op)) || !has_off_type(op))
        return false;
    switch (mil_op_kind_of(op)) {
    case MIL_OP_cumsum:
        if (mil_axis_of(r->call, MIL_ARG_axis, x->rank, &narrowing->axis))
            narrowing->terms = x->dims[narrowing->axis];
        return narrowing->terms > 0;
    case MIL_OP_reduce_sum:
        narrowing->terms = mil_reduced_axes(r, &axes) ? mil_reduced_count(x, &axes) : 0;
        return narrowing->terms > 0;
    case MIL_OP_one_hot:
        return mil_int_of(r->call, MIL_ARG_one_hot_vector_size, &narrowing->terms) &&
               narrowing->terms > 0 && narrowing->terms <= MIL_FP16_COUNTS_TO &&
               mil_axis_of(r->call, MIL_ARG_axis, op->results->type->rank, &narrowing->axis) &&
               mil_given(r->call, MIL_ARG_on_value) && mil_given(r->call, MIL_ARG_off_value);
    case MIL_OP_slice_by_index:
    case MIL_OP_slice_by_size: return read_slice(r, x, narrowing);
    default: return true;
    }
}

static double magnitude(mil_narrowed x) {
    return fmax(-x.low, x.high);
}

static bool is_small_integer(mil_narrowed x) {
    return x.is_whole && magnitude(x) <= MIL_FP16_COUNTS_TO;
}

mil_narrowed mil_narrow_type(const mil_type *type) {
    if (type->dtype == MIL_BOOL)
        return (mil_narrowed){MIL_EXACT, 0, 1, .is_whole = true};
    if (type->dtype == MIL_FP16)
        return (mil_narrowed){MIL_EXACT, -MIL_FP16_LARGEST, MIL_FP16_LARGEST};
    if (type->dtype == MIL_FP32)
        return (mil_narrowed){MIL_ROUNDED, -INFINITY, INFINITY};
    double count = ldexp(1, (int)mil_dtype_bits(type->dtype));
    double low = mil_dtype_holds(type->dtype, (mil_integer){1, true}) ? -count / 2 : 0;
    mil_narrowed x = {MIL_ROUNDED, low, low + count - 1, .is_whole = true};
    x.fidelity = is_small_integer(x) ? MIL_EXACT : MIL_ROUNDED;
    return x;
}

mil_narrowed mil_narrow_either(mil_narrowed a, mil_narrowed b) {
    return (mil_narrowed){a.fidelity < b.fidelity ? a.fidelity : b.fidelity, fmin(a.low, b.low),
                          fmax(a.high, b.high), a.is_whole && b.is_whole,
                          a.is_factor && b.is_factor};
}

static mil_narrowed narrow_number(double number) {
    double rounded = mil_in_fp16(number);
    bool is_exact = rounded == number && isfinite(number);
    return (mil_narrowed){isnan(number) ? MIL_UNFIT
                          : is_exact    ? MIL_EXACT
                                        : MIL_ROUNDED,
                          number, number, isfinite(number) && number == trunc(number),
                          is_exact || (isfinite(rounded) && fabs(number) >= MIL_FP16_LEAST_NORMAL)};
}

mil_narrowed mil_narrow_constant(mil_rewriter *r, const mil_operand *constant) {
    int64_t count;
    double *numbers = mil_constant_elements(r, constant, &count);
    if (!numbers)
        return (mil_narrowed){MIL_UNFIT};
    mil_narrowed all = narrow_number(numbers[0]);
    for (int64_t i = 1; i < count; i++)
        all = mil_narrow_either(all, narrow_number(numbers[i]));
    return all;
}

// Rounding keeps an integer on its side of every number that is nearer to 0 than 2048.
static bool keeps_order(mil_narrowed x, mil_narrowed y) {
    return y.fidelity == MIL_EXACT &&
           (x.fidelity == MIL_EXACT ||
            (x.fidelity == MIL_ROUNDED && x.is_whole && magnitude(y) < MIL_FP16_COUNTS_TO));
}

static mil_narrowed truth_if(bool is_kept) {
    return (mil_narrowed){is_kept ? MIL_EXACT : MIL_UNFIT, 0, 1, .is_whole = true};
}

// An integer that its type cannot hold wraps around.
static mil_narrowed held_in(const mil_type *type, mil_narrowed x) {
    mil_narrowed range = mil_narrow_type(type);
    if (range.is_whole && (!x.is_whole || x.low < range.low || x.high > range.high))
        x.fidelity = MIL_UNFIT;
    return x;
}

bool mil_cuts_fraction(const mil_op *cast) {
    return mil_op_type(cast, MIL_ARG_x)->dtype == MIL_FP16 &&
           cast->results->type->dtype == MIL_INT32;
}

static mil_narrowed range_of(mil_op_kind kind, mil_narrowed x, mil_narrowed y) {
    if (kind == MIL_OP_sub)
        y = (mil_narrowed){.low = -y.high, .high = -y.low, .is_whole = y.is_whole};
    if (kind == MIL_OP_real_div)
        y = (mil_narrowed){.low = 1 / y.high, .high = 1 / y.low};
    mil_narrowed z = {MIL_UNFIT, x.low + y.low, x.high + y.high, x.is_whole && y.is_whole};
    if (kind == MIL_OP_mul || kind == MIL_OP_real_div) {
        double corners[] = {x.low * y.low, x.low * y.high, x.high * y.low, x.high * y.high};
        z.low = fmin(fmin(corners[0], corners[1]), fmin(corners[2], corners[3]));
        z.high = fmax(fmax(corners[0], corners[1]), fmax(corners[2], corners[3]));
    }
    return z;
}

static bool scales(mil_op_kind kind, mil_narrowed x, mil_narrowed factor) {
    return (kind == MIL_OP_mul || kind == MIL_OP_real_div) && x.fidelity == MIL_EXACT &&
           factor.is_factor;
}

static bool adjusts(mil_narrowed x, mil_narrowed constant) {
    return x.fidelity == MIL_APPROXIMATE && constant.is_factor;
}

static mil_narrowed computed(mil_op_kind kind, mil_narrowed x, mil_narrowed y) {
    if (kind == MIL_OP_real_div && !(y.is_factor && (y.low > 0 || y.high < 0)))
        return (mil_narrowed){MIL_UNFIT};
    mil_narrowed z = range_of(kind, x, y);
    if (x.fidelity == MIL_EXACT && y.fidelity == MIL_EXACT) {
        z.fidelity = is_small_integer(z) ? MIL_EXACT : MIL_ROUNDED;
    } else if (scales(kind, x, y) || scales(kind, y, x)) {
        // It may be a step off, which only a float can bear.
        z.fidelity = MIL_ROUNDED;
        z.is_whole = false;
    } else if ((adjusts(x, y) || adjusts(y, x)) && magnitude(z) <= MIL_FP16_LARGEST) {
        z.fidelity = MIL_APPROXIMATE;
    }
    return z;
}

static mil_narrowed summed(mil_narrowed x, int64_t terms) {
    mil_narrowed sum = {MIL_UNFIT, fmin(x.low, 0) * (double)terms, fmax(x.high, 0) * (double)terms,
                        x.is_whole};
    if (x.fidelity == MIL_EXACT && is_small_integer(sum))
        sum.fidelity = MIL_EXACT;
    return sum;
}

static mil_narrowed moved(const mil_narrowing *n, mil_narrowed x) {
    if (mil_op_kind_of(n->op) == MIL_OP_abs)
        x = (mil_narrowed){x.fidelity, 0, magnitude(x), x.is_whole};
    if (n->may_saturate && magnitude(x) > MIL_FP16_COUNTS_TO)
        x.fidelity = MIL_UNFIT;
    return x;
}

mil_narrowed mil_narrow_result(const mil_narrowing *narrowing, mil_narrowed first,
                               mil_narrowed second) {
    mil_op_kind kind = mil_op_kind_of(narrowing->op);
    const mil_type *result = narrowing->op->results->type;
    mil_narrowed last = narrow_number((double)narrowing->terms - 1);
    switch (role_of(kind)) {
    case MOVES: return held_in(result, moved(narrowing, mil_narrow_either(first, second)));
    case CASTS:
        first.is_whole |= mil_cuts_fraction(narrowing->op);
        return result->dtype == MIL_BOOL ? truth_if(keeps_order(first, narrow_number(0)))
                                         : held_in(result, first);
    case COMPARES: return truth_if(keeps_order(first, second) || keeps_order(second, first));
    case COMPUTES: return held_in(result, computed(kind, first, second));
    case SUMS: return held_in(result, summed(first, narrowing->terms));
    case ENCODES: return keeps_order(first, last) ? second : (mil_narrowed){MIL_UNFIT};
    default: return (mil_narrowed){MIL_UNFIT};
    }
}
