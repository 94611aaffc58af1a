#include "plan/eligibility.h"

#include "check/target/flow.h"
#include "check/target/rules.h"
#include "graph/graph.h"
#include "plan/unproven.h"

typedef struct {
    const mil_target_rule *rule;
    mil_op_kind kind;
} cause_key;

typedef struct {
    mil_arena *arena, *scratch;
    const mil_obstacles *obstacles;
    const mil_function *written;
    mil_chip_set chips;
    const mil_standing **makers;       // of each variable's op, by index; NULL for an input
    const mil_obstacle **shape_faults; // likewise, the first of each
    MIL_VECTOR(cause_key) causes;
    mil_standing unknown_sizes, folded_sizes; // of an op that has the first, or computes the second
    const mil_standing *kinds[MIL_OP_COUNT];  // see standing_of_kind
    mil_judgement found;
} judge;

static const mil_standing ELIGIBLE = {0};

static bool is_const(const mil_op *op) {
    return op->name->op == MIL_OP_const;
}

static const mil_reason *reason_of(judge *j, const mil_obstacle *obstacle) {
    uint32_t cause = 0;
    while (cause < j->causes.count && (j->causes.items[cause].rule != obstacle->rule ||
                                       j->causes.items[cause].kind != obstacle->kind))
        cause++;
    if (cause == j->causes.count)
        MIL_PUSH(j->scratch, j->causes, (cause_key){obstacle->rule, obstacle->kind});
    mil_reason reason = {
        &obstacle->rule->rule, mil_arena_strdup(j->arena, obstacle->fact),
        mil_arena_strdup(j->arena, mil_obstacle_fix(obstacle, j->obstacles->target)), cause};
    return mil_arena_copy(j->arena, &reason, 1, sizeof reason);
}

// The first reason given for a chip stands, except that a refusal overrides a doubt. Returns the
// chips for which these reasons are taken.
static mil_chip_set claim(mil_standing *at, mil_chip_set refused, mil_chip_set doubted,
                          bool follows) {
    refused &= ~at->refused;
    doubted &= ~(at->refused | at->doubted | refused);
    mil_chip_set taken = refused | doubted;
    at->refused |= refused;
    at->doubted = (at->doubted | doubted) & ~refused;
    at->followed = follows ? at->followed | taken : at->followed & ~taken;
    return taken;
}

static void blame(judge *j, mil_standing *at, mil_chip_set chips, const mil_obstacle *obstacle) {
    const mil_reason *reason = chips ? reason_of(j, obstacle) : NULL;
    for (; chips; chips &= chips - 1)
        at->reasons[mil_first_chip(chips)] = reason;
}

static void apply_obstacle(judge *j, mil_standing *at, const mil_obstacle *obstacle,
                           mil_chip_set chips, bool follows) {
    const mil_record *record = &obstacle->record;
    chips &= j->chips;
    blame(j, at, claim(at, record->refuses & chips, mil_record_unknown(record) & chips, follows),
          obstacle);
}

static void inherit(mil_standing *at, const mil_standing *from, mil_chip_set chips, bool follows) {
    mil_chip_set taken = claim(at, from->refused & chips, from->doubted & chips, follows);
    for (; taken; taken &= taken - 1)
        at->reasons[mil_first_chip(taken)] = from->reasons[mil_first_chip(taken)];
}

static const mil_standing *maker_of(const judge *j, const mil_variable *variable) {
    return variable && j->makers[variable->index] ? j->makers[variable->index] : &ELIGIBLE;
}

// An operand if there is one, else a result, else NULL.
static const mil_variable *find_unknown_size(const mil_op *op) {
    for (mil_reads reads = {op}; mil_next_read(&reads);)
        if (mil_has_unknown_size(reads.variable))
            return reads.variable;
    for (uint32_t i = 0; i < op->result_count; i++)
        if (mil_has_unknown_size(&op->results[i]))
            return &op->results[i];
    return NULL;
}

// A `?` comes from the inputs or, where their sizes are fixed, from an op such as `non_zero`.
static void apply_unknown_size(judge *j, mil_standing *at, const mil_op *op,
                               const mil_variable *unknown) {
    inherit(at, &j->unknown_sizes, MIL_EVERY_CHIP, false);
    if (unknown->op != op && !j->written->flexible)
        inherit(at, maker_of(j, unknown), maker_of(j, unknown)->refused, true);
}

// Of the op that makes the operand on which an obstacle depends.
static const mil_standing *origin_of(const judge *j, const mil_obstacle *obstacle) {
    return maker_of(j, obstacle->aspect == MIL_ASPECT_OPERATION ? obstacle->because_of : NULL);
}

static void apply_obstacles(judge *j, mil_standing *at, const mil_op *op, mil_obstacle_slice own) {
    for (size_t i = 0; i < own.count; i++) {
        const mil_obstacle *obstacle = &own.items[i];
        bool is_repeat = obstacle->aspect == MIL_ASPECT_SHAPE && obstacle->because_of;
        apply_obstacle(j, at, obstacle, ~origin_of(j, obstacle)->refused, is_repeat);
    }
    for (mil_reads reads = {op}; mil_next_read(&reads);)
        if (j->shape_faults[reads.variable->index])
            apply_obstacle(j, at, j->shape_faults[reads.variable->index], MIL_EVERY_CHIP, true);
}

