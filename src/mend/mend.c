// The course of a mending: repair the text, run it for a reference, rewrite it, and keep what
// helps.
#include <stdlib.h>

#include "mend/entries.h"
#include "mend/notes.h"
#include "model/weight_additions.h"
#include "runtime/gate.h"
#include "verify/verification.h"

typedef struct {
    mil_mending *mending;
    const mil_mend_request *request;
    mil_mend_limits limits;
    mil_options options;
    mil_verify_request runs;
    mil_reference_run reference;
} mend_job;

static _Noreturn void give_up(mil_mending *mending, mil_eval_status status, const char *why) {
    mending->status = status;
    mending->error = why;
    mil_arena_fail(mending->arena);
}

static void list_stages(const mend_job *job) {
    mil_mend_subject *subject = &job->mending->subject;
    MIL_VECTOR(mil_program) stages = {0};
    MIL_VECTOR(bool) is_left_alone = {0};
    for (const mil_program *stage = subject->original; stage; stage = stage->next_stage) {
        bool is_left =
            job->limits.leaves_alone && job->limits.leaves_alone(job->limits.context, stage);
        if (!is_left && mil_fault_of_input(stage))
            give_up(job->mending, MIL_EVAL_INVALID, mil_fault_of_input(stage));
        MIL_PUSH(subject->arena, is_left_alone, is_left);
        MIL_PUSH(subject->arena, stages, *stage);
        if (stage->origin != MIL_FROM_TEXT || !job->limits.adds_no_weights)
            MIL_LAST(stages).weight_store = mil_store_for_additions(subject->arena, stage);
    }
    subject->stages = stages.items;
    subject->stage_count = stages.count;
    subject->is_left_alone = is_left_alone.items;
}

static void repair(mil_mending *mending) {
    mil_repair_candidate(&mending->subject, &mending->choice.repaired);
    mending->subject.repaired = mil_candidate_model(&mending->subject, &mending->choice.repaired);
}

// A program that cannot be run is mended all the same, unless the caller's inputs are at fault.
static const char *run_reference(mend_job *job) {
    mil_mend_subject *subject = &job->mending->subject;
    for (const mil_program *stage = subject->repaired; stage; stage = stage->next_stage) {
        if (job->options.no_weights && stage->blobs.count)
            return "the weights may not be opened";
        const char *invalidity = mil_invalidity_of(subject->arena, stage);
        if (invalidity)
            return invalidity;
    }
    job->reference = mil_run_reference(subject->arena, subject->repaired, &job->runs);
    mil_prediction_outcome outcome = job->reference.outcome;
    if (job->runs.input_count &&
        (outcome.status == MIL_EVAL_BAD_REQUEST || outcome.status == MIL_EVAL_FAULT))
        give_up(job->mending, outcome.status, outcome.error);
    if (outcome.status)
        return outcome.error;
    job->mending->made_up = outcome.made_up;
    subject->reference = &job->reference;
    subject->measures_ranges = job->runs.input_count || subject->allowed == MIL_FIX_UNSAFE;
    return NULL;
}

static void prove(mil_mending *mending) {
    mil_rewrite_choice *choice = &mending->choice;
    if (!mending->subject.repaired)
        repair(mending);
    mil_assess_candidate(&mending->subject, &choice->repaired);
    if (choice->best.revision)
        mil_assess_candidate(&mending->subject, &choice->best);
    else
        choice->best.figures = choice->repaired.figures;
    mil_choose_rewrites(&mending->subject, choice);
}

static void mend(void *context) {
    mend_job *job = context;
    mil_mending *mending = job->mending;
    bool runs = !job->request->without_running;
    if (!mending->subject.original)
        give_up(mending, MIL_EVAL_BAD_REQUEST, "there is no program");
    mending->has_inputs = job->request->input_count;
    mending->may_lack_weights = job->options.no_weights;
    if (!runs && job->request->input_count)
        give_up(mending, MIL_EVAL_BAD_REQUEST, "inputs are given, but the model is not to be run");
    list_stages(job);
    if (runs)
        repair(mending);
    const char *why_not_run = runs ? run_reference(job) : "the model was not run";
    mil_rewrite_candidate(&mending->subject, (mil_rewrite_filter){0}, &mending->choice.best);
    mending->has_figures = runs || !job->limits.skips_plain_figures ||
                           mil_count_rewrites(&mending->subject, &mending->choice.best, false);
    if (mending->has_figures) {
        prove(mending);
        mil_write_notes(mending, why_not_run);
    }
    mil_list_entries(mending);
    mending->status = MIL_EVAL_OK;
    mending->error = "";
}

mil_eval_status mil_mend_within(const mil_program *program, const mil_mend_request *request,
                                mil_mend_limits limits, mil_mending **mending) {
    mil_mending *outcome = *mending = calloc(1, sizeof *outcome);
    if (!outcome)
        return MIL_EVAL_NO_RESOURCE;
    mend_job job = {outcome, request, limits};
    job.options = request->options ? *request->options : job.options;
    job.runs = (mil_verify_request){&job.options, .inputs = request->inputs,
                                    .input_count = request->input_count, .steps = MIL_DEFAULT_STEPS,
                                    .threads = request->threads};
    *outcome = (mil_mending){mil_arena_new(), MIL_EVAL_NO_RESOURCE, mil_mending_error(NULL)};
    outcome->subject =
        (mil_mend_subject){outcome->arena, program, .options = &job.options,
                           .allowed = request->unsafe_fixes ? MIL_FIX_UNSAFE : MIL_FIX_SAFE,
                           .is_quick = request->without_running};
    if (outcome->arena)
        mil_arena_run(outcome->arena, mend, &job);
    outcome->subject.options = NULL;
    outcome->subject.reference = NULL;
    return outcome->status;
}

mil_eval_status mil_mend(const mil_program *program, const mil_mend_request *request,
                         mil_mending **mending) {
    return mil_mend_within(program, request ? request : &(mil_mend_request){0},
                           (mil_mend_limits){0}, mending);
}
