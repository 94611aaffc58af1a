#include "rewrite/limits/region.h"

#include "base/hash.h"
#include "check/target/flow.h"
#include "graph/analysis.h"
#include "rewrite/limits/sizes.h"
#include "rewrite/limits/window.h"
#include "rewrite/splice.h"
#include "rewrite/variable_map.h"

typedef struct {
    mil_rewriter *r;
    mil_region *region;
    int64_t longest; // that an axis may be
    MIL_VECTOR(mil_region_op *) ops;
    bool has_conflict;
} search;

mil_long_value *mil_long_value_of(const mil_region *region, const mil_variable *variable) {
    uint32_t hash = mil_hash_pointer(variable);
    mil_long_value *value;
    for (size_t at = hash; (value = mil_table_next(&region->by_variable, hash, &at));)
        if (value->variable == variable)
            return value;
    return NULL;
}

// The values of the regions that have been found in a graph, but for their starts.
typedef struct {
    mil_arena *arena;
    mil_table variables;
} covered_values;

static void *no_covered_values(mil_arena *arena, void *context) {
    (void)context;
    return mil_arena_copy(arena, &(covered_values){arena}, 1, sizeof(covered_values));
}

static bool *coverage_of(covered_values *covered, const mil_variable *variable) {
    return mil_entry_for(covered->arena, &covered->variables, variable, sizeof(bool));
}

static void cover(covered_values *covered, const mil_region *region) {
    for (size_t i = 1; i < region->values.count; i++)
        *coverage_of(covered, region->values.items[i]->variable) = true;
}

static mil_region_op *known_op(const mil_region *region, const mil_op *op) {
    uint32_t hash = mil_hash_pointer(op);
    mil_region_op *known;
    for (size_t at = hash; (known = mil_table_next(&region->by_op, hash, &at));)
        if (known->flow.op == op)
            return known;
    return NULL;
}

static mil_long_value *reach_value(search *s, const mil_variable *variable, uint32_t axis) {
    if (variable->type->dims[axis] <= s->longest)
        return NULL;
    mil_long_value *value = mil_long_value_of(s->region, variable);
    if (!value) {
        value = mil_arena_copy(s->r->arena, &(mil_long_value){variable, axis}, 1, sizeof *value);
        mil_table_add(s->r->arena, &s->region->by_variable, mil_hash_pointer(variable), value);
        MIL_PUSH(s->r->arena, s->region->values, value);
    }
    s->has_conflict |= value->axis != axis;
    return value;
}

static void add_op(search *s, const mil_axis_flow *flow) {
    mil_arena *arena = s->r->arena;
    mil_region_op *op = mil_arena_copy(arena, &(mil_region_op){*flow}, 1, sizeof *op);
    mil_table_add(arena, &s->region->by_op, mil_hash_pointer(flow->op), op);
    MIL_PUSH(arena, s->ops, op);
    for (size_t i = 0; i < flow->operands.count; i++) {
        const mil_flow_operand *it = &flow->operands.items[i];
        mil_long_value *value = mil_operand_is_constant(it->operand)
                                    ? NULL
                                    : reach_value(s, it->operand->variable, it->axis);
        if (value)
            MIL_PUSH(arena, value->readers, op);
    }
    if (!mil_ends_axis(flow) && (op->result = reach_value(s, flow->op->results, flow->result_axis)))
        op->result->producer = op;
}

// A classifier needs its scores whole, and pieces in fp32 cannot be joined.
static bool widens_scores(const search *s, const mil_op *op) {
    const char *scores = s->r->site.scores;
    return scores && mil_op_kind_of(op) == MIL_OP_cast && op->result_count &&
           strcmp(op->results->name->text, scores) == 0;
}

// Returns whether the op is in the region.
static bool reach_op(search *s, const mil_op *op, const mil_long_value *value) {
    mil_axis_flow flow;
    if (known_op(s->region, op))
        return true;
    if (widens_scores(s, op) ||
        !mil_find_axis_flow(s->r, op, value->variable, value->axis, &flow)) {
        s->region->leaves_long_work |= !mil_op_is_layout(op);
        return false;
    }
    add_op(s, &flow);
    return true;
}

