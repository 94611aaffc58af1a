#include "ops/fold.h"

#include <math.h>

#include "ops/arguments.h"
#include "ops/geometry.h"
#include "ops/query.h"

// A small tensor, flattened. An element that is not known is NaN.
typedef struct {
    uint32_t count;
    double items[MIL_MAX_INTS];
} numbers;

static bool is_small(const mil_type *type) {
    return mil_type_is_tensor(type) && type->rank <= 1 && type->dtype != MIL_STRING &&
           mil_type_elements(type) >= 0 && mil_type_elements(type) <= MIL_MAX_INTS;
}

static void read_floats(mil_call *call, const mil_operand *operand, numbers *out) {
    const mil_value *literal = mil_literal_of(operand);
    const double *computed = mil_computed_floats(call, operand);
    mil_elements elements = literal ? mil_value_elements(literal) : (mil_elements){0};
    for (uint32_t i = 0; i < out->count; i++)
        if (!literal || !mil_next_float(&elements, &out->items[i]))
            out->items[i] = computed ? computed[i] : NAN;
}

static bool read_operand(mil_call *call, const mil_operand *operand, numbers *out) {
    const mil_type *type = mil_type_of_operand(call, operand);
    if (is_small(type) && mil_dtype_is_float(type->dtype)) {
        out->count = (uint32_t)mil_type_elements(type);
        read_floats(call, operand, out);
        return true;
    }
    mil_ints ints;
    if (!mil_ints_of_operand(call, operand, &ints))
        return false;
    out->count = ints.count;
    for (uint32_t i = 0; i < ints.count; i++)
        out->items[i] = ints.items[i] == MIL_NO_VALUE ? NAN : (double)ints.items[i];
    return true;
}

static bool read_argument(mil_call *call, mil_parameter_name name, numbers *out) {
    const mil_bound_argument *given = mil_given(call, name);
    return given && read_operand(call, given->operands, out);
}

static double element(const numbers *x, int64_t index) {
    return index >= 0 && index < x->count ? x->items[index] : NAN;
}

static double broadcast_element(const numbers *x, uint32_t index) {
    return element(x, x->count == 1 ? 0 : index);
}

double mil_fold_pair(mil_op_kind kind, double x, double y) {
    if (isnan(x) || isnan(y))
        return NAN;
    switch (kind) {
    case MIL_OP_add:
    case MIL_OP_reduce_sum: return x + y;
    case MIL_OP_sub: return x - y;
    case MIL_OP_mul:
    case MIL_OP_reduce_prod: return x * y;
    case MIL_OP_floor_div: return y != 0 ? floor(x / y) : NAN;
    case MIL_OP_real_div: return y != 0 ? x / y : NAN;
    case MIL_OP_mod: return x >= 0 && y > 0 ? fmod(x, y) : NAN;
    case MIL_OP_maximum:
    case MIL_OP_reduce_max: return fmax(x, y);
    case MIL_OP_minimum:
    case MIL_OP_reduce_min: return fmin(x, y);
    case MIL_OP_equal: return x == y;
    case MIL_OP_not_equal: return x != y;
    case MIL_OP_greater: return x > y;
    case MIL_OP_greater_equal: return x >= y;
    case MIL_OP_less: return x < y;
    case MIL_OP_less_equal: return x <= y;
    case MIL_OP_logical_and: return x != 0 && y != 0;
    case MIL_OP_logical_or: return x != 0 || y != 0;
    default: return NAN;
    }
}

static bool fold_binary(mil_call *call, numbers *out) {
    numbers x, y;
    if (!read_argument(call, MIL_ARG_y, &y) || !read_argument(call, MIL_ARG_x, &x))
        return false;
    for (uint32_t i = 0; i < out->count; i++)
        out->items[i] = mil_fold_pair(mil_op_kind_of(call->op), broadcast_element(&x, i),
                                      broadcast_element(&y, i));
    return true;
}

static bool fold_select(mil_call *call, numbers *out) {
    numbers cond, a, b;
    if (!read_argument(call, MIL_ARG_cond, &cond) || !read_argument(call, MIL_ARG_a, &a) ||
        !read_argument(call, MIL_ARG_b, &b))
        return false;
    for (uint32_t i = 0; i < out->count; i++) {
        double choice = broadcast_element(&cond, i);
        out->items[i] = isnan(choice) ? choice : broadcast_element(choice != 0 ? &a : &b, i);
    }
    return true;
}

static bool fold_shape(const mil_call *call, numbers *out) {
    const mil_type *x = mil_type_of(call, MIL_ARG_x);
    for (uint32_t i = 0; i < out->count; i++)
        out->items[i] = x->dims[i] < 0 ? NAN : (double)x->dims[i];
    return true;
}

static bool fold_join(mil_call *call, numbers *out) {
    const mil_bound_argument *values = mil_given(call, MIL_ARG_values);
    bool interleave = false;
    if (mil_given(call, MIL_ARG_interleave) &&
        (!mil_flag_of(call, MIL_ARG_interleave, &interleave) || interleave))
        return false;
    uint32_t filled = 0;
    for (uint32_t i = 0; i < values->count; i++) {
        numbers part;
        if (!read_operand(call, &values->operands[i], &part))
            return false;
        for (uint32_t j = 0; j < part.count && filled < out->count; j++)
            out->items[filled++] = part.items[j];
    }
    return filled == out->count;
}

static bool vector_x(mil_call *call, numbers *x) {
    return mil_type_of(call, MIL_ARG_x)->rank == 1 && read_argument(call, MIL_ARG_x, x);
}