// An op with no record gets no finding, but is in doubt.
static const mil_standing *standing_of_kind(judge *j, mil_op_kind kind) {
    if (j->kinds[kind])
        return j->kinds[kind];
    mil_standing *at = MIL_NEW(j->scratch, mil_standing, 1);
    mil_obstacle obstacle = {.rule = &mil_rule_op,
                             .fact = "there is no record of whether the ANE takes this op",
                             .fix = "see what Xcode's performance report says on such a device"};
    mil_chip_set unrecorded = mil_doubts_about(&j->obstacles->target, kind).unrecorded;
    blame(j, at, claim(at, 0, unrecorded, false), &obstacle);
    return j->kinds[kind] = at;
}

// An op's own faults come first: mending an earlier op would not move it.
static mil_standing standing_of(judge *j, const mil_op *op, const mil_op *written) {
    if (is_const(op))
        return j->folded_sizes;
    mil_standing at = {0};
    const mil_variable *unknown = find_unknown_size(written);
    mil_obstacle_slice own = mil_obstacles_of_op(j->obstacles, op);
    if (unknown && mil_op_kind_of(op) == MIL_OP_shape) // it exists only because of the `?`
        apply_unknown_size(j, &at, written, unknown);
    apply_obstacles(j, &at, op, own);
    if (unknown)
        apply_unknown_size(j, &at, written, unknown);
    for (size_t i = 0; i < own.count; i++)
        inherit(&at, origin_of(j, &own.items[i]), origin_of(j, &own.items[i])->refused, true);
    for (mil_reads reads = {op}; mil_next_read(&reads);) {
        const mil_standing *weight = maker_of(j, reads.variable);
        if (weight != &ELIGIBLE && mil_op_is_constant(reads.variable->op))
            inherit(&at, weight, MIL_EVERY_CHIP, true);
    }
    inherit(&at, standing_of_kind(j, op->name->op), MIL_EVERY_CHIP, false);
    return at;
}

static const mil_op *as_written(const judge *j, const mil_op *op) {
    return j->obstacles->function == j->written ? op : mil_op_origin(op);
}

static void judge_op(judge *j, uint32_t position) {
    const mil_function *function = j->obstacles->function;
    const mil_block *block = mil_function_block(function);
    const mil_op *op = block->ops[position], *written = as_written(j, op);
    // An op that is folded leaves a `const` for each of its results.
    bool is_repeat = j->found.ops.count && MIL_LAST(j->found.ops).written == written;
    if (is_const(written) || is_repeat)
        return;
    bool is_folded = is_const(op);
    bool runs = !is_folded && mil_op_is_live(j->obstacles->uses, op);
    j->found.has_unknown_sizes |= runs && find_unknown_size(op);
    mil_standing at = standing_of(j, op, written);
    const mil_standing *kept =
        at.refused | at.doubted ? mil_arena_copy(j->arena, &at, 1, sizeof at) : &ELIGIBLE;
    for (uint32_t i = mil_first_nested_index(block, position); i <= op->index; i++) {
        const mil_op *part = function->ops[i];
        if (!is_const(as_written(j, part)))
            MIL_PUSH(j->scratch, j->found.ops,
                     (mil_judged_op){part, as_written(j, part), kept, runs, part != op});
        for (uint32_t r = 0; !is_folded && r < part->result_count; r++)
            j->makers[part->results[r].index] = kept;
    }
}

static const mil_obstacle **index_shape_faults(mil_arena *arena, const mil_obstacles *found) {
    const mil_obstacle **faults =
        MIL_NEW(arena, const mil_obstacle *, found->function->variable_count);
    for (size_t i = found->all.count; i--;)
        if (found->all.items[i].aspect == MIL_ASPECT_SHAPE)
            faults[found->all.items[i].tensor->index] = &found->all.items[i];
    return faults;
}

// Core ML is only inferred to fold arithmetic on sizes, so that is at best in doubt.
static void apply_declared(judge *j, const mil_obstacles *declared) {
    for (size_t i = 0; i < declared->all.count; i++) {
        const mil_obstacle *obstacle = &declared->all.items[i];
        apply_obstacle(j, &j->unknown_sizes, obstacle, MIL_EVERY_CHIP, false);
        mil_chip_set refused = obstacle->record.refuses & j->chips;
        blame(j, &j->folded_sizes, claim(&j->folded_sizes, refused, j->chips, false), obstacle);
    }
}

mil_judgement mil_judge_ops(mil_arena *arena, mil_arena *scratch, const mil_obstacles *declared,
                            const mil_obstacles *found) {
    const mil_function *function = found->function;
    judge j = {
        .arena = arena,
        .scratch = scratch,
        .obstacles = found,
        .written = declared->function,
        .chips = mil_target_chips(&found->target),
        .makers = MIL_NEW(scratch, const mil_standing *, function->variable_count),
        .shape_faults = index_shape_faults(scratch, found),
    };
    apply_declared(&j, declared);
    for (uint32_t position = 0; position < mil_function_block(function)->op_count; position++)
        judge_op(&j, position);
    j.found.cause_count = (uint32_t)j.causes.count;
    return j.found;
}
