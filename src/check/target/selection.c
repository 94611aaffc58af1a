#include "check/target/selection.h"

#include "base/hash.h"
#include "base/table.h"
#include "check/target/wording.h"

typedef struct {
    const mil_target_rule *rule;
    mil_op_kind kind;
    size_t finding; // its index in the selection
} first_finding;

#define NO_FINDING SIZE_MAX

// A tensor's fault for which a finding stands, here or at an earlier op.
typedef struct {
    const mil_obstacle *obstacle;
    mil_chip_set refuses; // the chips that those findings name
    size_t finding;       // the index of the last of them, or NO_FINDING
} shape_fault;

typedef struct {
    mil_selection *selection;
    mil_target target;
    bool *is_op_reported;   // by op index: the worst of what it does has a finding
    mil_table shape_faults; // by tensor
    MIL_VECTOR(first_finding) firsts;
} selector;

static uint32_t hash_of(const mil_variable *tensor) {
    return (uint32_t)mil_hash_word(0, tensor->index);
}

// NULL unless a finding stands for the same fault in an operand.
static const shape_fault *fault_of_operand(const selector *s, const mil_obstacle *obstacle) {
    if (obstacle->aspect != MIL_ASPECT_SHAPE || !obstacle->because_of)
        return NULL;
    uint32_t hash = hash_of(obstacle->because_of);
    const shape_fault *known;
    for (size_t at = hash; (known = mil_table_next(&s->shape_faults, hash, &at));)
        if (known->obstacle->tensor->index == obstacle->because_of->index &&
            known->obstacle->rule == obstacle->rule)
            return known;
    return NULL;
}

// One wide input must not flag the whole graph; but a doubt does not stand for a refusal.
static bool repeats_operand(const selector *s, const mil_obstacle *obstacle) {
    const shape_fault *known = fault_of_operand(s, obstacle);
    return known && !(obstacle->record.refuses & ~known->refuses);
}

// The finding that only doubts, in an operand, the very size that this obstacle refuses; or NULL.
static mil_selected *doubt_settled_by(const selector *s, const mil_obstacle *obstacle) {
    const shape_fault *known = fault_of_operand(s, obstacle);
    if (!known || known->finding == NO_FINDING)
        return NULL;
    mil_selected *finding = &s->selection->findings.items[known->finding];
    const mil_obstacle *doubt = finding->obstacle;
    bool is_same_size = doubt->magnitude.amount == obstacle->magnitude.amount;
    return is_same_size && !doubt->record.refuses ? finding : NULL;
}

// `finding` is the obstacle's own, or NO_FINDING if that of an operand serves.
static void remember_shape_fault(selector *s, const mil_obstacle *obstacle, size_t finding) {
    mil_arena *arena = s->selection->arena;
    const shape_fault *earlier = fault_of_operand(s, obstacle);
    shape_fault *fault = MIL_NEW(arena, shape_fault, 1);
    *fault = (shape_fault){obstacle, obstacle->record.refuses | (earlier ? earlier->refuses : 0),
                           finding == NO_FINDING && earlier ? earlier->finding : finding};
    mil_table_add(arena, &s->shape_faults, hash_of(obstacle->tensor), fault);
}

static mil_reporting reporting_of(const selector *s, const mil_target_rule *rule) {
    bool is_counted = rule->reporting == MIL_REPORT_COUNTED ||
                      (rule->reporting == MIL_REPORT_FIRST_ON_COREML && !s->target.is_direct);
    if (is_counted && !s->selection->counts_none)
        return MIL_REPORT_COUNTED;
    return is_counted || rule->reporting == MIL_REPORT_FIRST_ON_COREML ? MIL_REPORT_EACH
                                                                       : rule->reporting;
}

static mil_selected *first_finding_of(const selector *s, const mil_obstacle *obstacle) {
    for (size_t i = 0; i < s->firsts.count; i++)
        if (s->firsts.items[i].rule == obstacle->rule && s->firsts.items[i].kind == obstacle->kind)
            return &s->selection->findings.items[s->firsts.items[i].finding];
    return NULL;
}

