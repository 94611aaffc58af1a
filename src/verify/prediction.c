#include "verify/prediction.h"

#include "runtime/choice.h"
#include "verify/cases.h"
#include "verify/feed.h"

typedef struct {
    const mil_prediction *prediction;
    mil_arena *arena, *scratch;
    mil_evaluator *evaluator; // of the stage at hand
    const mil_frame *frame;
    mil_prediction_outcome outcome;
} predicting;

const mil_program **mil_list_stages(mil_arena *arena, const mil_program *model) {
    MIL_VECTOR(const mil_program *) stages = {0};
    for (; model; model = model->next_stage)
        MIL_PUSH(arena, stages, model);
    return stages.items;
}

static const mil_program *in_place_of(const mil_prediction *prediction, const mil_program *stage) {
    const mil_program *const *replacement = prediction->stages;
    for (const mil_program *at = prediction->source.original; at != stage; at = at->next_stage)
        replacement++;
    return *replacement;
}

static void see_value(void *context, const mil_variable *variable, const mil_datum *datum) {
    const predicting *job = context;
    job->prediction->see_value(job->prediction->context, job->frame, variable, datum);
}

static mil_eval_function *open_stage(predicting *job, mil_arena *arena, const mil_program *program,
                                     const mil_function *like) {
    const mil_prediction *prediction = job->prediction;
    const mil_verify_request *request = prediction->source.request;
    mil_evaluator *evaluator = MIL_NEW(arena, mil_evaluator, 1);
    mil_evaluator_init(evaluator, arena, program);
    job->evaluator = evaluator;
    mil_thread_pool_resize(&evaluator->threads, request->threads);
    evaluator->request = arena;
    evaluator->runs_once = true;
    mil_evaluator_prepare(evaluator);
    if (!prediction->is_widened)
        evaluator->simulation = mil_simulation_new(arena, program, request->options);
    evaluator->observe = prediction->see_value ? see_value : NULL;
    evaluator->observer_context = job;

    const mil_function *written;
    mil_refuse_if(evaluator, mil_choose_function(arena, program, like->name->text, &written));
    mil_eval_function *function = mil_eval_function_new(evaluator, written);
    function->frame->is_widened = prediction->is_widened;
    job->frame = function->frame;
    return function;
}

static void close_stage(predicting *job) {
    if (job->evaluator)
        mil_thread_pool_stop(&job->evaluator->threads);
    job->evaluator = NULL;
}

static void run_stage(predicting *job, mil_feed *feed, mil_eval_function *function) {
    const mil_prediction *prediction = job->prediction;
    mil_sides sides = {{function}};
    size_t steps = mil_feed_has_states(feed, &sides) ? feed->request->steps : 1;
    mil_feed_shapes(feed, &sides, NULL);
    for (size_t step = 0; step < steps; step++) {
        const char *made_up = mil_feed_step(feed, &sides, step, prediction->source.is_plain);
        if (!job->outcome.made_up)
            job->outcome.made_up = mil_arena_strdup(job->arena, made_up);
        mil_eval_function_run(function);
        mil_frame_clear(function->frame);
    }
    if (prediction->see_outputs)
        prediction->see_outputs(prediction->context, feed->original, function);
    mil_feed_outputs(feed, &sides);
}

static void run_case(predicting *job, const mil_stage_list *stages, const mil_function *first) {
    mil_arena *arena = mil_arena_child(job->scratch);
    mil_feed feed = {arena, job->prediction->source.request};
    for (size_t i = 0; i < stages->count; i++) {
        mil_model_stage written = {stages->items[i].program, i ? stages->items[i].function : first};
        const mil_program *program = in_place_of(job->prediction, written.program);
        if (!program)
            break;
        mil_eval_function *function = open_stage(job, arena, program, written.function);
        if (!i)
            mil_feed_restart(&feed, job->evaluator);
        feed.original = &written;
        run_stage(job, &feed, function);
        close_stage(job);
    }
    mil_arena_free(arena);
}

static void run_cases(void *context) {
    predicting *job = context;
    const mil_input_source *source = &job->prediction->source;
    mil_stage_list stages;
    mil_verify_cases cases = {0};
    const char *fault = mil_stages_to_verify(job->scratch, source->original, NULL, &stages);
    if (!fault)
        fault = mil_choose_cases(job->scratch, &stages, source->request, &cases, &(mil_strings){0});
    if (fault)
        job->outcome =
            (mil_prediction_outcome){MIL_EVAL_BAD_REQUEST, mil_arena_strdup(job->arena, fault)};
    for (size_t i = 0; !fault && i < cases.essential; i++)
        run_case(job, &stages, cases.list.items[i].function);
}

mil_prediction_outcome mil_predict(mil_arena *arena, const mil_prediction *prediction) {
    predicting job = {prediction, arena, mil_arena_child(arena)};
    bool has_run = mil_arena_run(arena, run_cases, &job);
    const mil_evaluator *failed = job.evaluator;
    close_stage(&job);
    if (!has_run && !(failed && failed->status))
        mil_arena_fail(arena);
    if (!has_run) {
        job.outcome.status = failed->status;
        job.outcome.error = mil_arena_strdup(arena, failed->message);
    }
    mil_arena_free(job.scratch);
    return job.outcome;
}
