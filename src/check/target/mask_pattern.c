#include <math.h>

#include "check/target/flow.h"
#include "check/target/hazard_patterns.h"
#include "check/target/operands.h"
#include "check/target/provenance.h"

// A search ends after so many ops, which keeps a check linear.
enum { MOST_VISITS = 128, DEEPEST = 12 };

typedef struct {
    mil_bounds *bounds;
    bool is_fp16;
    bool is_along_last_axis;
    mil_infinite_mask *found;
    int visits;
} search;

// Where the search is.
typedef struct {
    int depth;
    bool is_added; // to something, on its way to the softmax
    double gain;   // as in mil_mask_source
} path;

static bool is_ordering(const mil_op *op) {
    mil_op_kind kind = mil_op_kind_of(op);
    return kind == MIL_OP_less || kind == MIL_OP_less_equal || kind == MIL_OP_greater ||
           kind == MIL_OP_greater_equal;
}

// Sizes do not count, and nor does an input that is only compared with a row of positions.
static bool depends_on_input(const mil_variable *variable, int *visits) {
    const mil_op *op = variable->op;
    if (!op || ++*visits > MOST_VISITS)
        return true;
    if (mil_op_is_constant(op) || mil_op_kind_of(op) == MIL_OP_shape ||
        mil_op_kind_of(op) == MIL_OP_range_1d)
        return false;
    bool depends = false;
    for (mil_reads reads = {op}; *visits <= MOST_VISITS && mil_next_read(&reads);) {
        const mil_type *type = reads.variable->type;
        if (depends_on_input(reads.variable, visits))
            depends = true;
        else if (is_ordering(op) && mil_type_is_tensor(type) && mil_type_elements(type) != 1)
            return false;
    }
    return depends || *visits > MOST_VISITS;
}

// Notes the constant if `number`, which is one of its own, would make a score -inf.
static void consider(search *s, path at, mil_mask_source source, double number) {
    source.is_finite = (s->is_fp16 ? mil_in_fp16(number) : number) != -HUGE_VAL;
    source.gain = at.gain;
    bool overflows = s->is_fp16 && at.is_added && number <= -MIL_NEARLY_INFINITE;
    if ((!source.is_finite || overflows) && s->found->count < MIL_MOST_MASK_SOURCES)
        s->found->sources[s->found->count++] = source;
}

static mil_interval elements_of(const search *s, const mil_operand *constant) {
    double number;
    if (!mil_source_scalar(constant, &number)) {
        mil_extremes extremes = mil_stored_extremes_of(s->bounds, mil_source_of(constant));
        return extremes.is_known ? extremes.all : (mil_interval){0, 0};
    }
    if (mil_is_fp16(mil_operand_type(constant)))
        number = mil_in_fp16(number);
    return (mil_interval){number, number};
}

// A product may be (1 - mask) * -inf, or (mask - 1) * inf.
static void consider_placed(search *s, path at, const mil_op *op, const mil_operand *driver,
                            const mil_operand *constant) {
    if (!driver || !driver->variable || !constant)
        return;
    mil_interval all = elements_of(s, constant);
    double lowest = mil_op_kind_of(op) == MIL_OP_mul ? fmin(all.low, -all.high) : all.low;
    if (lowest <= -MIL_NEARLY_INFINITE && depends_on_input(driver->variable, &(int){0}))
        consider(s, at, (mil_mask_source){op, constant, .is_driven = true}, lowest);
}

static void consider_rows(search *s, path at, const mil_op *reader, const mil_operand *operand) {
    const mil_operand *constant = operand;
    if (mil_op_kind_of(mil_operand_producer(operand)) == MIL_OP_cast)
        constant = mil_op_operand(mil_operand_producer(operand), MIL_ARG_x);
    const mil_value *value = mil_operand_constant(constant);
    if (!value || !s->is_along_last_axis || !mil_type_is_tensor(value->type) ||
        !value->type->rank || !mil_dtype_is_float(value->type->dtype))
        return;
    mil_extremes extremes = mil_stored_extremes_of(s->bounds, constant);
    if (extremes.is_known)
        consider(s, at, (mil_mask_source){reader, operand}, extremes.lowest_peak);
}

