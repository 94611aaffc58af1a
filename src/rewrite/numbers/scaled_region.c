#include "rewrite/numbers/scaled_region.h"

#include <math.h>
#include <stdlib.h>

#include "check/measured_ranges.h"
#include "check/target/flow.h"
#include "check/target/hazard_patterns.h"
#include "check/target/operands.h"
#include "check/target/provenance.h"
#include "graph/analysis.h"
#include "rewrite/variable_map.h"

// Below this, little of fp16's range would be left for the ordinary numbers.
#define LEAST_FACTOR 0x1p-12

// What all the searches of a function share.
typedef struct {
    const mil_function *function;
    bool *is_outermost; // by op index
} survey;

typedef struct {
    mil_scaled_region *region;
    const bool *is_outermost;
    mil_table admitted; // a bool for each op's result
} search;

static void *survey_function(mil_arena *arena, void *graph) {
    const mil_function *function = mil_graph_function(graph);
    const mil_block *block = mil_function_block(function);
    survey found = {function, MIL_NEW(arena, bool, function->op_count)};
    for (uint32_t i = 0; i < block->op_count; i++)
        found.is_outermost[block->ops[i]->index] = true;
    return mil_arena_copy(arena, &found, 1, sizeof found);
}

static double magnitude_of(const mil_scaled_region *region, const mil_variable *variable) {
    return mil_measured_magnitude(&region->r->site.target, region->function, variable);
}

// The share of its limit that the op's result takes up.
static double load_of(const mil_scaled_region *region, const mil_op *op) {
    double magnitude = magnitude_of(region, op->results);
    return magnitude / mil_limit_of_result(&region->r->site.target, op, magnitude * MIL_HEADROOM);
}

bool mil_undoes_scaling(const mil_op *op) {
    mil_op_kind kind = mil_op_kind_of(op);
    return kind == MIL_OP_layer_norm || kind == MIL_OP_instance_norm || kind == MIL_OP_l2_norm;
}

// Of the two, the larger loses least by it. A constant is left alone, to spare a copy.
static mil_parameter_name scaled_factor(const mil_scaled_region *region, const mil_op *product) {
    const mil_operand *x = mil_op_operand(product, MIL_ARG_x);
    const mil_operand *y = mil_op_operand(product, MIL_ARG_y);
    if (mil_operand_is_constant(x) != mil_operand_is_constant(y))
        return mil_operand_is_constant(x) ? MIL_ARG_y : MIL_ARG_x;
    return magnitude_of(region, y->variable) > magnitude_of(region, x->variable) ? MIL_ARG_y
                                                                                 : MIL_ARG_x;
}

bool mil_scales_argument(const mil_scaled_region *region, const mil_op *op,
                         const mil_argument *argument) {
    mil_parameter_name name = argument->name->parameter;
    switch (mil_op_kind_of(op)) {
    case MIL_OP_add:
    case MIL_OP_sub:
    case MIL_OP_maximum:
    case MIL_OP_minimum:
    case MIL_OP_stack:
    case MIL_OP_concat: return name != MIL_ARG_axis && name != MIL_ARG_interleave;
    case MIL_OP_select: return name != MIL_ARG_cond;
    case MIL_OP_mul:
    case MIL_OP_matmul: return name == scaled_factor(region, op) && mil_exponent_of(op) != 2;
    case MIL_OP_linear:
    case MIL_OP_conv:
    case MIL_OP_conv_transpose: return name == MIL_ARG_x || name == MIL_ARG_bias;
    case MIL_OP_real_div:
    case MIL_OP_abs:
    case MIL_OP_relu:
    case MIL_OP_leaky_relu:
    case MIL_OP_reduce_max:
    case MIL_OP_reduce_min:
    case MIL_OP_reduce_mean:
    case MIL_OP_reduce_sum:
    case MIL_OP_reduce_l2_norm:
    case MIL_OP_avg_pool:
    case MIL_OP_max_pool:
    case MIL_OP_slice_by_index:
    case MIL_OP_slice_by_size:
    case MIL_OP_tile: return name == MIL_ARG_x;
    default: return name == MIL_ARG_x && (mil_op_is_layout(op) || mil_undoes_scaling(op));
    }
}

