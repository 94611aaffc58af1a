#include "mend/figures.h"

#include <inttypes.h>
#include <math.h>

#include "driver/plans.h"
#include "model/weight_file.h"
#include "model/weight_store.h"
#include "verify/verification.h"

typedef struct {
    mil_arena *arena;
    mil_result *result;
    mil_figures figures;
} counting;

static void add_plan(counting *job, const mil_plan *plan) {
    bool can_cross = job->result->route == MIL_ROUTE_COREML;
    mil_plan_summary own = {mil_eligible_share(plan), mil_work_amount(plan->loss.refused),
                            can_cross ? mil_plan_crossings(plan) : 0,
                            can_cross ? mil_plan_milliseconds(plan) : 0};
    mil_model_figures *shown = &job->figures.shown;
    double surely_eligible = shown->eligible_percent - shown->doubted_percent;
    bool is_first = !job->figures.plans.count;
    shown->eligible_percent =
        is_first ? own.eligible.most : fmin(shown->eligible_percent, own.eligible.most);
    shown->doubted_percent =
        shown->eligible_percent -
        (is_first ? own.eligible.least : fmin(surely_eligible, own.eligible.least));
    if (can_cross && (int64_t)own.crossings > shown->crossings)
        shown->crossings = (int64_t)own.crossings;
    MIL_PUSH(job->arena, job->figures.plans, own);
}

static void add_result(void *context) {
    counting *job = context;
    const mil_result *result = job->result;
    for (mil_severity severity = MIL_NOTE; severity <= MIL_ERROR; severity++)
        job->figures.numeric_findings +=
            mil_diagnostics_count(&result->diagnostics, severity, "numeric/");
    job->figures.errors += mil_diagnostics_count(&result->diagnostics, MIL_ERROR, "");
    for (size_t i = 0; mil_has_plans(result) && i < result->plans.count; i++)
        for (mil_chip_set chips = result->plans.items[i]->chips; chips; chips &= chips - 1)
            add_plan(job, &result->plans.items[i]->on[mil_first_chip(chips)]);
}

// Stages may share a weight file, but what is added to each is its own.
static uint64_t weight_bytes(mil_arena *arena, const mil_program *model) {
    mil_symbols seen = {.arena = mil_arena_child(arena)};
    uint64_t bytes = 0;
    size_t number = 1;
    for (const mil_program *stage = model; stage; stage = stage->next_stage, number++) {
        for (size_t i = 0; i < stage->blobs.count; i++) {
            const mil_blob *blob = stage->blobs.items[i];
            int64_t elements = blob->type ? mil_type_elements(blob->type) : -1;
            mil_text key = mil_text_of(mil_arena_printf(
                seen.arena, "%zu %" PRIu64 " %s", mil_blob_is_added(stage, blob) ? number : 0,
                blob->offset, mil_blob_file(seen.arena, stage, blob)));
            if (elements >= 0 && !mil_symbol_find(&seen, key))
                bytes += mil_weight_bytes(blob->type->dtype, (uint64_t)elements);
            mil_intern(&seen, key);
        }
    }
    mil_arena_free(seen.arena);
    return bytes;
}

mil_figures mil_check_figures(mil_arena *arena, const mil_program *model,
                              const mil_options *options) {
    counting job = {arena,
                    .figures = {{-1, -1, -1, weight_bytes(arena, model), -1}, .float_error = -1}};
    mil_options planning = *options;
    planning.with_fixes = false;
    planning.with_plans = planning.lists_each_op = true;
    planning.bounds = (mil_plan_bounds){0};
    for (const mil_program *stage = model; stage; stage = stage->next_stage) {
        job.result = mil_check(stage, &planning);
        bool had_memory = job.result && mil_arena_run(arena, add_result, &job);
        mil_result_free(job.result);
        if (!had_memory)
            mil_arena_fail(arena);
    }
    return job.figures;
}

// A run that goes wrong, as with an index out of range, has no result to be near the reference.
static mil_revision_error error_of(mil_arena *arena, const mil_reference_run *reference,
                                   const mil_program *model, bool is_widened) {
    mil_revision_error error = mil_error_against(arena, reference, model, is_widened);
    if (error.outcome.status == MIL_EVAL_FAULT)
        return (mil_revision_error){.of_floats = INFINITY, .has_floats = true};
    return error;
}

void mil_run_figures(mil_arena *arena, const mil_reference_run *reference, const mil_program *model,
                     mil_figures *figures) {
    mil_revision_error simulated = error_of(arena, reference, model, false);
    if ((figures->run_failure = simulated.outcome.error))
        return;
    figures->float_error = simulated.of_floats;
    figures->shown.error = simulated.has_floats ? simulated.of_floats : simulated.of_others;
    if (model == reference->source.original ||
        fmax(simulated.of_floats, simulated.of_others) <= MIL_DEFAULT_TOLERANCE)
        return;
    mil_revision_error widened = error_of(arena, reference, model, true);
    figures->widened_error = fmax(widened.of_floats, widened.of_others);
}