static void search_argument(search *s, path at, const mil_op *reader, mil_parameter_name name);

// A constant that is only a part of the mask makes no whole row.
static void search_parts(search *s, path at, const mil_op *op, mil_parameter_name name) {
    bool is_along_last_axis = s->is_along_last_axis;
    s->is_along_last_axis = false;
    search_argument(s, at, op, name);
    s->is_along_last_axis = is_along_last_axis;
}

static double magnitude_of(const mil_operand *factor) {
    double number;
    return mil_source_scalar(factor, &number) ? fabs(number) : (double)NAN;
}

static void search_op(search *s, path at, const mil_op *op) {
    const mil_operand *cond = mil_op_operand(op, MIL_ARG_cond), *constant, *other;
    switch (mil_op_kind_of(op)) {
    case MIL_OP_select:
        consider_placed(s, at, op, cond, mil_op_operand(op, MIL_ARG_a));
        consider_placed(s, at, op, cond, mil_op_operand(op, MIL_ARG_b));
        search_parts(s, at, op, MIL_ARG_a);
        search_parts(s, at, op, MIL_ARG_b);
        break;
    case MIL_OP_mul:
        other = mil_beside_constant(op, &constant);
        consider_placed(s, at, op, other, constant);
        at.gain *= magnitude_of(constant);
        if (other)
            search_argument(s, at, op,
                            other == mil_op_operand(op, MIL_ARG_x) ? MIL_ARG_x : MIL_ARG_y);
        break;
    case MIL_OP_add:
    case MIL_OP_sub:
    case MIL_OP_minimum:
        at.is_added |= mil_op_kind_of(op) != MIL_OP_minimum;
        search_argument(s, at, op, MIL_ARG_x);
        search_argument(s, at, op, MIL_ARG_y);
        break;
    case MIL_OP_real_div:
        at.gain /= magnitude_of(mil_op_operand(op, MIL_ARG_y));
        search_argument(s, at, op, MIL_ARG_x);
        break;
    case MIL_OP_gather:
    case MIL_OP_slice_by_index:
    case MIL_OP_slice_by_size: search_argument(s, at, op, MIL_ARG_x); break;
    case MIL_OP_concat:
    case MIL_OP_stack: search_parts(s, at, op, MIL_ARG_values); break;
    case MIL_OP_slice_update: search_parts(s, at, op, MIL_ARG_update); break;
    case MIL_OP_scatter:
    case MIL_OP_scatter_nd: search_parts(s, at, op, MIL_ARG_updates); break;
    default: break;
    }
}

static void search_argument(search *s, path at, const mil_op *reader, mil_parameter_name name) {
    const mil_argument *argument = ++at.depth <= DEEPEST ? mil_op_argument(reader, name) : NULL;
    for (uint32_t i = 0; argument && i < argument->operand_count && s->visits++ < MOST_VISITS;
         i++) {
        consider_rows(s, at, reader, &argument->operands[i]);
        search_op(s, at, mil_source_op(&argument->operands[i]));
    }
}

bool mil_match_infinite_mask(mil_bounds *bounds, const mil_op *op, mil_infinite_mask *mask) {
    bool is_softmax = mil_op_kind_of(op) == MIL_OP_softmax;
    mil_parameter_name name = is_softmax ? MIL_ARG_x : MIL_ARG_attn_mask;
    const mil_type *type = mil_tensor_argument(op, name);
    if (!type || !type->rank)
        return false;
    int64_t axis = -1;
    mil_value_int(mil_op_constant(op, MIL_ARG_axis), &axis);
    search s = {bounds, mil_is_fp16(type), axis == -1 || axis == type->rank - 1, mask};
    mask->count = 0;
    search_argument(&s, (path){.gain = 1}, op, name);
    return mask->count;
}