// A parameter that must be a constant is scaled in advance, which takes its elements.
static bool has_scalable_constants(const mil_op *op) {
    static const mil_parameter_name names[] = {MIL_ARG_bias, MIL_ARG_epsilon};
    for (size_t i = 0; i < MIL_COUNT(names); i++) {
        const mil_operand *operand = mil_op_operand(op, names[i]);
        if (operand && !mil_operand_constant(operand))
            return false;
    }
    return !mil_undoes_scaling(op) || mil_op_operand(op, MIL_ARG_epsilon);
}

// Whether the op can be in the region, and would then read the operand scaled. NULL stands for any.
static bool can_scale(const search *s, const mil_op *op, const mil_operand *operand) {
    if (!op || !s->is_outermost[op->index] || op->result_count != 1 || op->extras ||
        !mil_gives_fp16(op) || !has_scalable_constants(op) || !mil_bind_op(s->region->r, op))
        return false;
    for (const mil_argument *it = op->arguments; it != mil_end_of_arguments(op); it++)
        for (uint32_t i = 0; i < it->operand_count; i++)
            if ((!operand || operand == &it->operands[i]) && mil_scales_argument(s->region, op, it))
                return true;
    return false;
}

static void admit(search *s, const mil_op *op) {
    mil_arena *arena = s->region->r->arena;
    bool *is_admitted = mil_entry_for(arena, &s->admitted, op->results, sizeof *is_admitted);
    if (!*is_admitted)
        MIL_PUSH(arena, s->region->ops, op);
    *is_admitted = true;
}

// The ops that give it large operands would soon overflow themselves.
static void admit_producers(search *s, const mil_op *op) {
    for (const mil_argument *it = op->arguments; it != mil_end_of_arguments(op); it++) {
        for (uint32_t i = 0; i < it->operand_count && mil_scales_argument(s->region, op, it); i++) {
            const mil_op *producer = mil_operand_producer(&it->operands[i]);
            if (can_scale(s, producer, NULL) && !mil_undoes_scaling(producer) &&
                load_of(s->region, producer) * MIL_HEADROOM > 1)
                admit(s, producer);
        }
    }
}

// A result is scaled back as soon as that leaves headroom, and else if it fits at all.
static bool admit_users(search *s, const mil_op *op) {
    double magnitude = magnitude_of(s->region, op->results);
    if (magnitude * MIL_HEADROOM <= MIL_FP16_LARGEST)
        return true;
    for (const mil_operand_use *use = mil_graph_uses(s->region->r->site.graph, op->results); use;
         use = use->next) {
        if (can_scale(s, use->user, use->operand))
            admit(s, use->user);
        else if (magnitude > MIL_FP16_LARGEST)
            return false;
    }
    return true;
}

static bool explore(search *s) {
    mil_scaled_region *region = s->region;
    const mil_rewrite_site *site = &region->r->site;
    double load = 0;
    for (size_t i = 0; i < region->ops.count; i++) {
        const mil_op *op = region->ops.items[i];
        if (op->index < site->op->index && mil_op_kind_of(op) != MIL_OP_slice_by_index &&
            mil_op_kind_of(op) != MIL_OP_slice_by_size &&
            mil_match_measured_overflow(&site->target, region->function, op) != 0)
            return false;
        admit_producers(s, op);
        if (mil_undoes_scaling(op))
            continue;
        if (!admit_users(s, op))
            return false;
        load = fmax(load, load_of(region, op));
        region->peak = fmax(region->peak, magnitude_of(region, op->results));
    }
    region->factor = exp2(-ceil(log2(load * MIL_HEADROOM)));
    return region->factor >= LEAST_FACTOR && region->factor < 1;
}

static int compare_ops(const void *left, const void *right) {
    const mil_op *a = *(const mil_op *const *)left, *b = *(const mil_op *const *)right;
    return (a->index > b->index) - (a->index < b->index);
}

bool mil_find_scaled_region(mil_rewriter *r, mil_scaled_region *region) {
    const survey *known = mil_graph_analyse(r->site.graph, survey_function, r->site.graph);
    *region = (mil_scaled_region){r, known->function};
    search s = {region, known->is_outermost};
    if (!can_scale(&s, r->site.op, NULL))
        return false;
    admit(&s, r->site.op);
    if (!explore(&s))
        return false;
    qsort(region->ops.items, region->ops.count, sizeof(const mil_op *), compare_ops);
    return true;
}
