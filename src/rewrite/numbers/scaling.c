// Each op of a region gets a twin that works on scaled numbers, and itself becomes that twin scaled
// back. So every name keeps its meaning, and those that only the twins needed are left unused.
#include <math.h>

#include "check/target/operands.h"
#include "check/target/provenance.h"
#include "graph/weight.h"
#include "rewrite/make.h"
#include "rewrite/numbers/scaled_region.h"
#include "rewrite/operands.h"
#include "rewrite/rewrites.h"
#include "rewrite/variable_map.h"

typedef struct {
    mil_scaled_region region;
    mil_table twins;
} scaler;

// Empty until it is made.
static mil_operand *twin_of(scaler *s, const mil_variable *variable) {
    return mil_entry_for(s->region.r->arena, &s->twins, variable, sizeof(mil_operand));
}

static bool is_all_zeros(mil_rewriter *r, const mil_operand *constant) {
    int64_t count;
    const double *elements = mil_constant_elements(r, constant, &count);
    for (int64_t i = 0; elements && i < count; i++)
        if (elements[i] != 0)
            return false;
    return elements;
}

// A number that is not 0 stays so, since it may be a floor or an epsilon.
static mil_operand scaled_constant(mil_rewriter *r, const mil_operand *constant, double factor) {
    const mil_type *type = mil_operand_type(constant);
    double number;
    if (is_all_zeros(r, constant))
        return *constant;
    if (!mil_value_float(mil_operand_constant(constant), &number))
        return mil_graph_scaled(r->site.graph, constant, factor);
    number *= factor;
    if (type->dtype == MIL_FP16)
        number = copysign(fmax(fabs(number), 0x1p-24), number);
    return mil_graph_tensor(r->site.graph, type, &number);
}

static mil_operand scaled_operand(scaler *s, const mil_operand *operand) {
    mil_rewriter *r = s->region.r;
    if (mil_operand_constant(operand))
        return scaled_constant(r, operand, s->region.factor);
    mil_operand *known = twin_of(s, operand->variable);
    if (!known->variable)
        *known = mil_make_with_number(r, MIL_OP_mul, *operand, s->region.factor);
    return *known;
}

static mil_operand make_twin(scaler *s, const mil_op *op) {
    mil_rewriter *r = s->region.r;
    double factor = s->region.factor;
    MIL_VECTOR(mil_substitution) changes = {0};
    r->at = mil_insert_before(r->site.graph, op);
    for (const mil_argument *it = op->arguments; it != mil_end_of_arguments(op); it++) {
        const mil_operand *operands = it->operands;
        if (it->name->parameter == MIL_ARG_epsilon)
            MIL_PUSH(r->arena, changes,
                     (mil_substitution){operands, scaled_constant(r, operands, factor * factor)});
        for (uint32_t i = 0; i < it->operand_count && mil_scales_argument(&s->region, op, it); i++)
            MIL_PUSH(r->arena, changes,
                     (mil_substitution){&operands[i], scaled_operand(s, &operands[i])});
    }
    return mil_make_copy(r, op, changes.items, changes.count);
}

// A `mul` by a number can undo the scaling at no cost.
static mil_operand scaled_back(mil_rewriter *r, mil_operand twin, double factor) {
    double gain;
    const mil_op *op = twin.variable->op;
    const mil_op *source = mil_op_kind_of(op) == MIL_OP_mul ? mil_scaled_op(op, &gain) : NULL;
    if (source && source->result_count == 1 && fabs(gain / factor) <= MIL_FP16_LARGEST &&
        mil_type_equal(source->results->type, twin.variable->type))
        return mil_make_with_number(r, MIL_OP_mul, (mil_operand){.variable = source->results},
                                    gain / factor);
    return mil_make_with_number(r, MIL_OP_mul, twin, 1 / factor);
}

static void scale_region(scaler *s) {
    mil_rewriter *r = s->region.r;
    const mil_op **first = s->region.ops.items, **end = first + s->region.ops.count;
    for (const mil_op **op = first; op < end; op++)
        if (!mil_undoes_scaling(*op))
            *twin_of(s, (*op)->results) = make_twin(s, *op);
    // From the last, so that the operands of each are still those that have twins.
    for (const mil_op **op = end; op-- > first;) {
        r->at = mil_insert_before(r->site.graph, *op);
        mil_operand twin = *twin_of(s, (*op)->results);
        mil_replace_op(r->site.graph, *op,
                       mil_undoes_scaling(*op) ? make_twin(s, *op)
                                               : scaled_back(r, twin, s->region.factor));
    }
}

// Once scaled, a small epsilon is off by up to a step between subnormals, which is 1/64 of this.
#define LEAST_VARIANCE 0x1p-18

static bool blurs_epsilon(const mil_scaled_region *region) {
    for (size_t i = 0; i < region->ops.count; i++) {
        const mil_operand *epsilon = mil_op_operand(region->ops.items[i], MIL_ARG_epsilon);
        double number;
        if (mil_source_scalar(epsilon, &number) && number != 0 &&
            number * region->factor * region->factor < LEAST_VARIANCE)
            return true;
    }
    return false;
}

static const char *assumption_of(const mil_scaled_region *region) {
    mil_buffer text = {.arena = region->r->arena};
    mil_putf(&text,
             "no input takes them much past the measured %.0f, and numbers under %.2g among them "
             "do not matter",
             region->peak, MIL_FP16_LEAST_NORMAL / region->factor);
    if (blurs_epsilon(region))
        mil_putf(&text, ", nor rows of a norm that vary by less than %.2g",
                 sqrt(LEAST_VARIANCE) / region->factor);
    return mil_buffer_string(&text);
}

void mil_rewrite_large_result(mil_rewriter *r) {
    scaler s = {0};
    if (!mil_has_graph(r) || !mil_find_scaled_region(r, &s.region))
        return;
    const char *summary = mil_arena_printf(
        r->arena, "scales it by 1/%.0f, as far as the numbers are large", 1 / s.region.factor);
    if (mil_offer(r, summary, assumption_of(&s.region)))
        scale_region(&s);
}