// False if it is silenced. Otherwise it has a finding, or an earlier one stands for it.
static bool offer(selector *s, const mil_obstacle *obstacle) {
    mil_selection *selection = s->selection;
    if (obstacle->is_routine || repeats_operand(s, obstacle))
        return true;
    mil_diagnostic candidate = mil_bare_finding(obstacle, s->target);
    if (selection->silences(selection->context, &candidate))
        return false;
    mil_reporting reporting = reporting_of(s, obstacle->rule);
    mil_selected *first = first_finding_of(s, obstacle);
    if (first) {
        first->more_ops += reporting == MIL_REPORT_COUNTED;
        if (reporting == MIL_REPORT_LARGEST &&
            obstacle->magnitude.amount > first->obstacle->magnitude.amount)
            first->obstacle = obstacle;
        return true;
    }
    if (reporting != MIL_REPORT_EACH && reporting != MIL_REPORT_UNLESS_REFUSED)
        MIL_PUSH(selection->arena, s->firsts,
                 (first_finding){obstacle->rule, obstacle->kind, selection->findings.count});
    mil_selected *doubt = doubt_settled_by(s, obstacle);
    if (doubt)
        doubt->obstacle = obstacle;
    else
        MIL_PUSH(selection->arena, selection->findings, (mil_selected){obstacle});
    selection->has_error |= obstacle->severity == MIL_ERROR;
    return true;
}

static const mil_obstacle *worst_of(const mil_obstacle *first, const mil_obstacle *end) {
    const mil_obstacle *worst = first;
    for (; first < end; first++)
        if (first->direct_severity > worst->direct_severity)
            worst = first;
    return worst;
}

// The obstacles of one rule in a group are those of an op's several results, and are one mistake.
static const mil_obstacle *end_of_rule(const mil_obstacle *first, const mil_obstacle *end) {
    const mil_target_rule *rule = first->rule;
    while (first < end && first->rule == rule)
        first++;
    return first;
}

static bool offer_rule(selector *s, const mil_obstacle *first, const mil_obstacle *end) {
    size_t next = s->selection->findings.count;
    if (!offer(s, worst_of(first, end)))
        return false;
    size_t finding = next < s->selection->findings.count ? next : NO_FINDING;
    for (; first < end && first->aspect == MIL_ASPECT_SHAPE; first++)
        remember_shape_fault(s, first, finding);
    return true;
}

// The worst stands for the group. If it is silenced, each other rule speaks for itself.
static void offer_group(selector *s, const mil_obstacle *first, const mil_obstacle *end) {
    const mil_obstacle *worst = worst_of(first, end);
    while (worst > first && worst[-1].rule == worst->rule)
        worst--;
    if (offer_rule(s, worst, end_of_rule(worst, end))) {
        if (worst->aspect == MIL_ASPECT_OPERATION)
            s->is_op_reported[worst->op->index] = true;
        return;
    }
    for (; first < end; first = end_of_rule(first, end))
        if (first != worst)
            offer_rule(s, first, end_of_rule(first, end));
}

static const mil_obstacle *end_of_group(const mil_obstacle *first, const mil_obstacle *end) {
    const mil_obstacle *next = first + 1;
    while (first->aspect && next < end && next->aspect == first->aspect &&
           next->span.start == first->span.start)
        next++;
    return next;
}

// Whether an obstacle is wanted depends on the findings of the rounds before its own.
typedef enum { FIRST_ROUND, NESTED_ROUND, CALLER_ROUND, ROUND_COUNT } selection_round;

static bool is_due(const selector *s, const mil_obstacle *obstacle, selection_round round) {
    if (obstacle->rule->reporting == MIL_REPORT_UNLESS_REFUSED)
        return round == CALLER_ROUND && !s->selection->has_error;
    if (obstacle->owner)
        return round == NESTED_ROUND && !s->is_op_reported[obstacle->owner->index];
    return round == FIRST_ROUND;
}

void mil_select_obstacles(mil_selection *selection, const mil_obstacles *found) {
    if (!found->all.count)
        return;
    selector s = {selection, found->target};
    s.is_op_reported =
        MIL_NEW(selection->arena, bool, found->function ? found->function->op_count : 0);
    const mil_obstacle *end = found->all.items + found->all.count;
    for (selection_round round = 0; round < ROUND_COUNT; round++)
        for (const mil_obstacle *first = found->all.items; first < end;
             first = end_of_group(first, end))
            if (is_due(&s, first, round))
                offer_group(&s, first, end_of_group(first, end));
}