// An op that was reached along another axis has not noted that it reads the value, or makes it.
static void explore(search *s, mil_long_value *value) {
    const mil_op *producer = value->variable->op;
    if (producer && reach_op(s, producer, value))
        s->has_conflict |= !value->producer;
    size_t readers = 0;
    for (const mil_operand_use *use = mil_graph_uses(s->r->site.graph, value->variable); use;
         use = use->next) {
        if (!use->user)
            value->is_returned = true;
        else if (reach_op(s, use->user, value))
            readers++;
        else
            value->is_read_whole = true;
    }
    s->has_conflict |= readers != value->readers.count;
}

// A product may sum fewer terms than an axis may have, and a sum of so many numbers up to 1 fits
// fp16.
static int64_t longest_piece(const search *s) {
    for (size_t i = 0; i < s->ops.count; i++) {
        mil_flow_kind kind = s->ops.items[i]->flow.kind;
        if (kind == MIL_FLOW_CONTRACTS || kind == MIL_FLOW_NORMALISES)
            return mil_smaller(s->longest,
                               mil_safe_size(&s->r->site.target, MIL_LIMIT_matmul_depth));
    }
    return s->longest;
}

// The longest piece of the result for which the operands are short enough too.
static int64_t longest_result(const mil_axis_flow *flow, int64_t most) {
    int64_t room = most - mil_window_span(&flow->window);
    if (flow->kind == MIL_FLOW_SLIDES)
        return room < 0 ? 0 : room / flow->window.stride + 1;
    return flow->kind == MIL_FLOW_SPREADS ? room + 1 : most;
}

static bool divide(const search *s) {
    int64_t most = longest_piece(s);
    for (size_t i = 0; i < s->ops.count; i++) {
        mil_region_op *op = s->ops.items[i];
        int64_t length = longest_result(&op->flow, most);
        if (length < 1)
            return false;
        op->parts = mil_partition_axis(mil_flow_length(&op->flow), length);
        if (op->parts.count > MIL_MOST_SEGMENTS)
            return false;
    }
    for (size_t i = 0; i < s->region->values.count; i++) {
        mil_long_value *value = s->region->values.items[i];
        const mil_type *type = value->variable->type;
        value->parts = value->producer ? value->producer->parts
                                       : mil_partition_axis(type->dims[value->axis], most);
        if (mil_must_be_whole(value) || value->is_returned)
            value->staging =
                mil_choose_staging(&s->r->site.target, type, value->axis, &value->parts);
        if (value->parts.count > MIL_MOST_SEGMENTS ||
            (mil_must_be_whole(value) && value->staging == MIL_STAGING_NONE))
            return false;
    }
    return true;
}

static void put_in_order(const search *s) {
    mil_region *region = s->region;
    for (size_t i = 0; i < region->values.count; i++) {
        const mil_long_value *value = region->values.items[i];
        for (size_t j = 0; value->producer && j < value->readers.count; j++)
            value->readers.items[j]->waiting++;
    }
    for (size_t i = 0; i < s->ops.count; i++)
        if (!s->ops.items[i]->waiting)
            MIL_PUSH(s->r->arena, region->ops, s->ops.items[i]);
    for (size_t i = 0; i < region->ops.count; i++) {
        const mil_long_value *result = region->ops.items[i]->result;
        for (size_t j = 0; result && j < result->readers.count; j++)
            if (!--result->readers.items[j]->waiting)
                MIL_PUSH(s->r->arena, region->ops, result->readers.items[j]);
    }
}

bool mil_find_region(mil_rewriter *r, const mil_variable *start, uint32_t axis,
                     mil_region *region) {
    *region = (mil_region){0};
    search s = {r, region, mil_longest_axis(&r->site.target)};
    covered_values *covered = mil_graph_analyse(r->site.graph, no_covered_values, NULL);
    mil_long_value *first = *coverage_of(covered, start) ? NULL : reach_value(&s, start, axis);
    if (!first)
        return false;
    explore(&s, first);
    if (!first->producer && region->leaves_long_work)
        return false;
    for (size_t i = 1; i < region->values.count && !s.has_conflict; i++)
        explore(&s, region->values.items[i]);
    cover(covered, region);
    if (s.has_conflict || !s.ops.count || !divide(&s))
        return false;
    put_in_order(&s);
    return true;
}
