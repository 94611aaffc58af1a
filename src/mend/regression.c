#include "mend/regression.h"

#include <stdlib.h>

// What an earlier finding is known again by. A message may quote text that has been fixed since, so
// it counts only for a finding that should be gone.
typedef struct {
    const mil_rule *rule;
    mil_severity severity;
    const char *message; // empty unless it was fixed
    uint32_t offset;
} finding_key;

typedef struct {
    const mil_comparison *comparison;
    MIL_VECTOR(finding_key) keys; // sorted
} earlier_findings;

bool mil_rule_is_about_validity(const mil_rule *rule) {
    return mil_rule_in_family(rule, "syntax/") || mil_rule_in_family(rule, "mil/") ||
           mil_rule_in_family(rule, "weights/");
}

static int compare_keys(const void *left, const void *right) {
    const finding_key *a = left, *b = right;
    if (a->rule != b->rule)
        return strcmp(a->rule->id, b->rule->id);
    if (a->severity != b->severity)
        return a->severity < b->severity ? -1 : 1;
    int order = strcmp(a->message, b->message);
    return order ? order : (a->offset > b->offset) - (a->offset < b->offset);
}

static earlier_findings index_earlier(mil_arena *arena, const mil_comparison *c) {
    earlier_findings earlier = {c};
    const mil_diagnostics *list = &c->before->diagnostics;
    for (size_t i = 0, next_fixed = 0; i < list->kept.count; i++) {
        const mil_diagnostic *old = list->kept.items[i];
        bool was_fixed = next_fixed < c->fixed->count && c->fixed->items[next_fixed] == i;
        next_fixed += was_fixed;
        MIL_PUSH(arena, earlier.keys,
                 (finding_key){old->rule, old->severity, was_fixed ? old->message : "",
                               old->span.start});
    }
    if (earlier.keys.count)
        qsort(earlier.keys.items, earlier.keys.count, sizeof(finding_key), compare_keys);
    return earlier;
}

// Whether there was a finding of this kind within the span, its end included.
static bool had(const earlier_findings *earlier, const mil_diagnostic *like, const char *message,
                mil_span span) {
    finding_key key = {like->rule, like->severity, message, span.start};
    size_t low = 0, high = earlier->keys.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_keys(&earlier->keys.items[middle], &key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    key.offset = span.end;
    return low < earlier->keys.count && compare_keys(&earlier->keys.items[low], &key) <= 0;
}

static bool has_fixed_finding(const mil_comparison *c, mil_span span) {
    size_t low = 0, high = c->fixed->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (mil_selected(c->before, c->fixed, middle)->span.start < span.start)
            low = middle + 1;
        else
            high = middle;
    }
    return low < c->fixed->count && mil_selected(c->before, c->fixed, low)->span.start < span.end;
}

// One mistake gives one diagnostic, so the checks pass over whatever touches a fault, and some
// rules of a target wait for the whole function to be valid. Yet a mended statement that is still
// not valid casts doubt on its fix.
static bool was_hidden(const mil_comparison *c, const mil_rule *rule, uint32_t offset) {
    const mil_function *function = mil_function_at(c->before->program, offset);
    const mil_op *op = function ? mil_op_at(function, offset) : NULL;
    if (!op || !mil_rule_is_about_validity(rule))
        return true;
    return !has_fixed_finding(c, op->span) &&
           (op->broken || function->broken || op->opset == MIL_OPSET_INVALID);
}

// A bound on the plan is about the whole function, wherever its finding points.
static bool is_about_bound(const mil_rule *rule) {
    return rule == &mil_rule_min_share.rule || rule == &mil_rule_max_crossings.rule;
}

static bool is_regression(const earlier_findings *earlier, const mil_diagnostic *finding) {
    const mil_comparison *c = earlier->comparison;
    mil_span origin = mil_origin_of(c->changes, finding->span.start);
    if (is_about_bound(finding->rule) || had(earlier, finding, "", origin))
        return false;
    if (had(earlier, finding, finding->message, origin) ||
        mil_rule_in_family(finding->rule, "input/"))
        return true;
    return finding->severity == MIL_ERROR &&
           !(c->may_uncover && was_hidden(c, finding->rule, origin.start));
}

mil_selection mil_find_regressions(mil_arena *arena, const mil_comparison *comparison) {
    mil_selection regressions = {0};
    const mil_diagnostics *later = &comparison->after->diagnostics;
    if (!later->kept.count)
        return regressions;
    earlier_findings earlier = index_earlier(arena, comparison);
    for (size_t i = 0; i < later->kept.count; i++)
        if (is_regression(&earlier, later->kept.items[i]))
            MIL_PUSH(arena, regressions, i);
    mil_arena_release(earlier.keys.items);
    return regressions;
}
