// A plan is first sought that holds for all inputs. It may leave some ops as they are, and cast
// their results. Failing that, the whole island moves if it can for small enough inputs.
#include "rewrite/islands/plan.h"

#include "check/measured_ranges.h"
#include "check/target/flow.h"
#include "check/target/traits.h"
#include "ops/query.h"
#include "rewrite/make.h"

typedef struct {
    mil_rewriter *r;
    mil_islands *islands;
    mil_island *island;
    bool is_direct;
    size_t moved, stayed, roots, blends;
    bool is_refused; // the target would take no op that the plan needs
} planner;

static mil_island_value *value_of(const planner *p, const mil_variable *variable) {
    return &p->islands->values[variable->index];
}

bool mil_changes_port(const mil_target *target, const mil_variable *root) {
    return target->is_direct && !root->op && root->type->dtype == MIL_INT32;
}

bool mil_is_assumed(const mil_islands *islands, const mil_island *island,
                    const mil_variable *source) {
    const mil_island_value *value = &islands->values[source->index];
    return island->bound && !source->op && !value->is_split &&
           (mil_dtype_is_integer(source->type->dtype)
                ? mil_narrow_type(source->type).fidelity != MIL_EXACT
                : mil_may_be_image(source->type));
}

// Forward: what fp16 would make of each value

static mil_narrowed narrowed_source(const planner *p, const mil_variable *source) {
    mil_narrowed x = mil_narrow_type(source->type);
    if (!mil_is_assumed(p->islands, p->island, source))
        return x;
    if (!x.is_whole)
        return (mil_narrowed){MIL_APPROXIMATE, -MIL_IMAGE_BOUND, MIL_IMAGE_BOUND};
    double bound = (double)p->island->bound;
    return (mil_narrowed){MIL_EXACT, x.low < 0 ? -bound : 0, bound, .is_whole = true};
}

static mil_narrowed narrowed_operand(const planner *p, const mil_operand *operand) {
    if (!operand->variable)
        return mil_narrow_constant(p->r, operand);
    mil_island_value *value = value_of(p, operand->variable);
    if (mil_operand_constant(operand) && !value->is_known) {
        value->narrowed = mil_narrow_constant(p->r, operand);
        value->is_known = true;
    }
    const mil_type *type = operand->variable->type;
    return value->is_known || mil_is_off_type(type) ? value->narrowed : mil_narrow_type(type);
}

static bool is_second(const mil_argument *argument) {
    mil_parameter_name name = argument->name->parameter;
    return name == MIL_ARG_y || name == MIL_ARG_on_value || name == MIL_ARG_off_value;
}

static mil_narrowed narrowed_result(const planner *p, const mil_member *member) {
    const mil_op *op = member->op;
    mil_narrowed sides[2] = {0};
    bool has_side[2] = {0};
    for (const mil_argument *it = op->arguments; it != mil_end_of_arguments(op); it++) {
        for (uint32_t i = 0; mil_is_data_argument(it) && i < it->operand_count; i++) {
            mil_narrowed x = narrowed_operand(p, &it->operands[i]);
            bool side = is_second(it);
            sides[side] = has_side[side] ? mil_narrow_either(sides[side], x) : x;
            has_side[side] = true;
        }
    }
    return mil_narrow_result(&member->narrowing, sides[0], sides[has_side[1]]);
}

static void narrow_values(planner *p) {
    mil_island *island = p->island;
    for (size_t i = 0; i < island->sources.count; i++) {
        mil_island_value *value = value_of(p, island->sources.items[i]);
        *value = (mil_island_value){narrowed_source(p, island->sources.items[i]),
                                    .is_split = value->is_split};
    }
    for (size_t i = 0; i < island->members.count; i++) {
        mil_member *member = island->members.items[i];
        mil_island_value *value = value_of(p, member->op->results);
        mil_narrowed x = member->access ? mil_narrow_type(member->op->results->type)
                                        : narrowed_result(p, member);
        member->is_unfit = x.fidelity == MIL_UNFIT;
        *value =
            (mil_island_value){member->is_unfit ? mil_narrow_type(member->op->results->type) : x,
                               .is_split = value->is_split};
    }
}

// Backward: which ops stay

static bool is_read_as_it_is(const planner *p, const mil_variable *variable) {
    for (const mil_operand_use *use = mil_graph_uses(p->r->site.graph, variable); use;
         use = use->next)
        if (!mil_is_island_use(p->islands, use) || mil_member_of(p->islands, use->user)->stays)
            return true;
    // The CPU works out its digits.
    return value_of(p, variable)->is_split && !p->is_direct;
}

// To move it would only send its result back to the CPU.
static bool feeds_op_that_stays(const planner *p, const mil_variable *truth) {
    for (const mil_operand_use *use = mil_graph_uses(p->r->site.graph, truth); use; use = use->next)
        if (mil_member_of(p->islands, use->user) && mil_member_of(p->islands, use->user)->stays)
            return true;
    return false;
}

// Token ids may be too large for fp16, and their comparison costs the CPU no more than their cast.
static bool compares_inputs(const mil_op *op) {
    for (mil_reads reads = {op}; mil_next_read(&reads);)
        if (reads.variable->op && !mil_op_is_constant(reads.variable->op))
            return false;
    return true;
}

// Core ML gives the ANE a `gather` with uint16 indices, so they may as well be worked out there.
static bool makes_indices(const planner *p, const mil_member *member) {
    const mil_variable *result = member->op->results;
    const mil_operand_use *use = mil_graph_uses(p->r->site.graph, result);
    if (p->is_direct || !use || mil_op_kind_of(member->op) != MIL_OP_cast ||
        result->type->dtype != MIL_UINT16 || value_of(p, result)->narrowed.fidelity != MIL_EXACT ||
        !mil_is_off_type(mil_op_type(member->op, MIL_ARG_x)))
        return false;
    while (use && use->operand == mil_op_operand(use->user, MIL_ARG_indices) &&
           mil_op_kind_of(use->user) == MIL_OP_gather)
        use = use->next;
    return !use;
}