static bool fold_reduction(mil_call *call, numbers *out) {
    numbers x;
    if (out->count != 1 || !vector_x(call, &x))
        return false;
    out->items[0] = element(&x, 0);
    for (uint32_t i = 1; i < x.count; i++)
        out->items[0] = mil_fold_pair(mil_op_kind_of(call->op), out->items[0], x.items[i]);
    return true;
}

static bool fold_gather(mil_call *call, numbers *out) {
    numbers x;
    mil_ints indices;
    if (!vector_x(call, &x) || !mil_ints_of(call, MIL_ARG_indices, &indices) ||
        indices.count != out->count)
        return false;
    for (uint32_t i = 0; i < out->count; i++) {
        int64_t index = indices.items[i];
        out->items[i] = element(&x, index < 0 ? index + x.count : index);
    }
    return true;
}

static bool fold_slice(mil_call *call, numbers *out) {
    numbers x;
    mil_slice slice;
    if (!vector_x(call, &x) || !mil_slice_of(call, &slice))
        return false;
    const mil_slice_axis *axis = &slice.axes[0];
    if (axis->first == MIL_NO_VALUE || axis->stride == MIL_NO_VALUE)
        return false;
    for (uint32_t i = 0; i < out->count; i++)
        out->items[i] = element(&x, axis->first + i * axis->stride);
    return true;
}

static bool fold_copy(mil_call *call, uint32_t skipped, numbers *out) {
    numbers x;
    if (!read_argument(call, MIL_ARG_x, &x))
        return false;
    for (uint32_t i = 0; i < out->count; i++)
        out->items[i] = element(&x, skipped + i);
    return true;
}

static bool fold_unary(mil_call *call, double (*function)(double), numbers *out) {
    if (!fold_copy(call, 0, out))
        return false;
    for (uint32_t i = 0; i < out->count; i++)
        out->items[i] = function(out->items[i]);
    return true;
}

// Which way Apple rounds a half is not on record.
static double round_unless_tied(double x) {
    return fabs(x - trunc(x)) == 0.5 ? NAN : round(x);
}

// `skipped` counts the elements of the op's earlier results.
static bool fold_result(mil_call *call, mil_dtype dtype, uint32_t skipped, numbers *out) {
    switch (mil_op_kind_of(call->op)) {
    case MIL_OP_shape: return fold_shape(call, out);
    case MIL_OP_concat:
    case MIL_OP_stack: return fold_join(call, out);
    case MIL_OP_gather: return fold_gather(call, out);
    case MIL_OP_select: return fold_select(call, out);
    case MIL_OP_slice_by_index:
    case MIL_OP_slice_by_size: return fold_slice(call, out);
    case MIL_OP_reduce_max:
    case MIL_OP_reduce_min:
    case MIL_OP_reduce_prod:
    case MIL_OP_reduce_sum: return fold_reduction(call, out);
    case MIL_OP_abs: return fold_unary(call, fabs, out);
    case MIL_OP_ceil: return fold_unary(call, ceil, out);
    case MIL_OP_floor: return fold_unary(call, floor, out);
    case MIL_OP_round: return fold_unary(call, round_unless_tied, out);
    case MIL_OP_sqrt: return fold_unary(call, sqrt, out);
    case MIL_OP_cast:
        return mil_dtype_is_integer(dtype) ? fold_unary(call, trunc, out) : fold_copy(call, 0, out);
    case MIL_OP_expand_dims:
    case MIL_OP_identity:
    case MIL_OP_reshape:
    case MIL_OP_split:
    case MIL_OP_squeeze: return fold_copy(call, skipped, out);
    default: return fold_binary(call, out);
    }
}

// The number as the type holds it, or NaN. Apple may carry a narrow float in fp32, so one that
// needs rounding is not counted on.
static double held_as(mil_dtype dtype, double number) {
    if (!(fabs(number) < 0x1p53))
        return NAN;
    if (mil_dtype_is_float(dtype)) {
        double rounded = mil_round_float(mil_dtype_format(dtype), number);
        return dtype == MIL_FP32 || rounded == number ? rounded : NAN;
    }
    bool fits = dtype == MIL_BOOL
                    ? number == 0 || number == 1
                    : mil_dtype_holds(dtype, (mil_integer){(uint64_t)fabs(number), number < 0});
    return fits && number == trunc(number) ? number : NAN;
}

static const int64_t *as_ints(mil_arena *arena, const numbers *x) {
    int64_t *items = MIL_NEW(arena, int64_t, x->count);
    for (uint32_t i = 0; i < x->count; i++)
        items[i] = isnan(x->items[i]) ? MIL_NO_VALUE : (int64_t)x->items[i];
    return items;
}

static void store(mil_call *call, const mil_variable *result, numbers *x) {
    uint32_t known = 0;
    for (uint32_t i = 0; i < x->count; i++) {
        x->items[i] = held_as(result->type->dtype, x->items[i]);
        if (!isnan(x->items[i]))
            known++;
    }
    if (!known)
        return;
    mil_fact *fact = mil_fact_about(call, result);
    if (mil_dtype_is_float(result->type->dtype))
        fact->floats = mil_arena_copy(call->arena, x->items, x->count, sizeof *x->items);
    else
        fact->items = as_ints(call->arena, x);
    fact->varies &= known < x->count;
}

void mil_fold(mil_call *call) {
    uint32_t skipped = 0;
    for (uint32_t i = 0; i < call->op->result_count; i++) {
        const mil_variable *result = &call->op->results[i];
        if (!is_small(result->type) || !mil_type_equal(result->type, call->results.items[i]))
            return;
        numbers x = {.count = (uint32_t)mil_type_elements(result->type)};
        if (!fold_result(call, result->type->dtype, skipped, &x))
            return;
        store(call, result, &x);
        skipped += x.count;
    }
}
