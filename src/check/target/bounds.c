#include "check/target/bounds.h"

#include <float.h>
#include <math.h>

#include "base/limits.h"
#include "check/target/flow.h"
#include "check/target/operands.h"
#include "check/target/provenance.h"
#include "model/blob_data.h"

enum { RELU6_CEILING = 6, DEEPEST = 6 };

static const mil_interval ANY = {-DBL_MAX, DBL_MAX};

static mil_interval spanning(mil_interval a, mil_interval b) {
    return (mil_interval){fmin(a.low, b.low), fmax(a.high, b.high)};
}

static mil_interval sum_of(mil_interval a, mil_interval b) {
    return (mil_interval){a.low + b.low, a.high + b.high};
}

static mil_interval scaled(mil_interval a, double factor) {
    return (mil_interval){fmin(a.low * factor, a.high * factor),
                          fmax(a.low * factor, a.high * factor)};
}

static mil_interval product_of(mil_interval a, mil_interval b) {
    return spanning(scaled(a, b.low), scaled(a, b.high));
}

static mil_interval greater_of(mil_interval a, mil_interval b) {
    return (mil_interval){fmax(a.low, b.low), fmax(a.high, b.high)};
}

static mil_interval lesser_of(mil_interval a, mil_interval b) {
    return (mil_interval){fmin(a.low, b.low), fmin(a.high, b.high)};
}

static mil_interval magnitudes_of(mil_interval a) {
    return (mil_interval){fmax(0, fmax(a.low, -a.high)), fmax(-a.low, a.high)};
}

static mil_interval power_of(mil_interval a, double exponent) {
    if (a.low < 0 && fmod(fabs(exponent), 2) == 1)
        return ANY;
    mil_interval base = magnitudes_of(a);
    double first = pow(base.low, exponent), last = pow(base.high, exponent);
    return (mil_interval){fmin(first, last), fmax(first, last)};
}

static mil_extremes scan(const mil_value *value) {
    mil_extremes found = {{HUGE_VAL, -HUGE_VAL}, .lowest_peak = HUGE_VAL};
    const mil_type *type = value->type;
    int64_t length = mil_type_has_rank(type) && type->rank ? type->dims[type->rank - 1] : 1;
    int64_t column = 0;
    double peak = -HUGE_VAL;
    mil_elements elements = mil_value_elements(value);
    for (double number; mil_next_float(&elements, &number); found.is_known = true) {
        found.all = spanning(found.all, (mil_interval){number, number});
        if (isinf(number))
            found.has_infinity = true;
        else if (fabs(number) > fabs(found.largest))
            found.largest = number;
        peak = column ? fmax(peak, number) : number;
        if (++column == length) {
            found.lowest_peak = fmin(found.lowest_peak, peak);
            column = 0;
        }
    }
    return found;
}

// A blob that cannot be read has a finding of its own.
static mil_extremes scan_stored(const mil_bounds *bounds, const mil_value *value) {
    enum { MOST_ELEMENTS_READ = 1 << 20 };
    if (value->form != MIL_VALUE_BLOB)
        return scan(value);
    int64_t count = mil_type_elements(value->type);
    if (!bounds->weights_of || count <= 0 || count > MOST_ELEMENTS_READ)
        return (mil_extremes){0};
    mil_blob_reader reader = {.arena = mil_arena_child(bounds->arena),
                              .program = bounds->weights_of};
    mil_text bytes;
    mil_extremes found = {0};
    if (!mil_read_blob(&reader, value->blob, &bytes))
        found = scan(&(mil_value){value->type, .bytes = (const uint8_t *)bytes.data,
                                  .form = MIL_VALUE_BYTES});
    mil_arena_free(reader.arena);
    return found;
}

mil_extremes mil_stored_extremes_of(mil_bounds *bounds, const mil_operand *operand) {
    const mil_value *value = mil_operand_constant(operand);
    if (!value || !mil_type_is_tensor(value->type) || value->type->dtype == MIL_STRING)
        return (mil_extremes){0};
    if (!operand->variable || !value->type->rank || !bounds->function)
        return scan_stored(bounds, value);
    if (!bounds->extremes)
        bounds->extremes = MIL_NEW(bounds->arena, mil_extremes, bounds->function->variable_count);
    mil_extremes *known = &bounds->extremes[operand->variable->index];
    if (!known->is_known)
        *known = scan_stored(bounds, value);
    return *known;
}

mil_extremes mil_extremes_of(mil_bounds *bounds, const mil_operand *operand) {
    const mil_value *value = mil_operand_constant(operand);
    return value && value->form != MIL_VALUE_BLOB ? mil_stored_extremes_of(bounds, operand)
                                                  : (mil_extremes){0};
}

static mil_interval range_of(const mil_type *type) {
    if (!mil_type_is_tensor(type) || type->dtype == MIL_STRING || type->dtype == MIL_FP64)
        return ANY;
    if (type->dtype == MIL_BOOL)
        return (mil_interval){0, 1};
    if (mil_dtype_is_integer(type->dtype))
        return (mil_interval){-(double)mil_dtype_lowest(type->dtype).magnitude,
                              (double)mil_dtype_highest(type->dtype).magnitude};
    double largest = mil_dtype_format(type->dtype)->largest;
    return (mil_interval){-largest, largest};
}

