#include "mend/losses.h"

#include <math.h>

#include "verify/verification.h"

// Two orders of computing one function round differently. This is what a safe fix may add to an
// op's error: four steps of fp16.
static const double ROUNDING = 0x1p-8;

// In percent. Shares are shown to a tenth.
static const double VISIBLE_SHARE = 0.05;

// An error of 100% is that of giving zeros, and any larger one is no more wrong.
static bool is_larger(double error, double other) {
    return fmin(error, 1) > fmin(other, 1) + ROUNDING ||
           (error > MIL_DEFAULT_TOLERANCE && other <= MIL_DEFAULT_TOLERANCE);
}

static bool were_run(const mil_figures *before, const mil_figures *after) {
    return before->float_error >= 0 && after->float_error >= 0;
}

// A model that was wrong before could hide a fix that is wrong too. Widened, it does not.
const char *mil_find_lost_accuracy(mil_arena *arena, const mil_figures *before,
                                   const mil_figures *after) {
    if (after->widened_error > MIL_DEFAULT_TOLERANCE)
        return mil_arena_printf(arena,
                                "change the result even in fp32, where the error would be %s",
                                mil_error_percent(arena, after->widened_error));
    if (!were_run(before, after) || !is_larger(after->float_error, before->float_error))
        return NULL;
    return mil_arena_printf(arena, "raise the error from %s to %s",
                            mil_error_percent(arena, before->float_error),
                            mil_error_percent(arena, after->float_error));
}

// A share also moves when only the rest of the work does, as when dead ops go.
static bool is_less_eligible(const mil_plan_summary *plan, const mil_plan_summary *other) {
    return plan->eligible.most < other->eligible.most - VISIBLE_SHARE &&
           plan->refused_work > other->refused_work;
}

// A plan crosses only where that pays, so a model with more eligible work may gain by a crossing.
// Its time need not show it, since the earlier plan took the work in doubt as eligible.
static bool crosses_in_vain(const mil_plan_summary *plan, const mil_plan_summary *other) {
    return plan->crossings > other->crossings && plan->milliseconds >= other->milliseconds &&
           plan->eligible.least <= other->eligible.least + VISIBLE_SHARE;
}

static bool is_better_planned(const mil_plan_summary *plan, const mil_plan_summary *other) {
    return plan->eligible.least > other->eligible.least ||
           plan->eligible.most > other->eligible.most || plan->crossings < other->crossings;
}

static const char *lost_share(mil_arena *arena, double before, double after) {
    mil_buffer text = {.arena = arena};
    mil_put(&text, "lower the eligible share from ");
    mil_put_percent(&text, before);
    mil_put(&text, " to ");
    mil_put_percent(&text, after);
    return mil_buffer_string(&text);
}

const char *mil_find_cost(mil_arena *arena, const mil_figures *before, const mil_figures *after) {
    bool has_gain =
        after->numeric_findings < before->numeric_findings || mil_is_needed(before, after);
    for (size_t i = 0; before->plans.count == after->plans.count && i < after->plans.count; i++) {
        const mil_plan_summary *old = &before->plans.items[i], *new = &after->plans.items[i];
        if (is_less_eligible(new, old))
            return lost_share(arena, old->eligible.most, new->eligible.most);
        if (crosses_in_vain(new, old))
            return mil_arena_printf(arena, "raise the crossings from %zu to %zu", old->crossings,
                                    new->crossings);
        has_gain |= is_better_planned(new, old);
    }
    if (has_gain || after->shown.weight_bytes <= before->shown.weight_bytes)
        return NULL;
    return "make the weights larger, and gain nothing";
}

bool mil_is_needed(const mil_figures *before, const mil_figures *after) {
    return after->errors < before->errors ||
           (were_run(before, after) ? is_larger(before->float_error, after->float_error)
                                    : after->numeric_findings < before->numeric_findings);
}
