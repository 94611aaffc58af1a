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
    mil_plan_summary own = {mil_eligible_share(plan), mil_work_amount(plan->whole->work),
                            mil_work_amount(plan->loss.refused)};
    if (can_cross) {
        own.crossings = mil_plan_crossings(plan);
        own.milliseconds = mil_plan_milliseconds(plan);
        own.cautious_milliseconds = plan->cautious.milliseconds;
    }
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
static void measure_errors(mil_arena *arena, const mil_reference_run *reference,
                           const mil_program *model, bool is_widened, mil_figures *figures) {
    double *errors = MIL_NEW(arena, double, reference->outputs.count);
    mil_prediction_outcome outcome =
        mil_errors_against(arena, reference, model, is_widened, errors);
    if (outcome.status && outcome.status != MIL_EVAL_FAULT) {
        figures->run_failure = outcome.error;
        return;
    }
    for (size_t i = 0; i < reference->outputs.count; i++) {
        const mil_reference_output *output = &reference->outputs.items[i];
        int64_t not_finite = output->nans + output->infinities;
        if (!not_finite || not_finite < output->datum->count)
            MIL_PUSH(arena, figures->outputs,
                     (mil_output_error){output->name, mil_dtype_is_float(output->datum->type.dtype),
                                        outcome.status ? (double)INFINITY : errors[i]});
    }
    if (!figures->outputs.count)
        figures->run_failure = "the original has no finite result on these inputs, even in fp32";
}

static double largest_error(const mil_figures *figures) {
    double largest = 0;
    for (size_t i = 0; i < figures->outputs.count; i++)
        largest = fmax(largest, figures->outputs.items[i].error);
    return largest;
}

const mil_output_error *mil_worst_output(const mil_figures *figures, bool of_floats) {
    const mil_output_error *worst = NULL;
    for (size_t i = 0; i < figures->outputs.count; i++) {
        const mil_output_error *output = &figures->outputs.items[i];
        if (output->is_float == of_floats && (!worst || output->error > worst->error))
            worst = output;
    }
    return worst;
}

void mil_run_figures(mil_arena *arena, const mil_reference_run *reference, const mil_program *model,
                     mil_figures *figures) {
    measure_errors(arena, reference, model, false, figures);
    if (figures->run_failure)
        return;
    // An index or a truth value can flip at a near tie, so its error says little.
    const mil_output_error *worst = mil_worst_output(figures, true);
    figures->float_error = worst ? worst->error : 0;
    figures->shown.error = worst ? worst->error : largest_error(figures);
    if (model == reference->source.original || largest_error(figures) <= MIL_DEFAULT_TOLERANCE)
        return;
    mil_figures widened = {0};
    measure_errors(arena, reference, model, true, &widened);
    figures->widened_error = largest_error(&widened);
}
