#include "mend/losses.h"

#include <math.h>

#include "verify/verification.h"

// Two orders of computing one function round differently. This is what a safe fix may add to an
// op's error: four steps of fp16.
static const double ROUNDING = 0x1p-8;

// In percent. Shares are shown to a tenth.
static const double VISIBLE_SHARE = 0.05;

// The plan's times are rough. One counts as longer than another only past this factor.
static const double VISIBLE_SLOWDOWN = 1.25;

// Splitting or blending moves more bytes. Past this factor, a rewrite has made a different job of
// it.
static const double ADDED_WORK = 2;

// An error of 100% is that of giving zeros, and any larger one is no more wrong.
static bool is_larger(double error, double other) {
    return fmin(error, 1) > fmin(other, 1) + ROUNDING ||
           (error > MIL_DEFAULT_TOLERANCE && other <= MIL_DEFAULT_TOLERANCE);
}

static bool were_run(const mil_figures *before, const mil_figures *after) {
    return before->float_error >= 0 && after->float_error >= 0;
}

static const char *raised_error(mil_arena *arena, const char *what, double before, double after) {
    return mil_arena_printf(arena, "raise %s from %s to %s", what, mil_error_percent(arena, before),
                            mil_error_percent(arena, after));
}

const char *mil_find_raised_error(mil_arena *arena, const mil_figures *before,
                                  const mil_figures *after) {
    if (!were_run(before, after) || !is_larger(after->float_error, before->float_error))
        return NULL;
    return raised_error(arena, "the error", before->float_error, after->float_error);
}

// The largest error may be another output's. An error that is large already moves with any change
// of rounding, so it must double. Integers that a safe rewrite changes were at a near tie.
static const char *find_spoiled_output(mil_arena *arena, const mil_figures *before,
                                       const mil_figures *after) {
    bool assumes_more = after->unsafe_rewrites > before->unsafe_rewrites;
    for (size_t i = 0; were_run(before, after) && i < after->outputs.count; i++) {
        const mil_output_error *old = &before->outputs.items[i], *new = &after->outputs.items[i];
        if ((new->is_float || assumes_more) &&
            fmin(new->error, 1) > fmax(MIL_DEFAULT_TOLERANCE, 2 * old->error))
            return raised_error(arena, mil_arena_printf(arena, "the error of `%s`", new->name),
                                old->error, new->error);
    }
    return NULL;
}

const char *mil_find_lost_accuracy(mil_arena *arena, const mil_figures *before,
                                   const mil_figures *after) {
    if (after->run_failure && !before->run_failure)
        return mil_arena_printf(arena, "stop the model from running on these inputs: %s",
                                after->run_failure);
    // A model that was wrong before could hide a fix that is wrong too. Widened, it does not.
    if (after->widened_error > MIL_DEFAULT_TOLERANCE)
        return mil_arena_printf(arena,
                                "change the result even in fp32, where the error would be %s",
                                mil_error_percent(arena, after->widened_error));
    const char *loss = mil_find_raised_error(arena, before, after);
    return loss ? loss : find_spoiled_output(arena, before, after);
}

// A share also moves when only the rest of the work does, as when dead ops go. And a little refused
// work is a fair price for more that is no longer in doubt.
static bool is_less_eligible(const mil_plan_summary *plan, const mil_plan_summary *other) {
    double made_sure = fmax(plan->eligible.least - other->eligible.least, 0);
    return plan->eligible.most + made_sure < other->eligible.most - VISIBLE_SHARE &&
           plan->refused_work > other->refused_work;
}

// A model that stayed on the CPU had no crossing only because it never reached the ANE. Getting
// there is the aim, though the cost of a call dwarfs a small model's own time.
static bool reaches_ane(const mil_plan_summary *plan, const mil_plan_summary *other) {
    return !other->crossings && plan->crossings == 1 && plan->work <= ADDED_WORK * other->work;
}

// Any other crossing pays if it saves time, or if it makes more work eligible and costs no visible
// time. The earlier plan's own time is no measure for that: it took the work in doubt as eligible.
static bool crosses_in_vain(const mil_plan_summary *plan, const mil_plan_summary *other) {
    if (plan->crossings <= other->crossings || plan->milliseconds < other->milliseconds)
        return false;
    if (plan->eligible.least <= other->eligible.least + VISIBLE_SHARE)
        return true;
    return !reaches_ane(plan, other) &&
           plan->milliseconds > VISIBLE_SLOWDOWN * other->cautious_milliseconds;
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

static const char *added_crossings(mil_arena *arena, const mil_plan_summary *before,
                                   const mil_plan_summary *after) {
    mil_buffer text = {.arena = arena};
    mil_putf(&text, "raise the crossings from %zu to %zu, and the estimated time from ",
             before->crossings, after->crossings);
    mil_put_decimal(&text, before->milliseconds, 3);
    mil_put(&text, " to ");
    mil_put_decimal(&text, after->milliseconds, 3);
    mil_put(&text, " ms");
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
            return added_crossings(arena, old, new);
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

// One crossing is the best that a model with an integer input can do.
bool mil_may_hide_loss(const mil_figures *before, const mil_figures *after) {
    const mil_model_figures *old = &before->shown, *new = &after->shown;
    const mil_output_error *integers = mil_worst_output(after, false);
    return after->float_error > ROUNDING || (integers && integers->error > ROUNDING) ||
           new->eligible_percent < 100 - VISIBLE_SHARE || new->crossings > 1 ||
           new->crossings > old->crossings || new->weight_bytes > old->weight_bytes;
}