static bool must_stay(const planner *p, const mil_member *member) {
    const mil_variable *result = member->op->results;
    if (!member->is_exit)
        return is_read_as_it_is(p, result) || (member->is_unfit && value_of(p, result)->is_needed);
    if (member->is_unfit || p->is_direct || result->type->dtype != MIL_BOOL)
        return member->is_unfit;
    return feeds_op_that_stays(p, result) ||
           (p->island->has_foreign_use && compares_inputs(member->op));
}

static void need_operands(planner *p, const mil_member *member) {
    const mil_op *op = member->op;
    if (member->access) {
        if (!mil_access_is_long(member->access))
            value_of(p, member->access->position->variable)->is_needed = true;
        return;
    }
    for (mil_reads reads = {op}; mil_next_read(&reads);)
        if (mil_is_data_argument(&op->arguments[reads.argument]))
            value_of(p, reads.variable)->is_needed = true;
}

static void make_root(planner *p, const mil_variable *variable) {
    mil_island_value *value = value_of(p, variable);
    value->is_root = true;
    p->roots++;
    if (!p->is_direct)
        return;
    // It takes a cast of a small integer, and of an fp32 input.
    if (mil_changes_port(&p->r->site.target, variable))
        p->is_refused |= is_read_as_it_is(p, variable) || p->islands->function->body_count > 1 ||
                         (value->is_split && mil_has_unknown_size(variable));
    else
        p->is_refused |=
            value->is_split || (variable->op && mil_dtype_bits(variable->type->dtype) == 32);
}

// A cast from fp16 or bool has its operand to offer, whether or not it stays.
static bool widens(const mil_member *member) {
    return mil_op_kind_of(member->op) == MIL_OP_cast && !member->is_unfit &&
           !mil_is_off_type(mil_op_type(member->op, MIL_ARG_x));
}

static bool is_wanted(const planner *p, const mil_variable *variable) {
    const mil_island_value *value = value_of(p, variable);
    return mil_is_off_type(variable->type) &&
           (value->is_needed || (value->is_split && p->is_direct));
}

static void place_member(planner *p, mil_member *member) {
    const mil_variable *result = member->op->results;
    member->is_exit = !mil_is_off_type(result->type) || makes_indices(p, member);
    member->stays = must_stay(p, member);
    member->is_exit &= !member->stays;
    ++*(member->stays ? &p->stayed : &p->moved);
    p->blends += member->access != NULL;
    p->is_refused |= p->is_direct && value_of(p, result)->is_split;
    if (member->stays && is_wanted(p, result) && !widens(member))
        make_root(p, result);
    else if (member->is_exit || (!member->stays && is_wanted(p, result)))
        need_operands(p, member);
}

// Whether the target gains by it.
static bool try_plan(planner *p, int64_t bound) {
    mil_island *island = p->island;
    *p = (planner){p->r, p->islands, island, p->is_direct};
    island->bound = bound;
    narrow_values(p);
    for (size_t i = island->members.count; i--;)
        place_member(p, island->members.items[i]);
    bool changes_port = false;
    for (size_t i = 0; i < island->sources.count; i++) {
        const mil_variable *source = island->sources.items[i];
        if (is_wanted(p, source)) {
            make_root(p, source);
            changes_port |= mil_changes_port(&p->r->site.target, source);
        }
    }
    return !p->is_refused && (p->moved > p->roots || p->blends || changes_port);
}

// Assumptions

static bool moves_whole(planner *p, int64_t bound) {
    return try_plan(p, bound) && !p->stayed;
}

// A lone integer is more likely a length in the thousands than a mask, and costs the CPU nothing.
static bool is_plausible(const planner *p, const mil_variable *input) {
    const mil_target *target = &p->r->site.target;
    bool is_image = input->type->dtype == MIL_FP32;
    if (mil_measured_range_of(target, p->islands->function, input))
        return mil_measured_magnitude(target, p->islands->function, input) <=
               (double)(is_image ? MIL_IMAGE_BOUND : p->island->bound);
    return p->is_direct || input->type->rank > 1;
}

// With the widest range that will do.
static bool plan_on_assumption(planner *p) {
    if (p->island->has_foreign_use || !moves_whole(p, 1))
        return false;
    int64_t good = 1, bad = MIL_FP16_COUNTS_TO + 1;
    while (bad - good > 1) {
        int64_t middle = (good + bad) / 2;
        *(moves_whole(p, middle) ? &good : &bad) = middle;
    }
    moves_whole(p, good);
    for (size_t i = 0; i < p->island->sources.count; i++) {
        const mil_variable *source = p->island->sources.items[i];
        if (mil_is_assumed(p->islands, p->island, source) && !is_plausible(p, source))
            return false;
    }
    return true;
}

bool mil_plan_island(mil_rewriter *r, mil_islands *islands, mil_island *island) {
    if (island->planning == MIL_UNPLANNED) {
        planner p = {r, islands, island, r->site.target.is_direct};
        for (size_t i = 0; i < island->members.count; i++) {
            const mil_access *access = island->members.items[i]->access;
            if (access && mil_access_is_long(access))
                value_of(&p, access->position->variable)->is_split = true;
        }
        island->planning = try_plan(&p, 0) || plan_on_assumption(&p) ? MIL_PLANNED : MIL_NO_PLAN;
    }
    return island->planning == MIL_PLANNED;
}