// For an operand whose op has been passed.
static mil_interval known_interval(mil_bounds *bounds, const mil_operand *operand) {
    if (!operand)
        return ANY;
    mil_extremes extremes = mil_extremes_of(bounds, operand);
    if (extremes.is_known)
        return extremes.all;
    if (mil_operand_producer(operand))
        return bounds->intervals[operand->variable->index];
    return range_of(mil_operand_type(operand));
}

static mil_interval of_argument(mil_bounds *bounds, const mil_op *op, mil_parameter_name name) {
    const mil_argument *argument = mil_op_argument(op, name);
    mil_interval all = known_interval(bounds, argument ? argument->operands : NULL);
    for (uint32_t i = 1; argument && i < argument->operand_count; i++)
        all = spanning(all, known_interval(bounds, &argument->operands[i]));
    return all;
}

double mil_reduced_terms(const mil_op *reduction) {
    const mil_type *x = mil_tensor_argument(reduction, MIL_ARG_x),
                   *y = mil_tensor_result(reduction);
    int64_t before = x ? mil_type_elements(x) : 0, after = y ? mil_type_elements(y) : 0;
    return before > 0 && after > 0 ? (double)before / (double)after : 0;
}

// A `k` such that `peak` is at least k * |x| for each element of `x` that it meets; or 0.
static double cover_of(const mil_operand *peak, const mil_operand *x, int depth) {
    const mil_op *op = depth ? mil_source_op(peak) : NULL;
    const mil_operand *first = mil_op_operand(op, MIL_ARG_x), *constant, *other;
    double number;
    switch (mil_op_kind_of(op)) {
    case MIL_OP_abs:
    case MIL_OP_reduce_l1_norm:
    case MIL_OP_reduce_l2_norm: return mil_have_one_source(first, x);
    case MIL_OP_reduce_max:
    case MIL_OP_reduce_sum: return cover_of(first, x, depth - 1);
    case MIL_OP_maximum:
        return fmax(cover_of(first, x, depth - 1),
                    cover_of(mil_op_operand(op, MIL_ARG_y), x, depth - 1));
    case MIL_OP_clip:
        return mil_source_scalar(mil_op_operand(op, MIL_ARG_beta), &number)
                   ? fmin(cover_of(first, x, depth - 1),
                          number / range_of(mil_operand_type(x)).high)
                   : 0;
    case MIL_OP_add:
    case MIL_OP_mul:
    case MIL_OP_real_div: break;
    default: return 0;
    }
    other = mil_beside_constant(op, &constant);
    if (!other || !mil_source_scalar(constant, &number) || number < 0)
        return 0;
    double cover = cover_of(other, x, depth - 1);
    if (mil_op_kind_of(op) == MIL_OP_real_div)
        return other == first && number != 0 ? cover / number : 0;
    return mil_op_kind_of(op) == MIL_OP_mul ? cover * number : cover;
}

// The same for the reciprocal of `factor`.
static double cover_by_inverse(const mil_operand *factor, const mil_operand *x) {
    const mil_op *op = mil_source_op(factor);
    double numerator;
    if (mil_exponent_of(op) == -1)
        return cover_of(mil_op_operand(op, MIL_ARG_x), x, DEEPEST);
    if (mil_op_kind_of(op) != MIL_OP_real_div ||
        !mil_source_scalar(mil_op_operand(op, MIL_ARG_x), &numerator) || numerator <= 0)
        return 0;
    return cover_of(mil_op_operand(op, MIL_ARG_y), x, DEEPEST) / numerator;
}

// Bounds on each side alone cannot show that a tensor over its own largest magnitude is small.
static mil_interval of_scaling(mil_bounds *bounds, const mil_op *op) {
    const mil_operand *x = mil_op_operand(op, MIL_ARG_x), *y = mil_op_operand(op, MIL_ARG_y);
    bool divides = mil_op_kind_of(op) == MIL_OP_real_div;
    double cover =
        divides ? cover_of(y, x, DEEPEST) : fmax(cover_by_inverse(y, x), cover_by_inverse(x, y));
    if (cover > 0)
        return (mil_interval){-1 / cover, 1 / cover};
    mil_interval factor = known_interval(bounds, y);
    return product_of(known_interval(bounds, x), divides ? power_of(factor, -1) : factor);
}

// Of n numbers with a variance of 1, none is further from their mean than the root of n.
static mil_interval of_layer_norm(mil_bounds *bounds, const mil_op *op) {
    const mil_type *type = mil_tensor_result(op);
    int64_t axes[MIL_MAX_RANK];
    size_t count;
    if (!type || !mil_value_ints(mil_op_constant(op, MIL_ARG_axes), axes, MIL_COUNT(axes), &count))
        return ANY;
    double terms = 1;
    for (size_t i = 0; i < count; i++) {
        int64_t axis = axes[i] < 0 ? axes[i] + type->rank : axes[i];
        if (axis < 0 || axis >= type->rank || type->dims[axis] < 0)
            return ANY;
        terms *= (double)type->dims[axis];
    }
    mil_interval found = {-sqrt(terms), sqrt(terms)};
    if (mil_op_operand(op, MIL_ARG_gamma))
        found = product_of(found, of_argument(bounds, op, MIL_ARG_gamma));
    if (mil_op_operand(op, MIL_ARG_beta))
        found = sum_of(found, of_argument(bounds, op, MIL_ARG_beta));
    return found;
}

static mil_interval of_sum(mil_interval x, double terms) {
    if (terms != 0)
        return scaled(x, terms);
    return x.low < 0 ? ANY : (mil_interval){0, ANY.high};
}

static mil_interval of_results(mil_bounds *bounds, const mil_op *op) {
    const mil_interval zero = {0, 0};
    mil_interval x = of_argument(bounds, op, MIL_ARG_x), y = of_argument(bounds, op, MIL_ARG_y);
    double exponent = mil_exponent_of(op);
    if (exponent != 0)
        return power_of(x, exponent);
    switch (mil_op_kind_of(op)) {
    case MIL_OP_sigmoid:
    case MIL_OP_sigmoid_hard:
    case MIL_OP_softmax: return (mil_interval){0, 1};
    case MIL_OP_cos:
    case MIL_OP_erf:
    case MIL_OP_l2_norm:
    case MIL_OP_sign:
    case MIL_OP_sin:
    case MIL_OP_softsign:
    case MIL_OP_tanh: return (mil_interval){-1, 1};
    case MIL_OP_relu6: return (mil_interval){0, RELU6_CEILING};
    case MIL_OP_cast:
    case MIL_OP_gather:
    case MIL_OP_max_pool:
    case MIL_OP_reduce_max:
    case MIL_OP_reduce_mean:
    case MIL_OP_reduce_min:
    case MIL_OP_reverse:
    case MIL_OP_slice_by_index:
    case MIL_OP_slice_by_size:
    case MIL_OP_split:
    case MIL_OP_tile: return x;
    case MIL_OP_avg_pool:
    case MIL_OP_gelu:
    case MIL_OP_silu: return spanning(x, zero);
    case MIL_OP_abs: return magnitudes_of(x);
    case MIL_OP_relu: return greater_of(x, zero);
    case MIL_OP_exp: return (mil_interval){exp(x.low), exp(x.high)};
    case MIL_OP_reduce_sum: return of_sum(x, mil_reduced_terms(op));
    case MIL_OP_add: return sum_of(x, y);
    case MIL_OP_sub: return sum_of(x, scaled(y, -1));
    case MIL_OP_maximum: return greater_of(x, y);
    case MIL_OP_minimum: return lesser_of(x, y);
    case MIL_OP_mul:
    case MIL_OP_real_div: return of_scaling(bounds, op);
    case MIL_OP_clip:
        return lesser_of(greater_of(x, of_argument(bounds, op, MIL_ARG_alpha)),
                         of_argument(bounds, op, MIL_ARG_beta));
    case MIL_OP_select:
        return spanning(of_argument(bounds, op, MIL_ARG_a), of_argument(bounds, op, MIL_ARG_b));
    case MIL_OP_concat:
    case MIL_OP_stack: return of_argument(bounds, op, MIL_ARG_values);
    case MIL_OP_layer_norm: return of_layer_norm(bounds, op);
    default: return mil_op_is_layout(op) ? x : ANY;
    }
}

// Integers wrap. A NaN, which infinite constants can give, falls to the type's bound.
static mil_interval within(const mil_type *type, mil_interval found) {
    mil_interval range = range_of(type);
    if (!mil_type_is_tensor(type) || !mil_dtype_is_float(type->dtype))
        return range;
    if (type->dtype == MIL_FP16)
        found = (mil_interval){mil_in_fp16(found.low), mil_in_fp16(found.high)};
    return (mil_interval){fmin(fmax(found.low, range.low), range.high),
                          fmax(fmin(found.high, range.high), range.low)};
}

mil_interval mil_interval_of(mil_bounds *bounds, const mil_operand *operand) {
    const mil_function *function = bounds->function;
    if (!bounds->intervals)
        bounds->intervals = MIL_NEW(bounds->arena, mil_interval, function->variable_count);
    const mil_op *producer = mil_operand_producer(operand);
    for (; producer && bounds->next_op <= producer->index; bounds->next_op++) {
        const mil_op *op = function->ops[bounds->next_op];
        mil_interval found = op->broken ? ANY : of_results(bounds, op);
        for (uint32_t i = 0; i < op->result_count; i++)
            bounds->intervals[op->results[i].index] = within(op->results[i].type, found);
    }
    return known_interval(bounds, operand);
}

double mil_greatest_magnitude(mil_bounds *bounds, const mil_operand *operand) {
    return magnitudes_of(mil_interval_of(bounds, operand)).high;
}
