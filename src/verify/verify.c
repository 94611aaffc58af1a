// The course of a verification: each case, through each stage, for each step.
#include <stdlib.h>
#include <time.h>

#include "driver/findings.h"
#include "eval/chip_arithmetic.h"
#include "ops/query.h"
#include "runtime/choice.h"
#include "verify/cases.h"
#include "verify/judge.h"
#include "verify/wording.h"

enum { DEFAULT_BUDGET_SECONDS = 120 };

typedef struct {
    mil_lockstep lockstep;
    mil_sides sides; // all NULL until the function is first run
    bool has_failed;
} function_runner;

typedef struct {
    mil_evaluator own, other; // the second has no program unless there is one to compare with
    function_runner *functions;
} stage_runner;

typedef struct {
    mil_verification *verification;
    const mil_program *program;
    mil_verify_request request;
    mil_arena *arena;   // for all that only the runs need
    mil_arena *scratch; // for one step
    MIL_VECTOR(stage_runner *) stages;
    mil_verify_cases cases;
    mil_feed feed;
    double deadline;
    mil_verify_progress progress;
} verifying;

// One function of one stage, on one set of inputs.
typedef struct {
    verifying *job;
    function_runner *runner;
    const mil_input_shapes *shapes;
    bool is_plain, is_given_up;
    mil_verified_run run;
} attempt;

static double now(void) {
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    return (double)clock.tv_sec + (double)clock.tv_nsec / 1e9;
}

static void renew_scratch(verifying *job) {
    mil_arena_free(job->scratch);
    job->scratch = NULL;
    job->scratch = mil_arena_child(job->arena);
    for (size_t i = 0; i < job->stages.count; i++)
        job->stages.items[i]->own.request = job->stages.items[i]->other.request = job->scratch;
}

static void prepare(const verifying *job, mil_evaluator *evaluator, const mil_program *program) {
    mil_evaluator_init(evaluator, job->arena, program);
    mil_thread_pool_resize(&evaluator->threads, job->request.threads);
    evaluator->request = job->scratch;
    mil_evaluator_prepare(evaluator);
}

static void refuse_if(const verifying *job, const char *fault) {
    if (!fault)
        return;
    job->verification->error = mil_arena_strdup(job->verification->arena, fault);
    job->verification->status = MIL_EVAL_BAD_REQUEST;
    mil_arena_fail(job->arena);
}

// One that is invalid may have no function at all, and its evaluator will say why.
static mil_stage_list stages_of(const verifying *job, const mil_program *program,
                                const char *function) {
    mil_stage_list stages = {0};
    if (program && mil_program_is_whole(program))
        refuse_if(job, mil_stages_to_verify(job->arena, program, function, &stages));
    else
        MIL_PUSH(job->arena, stages, (mil_model_stage){program});
    return stages;
}

static void prepare_stages(verifying *job, const mil_stage_list *stages) {
    mil_verification *verification = job->verification;
    const mil_program *other = job->request.against;
    mil_stage_list others = other ? stages_of(job, other, NULL) : *stages;
    if (others.count != stages->count)
        refuse_if(job, "the two models must have as many stages as each other");
    for (size_t i = 0; i < stages->count; i++) {
        const mil_program *stage = stages->items[i].program;
        stage_runner *runner = MIL_NEW(job->arena, stage_runner, 1);
        MIL_PUSH(job->arena, job->stages, runner);
        prepare(job, &runner->own, stage);
        if (other)
            prepare(job, &runner->other, others.items[i].program);
        runner->own.simulation = mil_simulation_new(job->arena, stage, job->request.options);
        runner->functions = MIL_NEW(job->arena, function_runner, stage->functions.count);
        mil_result findings = {verification->arena, stage, .route = MIL_ROUTE_NONE,
                               .diagnostics = {.arena = verification->arena}};
        MIL_PUSH(verification->arena, verification->stages, (mil_verified_stage){findings});
    }
}

// The function of that name, or else the program's default.
static const mil_function *function_in(mil_evaluator *evaluator, const mil_function *like) {
    const mil_function *function = NULL;
    const char *fault =
        mil_choose_function(evaluator->request, evaluator->program, like->name->text, &function);
    if (fault && mil_choose_function(evaluator->request, evaluator->program, NULL, &function))
        mil_refuse_if(evaluator, fault);
    return function;
}

static void check_expected(const verifying *job) {
    for (size_t i = 0; i < job->request.expected_count; i++) {
        const char *fault = "";
        for (size_t j = 0; fault && j < job->stages.count; j++) {
            mil_evaluator *own = &job->stages.items[j]->own;
            fault = mil_check_expected(job->scratch, own->program,
                                       function_in(own, job->cases.list.items[0].function),
                                       &job->request.expected[i]);
        }
        refuse_if(job, fault);
    }
}

static bool is_over_budget(const verifying *job) {
    return job->progress.run >= job->cases.essential && now() > job->deadline;
}

static bool goes_on(void *context, size_t op) {
    verifying *job = context;
    job->progress.op = op;
    if (job->request.progress)
        job->request.progress(job->request.context, &job->progress);
    return !is_over_budget(job);
}

static function_runner *runner_of(verifying *job, stage_runner *stage, const mil_function *like) {
    const mil_function *function = function_in(&stage->own, like);
    function_runner *runner = &stage->functions[function - stage->own.program->functions.items];
    if (runner->sides.of[MIL_SIDE_TARGET])
        return runner;
    runner->lockstep = mil_lockstep_new(&stage->own, function);
    runner->lockstep.goes_on = goes_on;
    runner->lockstep.context = job;
    runner->sides = (mil_sides){{runner->lockstep.target, runner->lockstep.widened}};
    if (stage->other.program) {
        mil_eval_function *other =
            mil_eval_function_new(&stage->other, function_in(&stage->other, function));
        other->frame->is_widened = true;
        runner->sides.of[MIL_SIDE_OTHER] = other;
    }
    return runner;
}

// Outputs are expected of the last step alone. The steps end at the first that fails.
static void take_steps(void *context) {
    attempt *at = context;
    verifying *job = at->job;
    const mil_sides *sides = &at->runner->sides;
    mil_eval_function *other = sides->of[MIL_SIDE_OTHER];
    bool is_stateful = mil_feed_has_states(&job->feed, sides);
    mil_verify_progress *progress = &job->progress;
    progress->step_count = is_stateful ? job->request.steps : 1;
    mil_feed_shapes(&job->feed, sides, at->shapes);
    at->run.is_ok = true;
    for (size_t step = 0; at->run.is_ok && step < progress->step_count; step++) {
        progress->step = step;
        renew_scratch(job);
        const char *seeded = mil_feed_step(&job->feed, sides, step, at->is_plain);
        if (!step)
            at->run.seeded = mil_arena_strdup(job->verification->arena, seeded);
        at->is_given_up = !mil_lockstep_run(&at->runner->lockstep);
        if (at->is_given_up)
            return;
        if (other) {
            mil_eval_function_run(other);
            mil_frame_clear(other->frame);
        }
        mil_verify_request references = job->request;
        references.expected_count *= step + 1 == progress->step_count;
        mil_judge_outputs(job->verification, &references, sides, &at->runner->lockstep, &at->run);
        at->run.steps = is_stateful ? step + 1 : 0;
    }
}

static bool has_undefined_output(const mil_lockstep *lockstep) {
    const mil_host_ports *outputs = &lockstep->target->outputs;
    for (size_t i = 0; i < outputs->count; i++)
        if (lockstep->measurements[outputs->items[i]->variable->index].undefined)
            return true;
    return false;
}

// Made-up inputs may be such that the program has no result at all. That is no fault of its own,
// until plainer ones fare no better.
static void run_attempt(attempt *at, stage_runner *stage) {
    bool has_run = mil_arena_run(at->job->arena, take_steps, at);
    bool has_no_result = has_run ? !at->is_given_up && has_undefined_output(&at->runner->lockstep)
                                 : stage->own.status == MIL_EVAL_FAULT;
    if (at->run.seeded && has_no_result) {
        stage->own.status = MIL_EVAL_OK;
        stage->own.observe = NULL;
        mil_frame_clear(at->runner->lockstep.target->frame);
        mil_frame_clear(at->runner->lockstep.widened->frame);
        at->is_plain = true;
        has_run = mil_arena_run(at->job->arena, take_steps, at);
    }
    if (has_run)
        return;
    if (at->run.seeded && stage->own.status == MIL_EVAL_FAULT)
        mil_fail_request(&stage->own, MIL_EVAL_FAULT,
                         "%s; the inputs were made up, so give it real ones", stage->own.message);
    mil_arena_fail(at->job->arena);
}

static void take_profile(mil_arena *arena, mil_verified_stage *stage,
                         const mil_lockstep *lockstep) {
    const mil_frame *frame = lockstep->target->frame;
    const mil_simulation *simulation = frame->evaluator->simulation;
    const mil_block *block = mil_function_block(frame->function);
    stage->profile.count = 0;
    for (uint32_t i = 0; i < block->op_count; i++) {
        const mil_op *op = block->ops[i];
        for (const mil_variable *result = op->results; result < op->results + op->result_count;
             result++) {
            const mil_measurement *m = &lockstep->measurements[result->index];
            if (!m->is_known || !mil_dtype_is_float(result->type->dtype))
                continue;
            double limit = mil_is_simulated(simulation, frame->function, op)
                               ? mil_chip_limit(&simulation->departures, op)
                               : MIL_FP16_LARGEST;
            MIL_PUSH(arena, stage->profile,
                     (mil_profile_point){
                         result, mil_locate(&frame->evaluator->locator, result->name_start).line,
                         m->error, m->peak, result->type->dtype == MIL_FP16 ? limit : 0,
                         m->spoiled});
        }
    }
}

static void find_partings(const attempt *at, mil_verified_stage *stage) {
    const mil_verification *verification = at->job->verification;
    const mil_lockstep *lockstep = &at->runner->lockstep;
    bool *has_failed = MIL_NEW(at->job->scratch, bool, at->run.function->variable_count);
    for (size_t i = 0; i < at->run.output_count; i++) {
        const mil_verified_output *output = &verification->outputs.items[at->run.first_output + i];
        const mil_eval_port *port = mil_eval_port_named(&lockstep->target->outputs, output->name);
        if (!output->is_ok && output->reference == MIL_VERSUS_WIDENED)
            has_failed[port->host.variable->index] = true;
    }
    mil_partings partings =
        mil_find_partings(at->job->scratch, lockstep, has_failed, verification->tolerance);
    mil_diagnostics *list = &stage->findings.diagnostics;
    size_t known = list->kept.count;
    mil_diagnose_partings(list, lockstep, &partings);
    for (; at->shapes && known < list->kept.count; known++)
        list->kept.items[known]->shapes =
            mil_arena_copy(list->arena, &at->run.shapes, 1, sizeof at->run.shapes);
}

static mil_input_shapes shapes_of(mil_arena *arena, const mil_host_ports *inputs) {
    mil_input_shape *shapes = MIL_NEW(arena, mil_input_shape, inputs->count);
    for (size_t i = 0; i < inputs->count; i++) {
        const mil_host_port *port = inputs->items[i];
        shapes[i] = (mil_input_shape){
            port->variable->name, mil_arena_copy(arena, port->dims, port->rank, sizeof(int64_t)),
            port->rank};
    }
    return (mil_input_shapes){.items = shapes, .count = (uint32_t)inputs->count};
}

static const char *what_is_not_modelled(const mil_op *op) {
    switch (mil_op_kind_of(op)) {
    case MIL_OP_scaled_dot_product_attention:
        return "The inside of `scaled_dot_product_attention` is not modelled: neither scores that "
               "overflow, nor a constant mask that the ANE ignores, which `check` reports.";
    case MIL_OP_atan:
    case MIL_OP_cos:
    case MIL_OP_sin:
        return "The ANE's tables for `sin`, `cos` and `atan` are not modelled, and may be off by "
               "0.12.";
    case MIL_OP_gru:
    case MIL_OP_lstm:
    case MIL_OP_rnn:
        return "The inside of a recurrent layer is not modelled: neither products that overflow, "
               "nor the rounding of its state.";
    default: return NULL;
    }
}

static void note_unmodelled(mil_verification *verification, const mil_frame *frame,
                            const mil_block *block) {
    for (uint32_t i = 0; i < block->op_count; i++) {
        const mil_op *op = block->ops[i];
        for (uint32_t j = 0; j < mil_op_block_count(op); j++)
            note_unmodelled(verification, frame, &op->extras->blocks[j]);
        const char *sentence = what_is_not_modelled(op);
        if (sentence && mil_is_simulated(frame->evaluator->simulation, frame->function, op))
            mil_note_omission(verification, sentence);
    }
}

// A function's findings are those of its first run to fail.
static void record(attempt *at, mil_verified_stage *stage) {
    mil_verification *verification = at->job->verification;
    const mil_lockstep *lockstep = &at->runner->lockstep;
    mil_buffer model = {.arena = verification->arena};
    mil_put_simulation(&model, lockstep->target->frame->evaluator->simulation, at->run.function);
    at->run.model = mil_buffer_string(&model);
    at->run.shapes = shapes_of(verification->arena, &lockstep->target->inputs);
    note_unmodelled(verification, lockstep->target->frame, mil_function_block(at->run.function));
    if (!at->runner->has_failed)
        find_partings(at, stage);
    at->runner->has_failed |= !at->run.is_ok;
    const mil_verified_run *shown = stage->runs.count ? &stage->runs.items[stage->shown] : NULL;
    if (!shown || (shown->is_ok && (!at->run.is_ok || at->run.error > shown->error))) {
        stage->shown = stage->runs.count;
        take_profile(verification->arena, stage, lockstep);
    }
    MIL_PUSH(verification->arena, stage->runs, at->run);
    verification->run_count++;
}

// False if the time ran out.
static bool run_case(verifying *job, const mil_verify_case *chosen) {
    mil_verification *verification = job->verification;
    mil_feed_restart(&job->feed, &job->stages.items[0]->own);
    for (size_t i = 0; i < job->stages.count; i++) {
        function_runner *runner = runner_of(job, job->stages.items[i], chosen->function);
        const mil_function *function = runner->lockstep.target->frame->function;
        attempt at = {job, runner, i ? NULL : chosen->shapes,
                      .run = {function, .index = verification->run_count,
                              .first_output = verification->outputs.count}};
        job->progress.function = function->name->text;
        job->progress.op_count = mil_function_block(function)->op_count;
        run_attempt(&at, job->stages.items[i]);
        if (at.is_given_up) {
            verification->outputs.count = at.run.first_output;
            return false;
        }
        record(&at, &verification->stages.items[i]);
        mil_feed_outputs(&job->feed, &runner->sides);
    }
    return true;
}

static void run_cases(verifying *job) {
    mil_verification *verification = job->verification;
    mil_verify_progress *progress = &job->progress;
    progress->run_count = job->cases.list.count;
    while (progress->run < progress->run_count && !is_over_budget(job) &&
           run_case(job, &job->cases.list.items[progress->run]))
        progress->run++;
    size_t left = progress->run_count - progress->run;
    if (!left)
        return;
    mil_buffer text = {.arena = verification->arena};
    mil_putf(&text, "%zu of %zu shapes %s not run, since the budget of ", left, progress->run_count,
             left == 1 ? "was" : "were");
    mil_put_decimal(&text, job->request.budget, 6);
    mil_put(&text, " s was spent.");
    MIL_PUSH(verification->arena, verification->omissions, mil_buffer_string(&text));
}

static void verify(void *context) {
    verifying *job = context;
    mil_verification *verification = job->verification;
    verification->names.arena = verification->arena;
    job->feed = (mil_feed){job->arena = mil_arena_child(verification->arena), &job->request};
    renew_scratch(job);
    mil_stage_list stages = stages_of(job, job->program, job->request.function);
    prepare_stages(job, &stages);
    if (!(job->request.tolerance > 0) || !(job->request.budget > 0))
        refuse_if(job, "the tolerance and the budget must be positive");
    if (job->request.against)
        verification->other_path =
            mil_arena_strdup(verification->arena, job->request.against->path);
    refuse_if(job, mil_choose_cases(verification->arena, &stages, &job->request, &job->cases,
                                    &verification->omissions));
    check_expected(job);
    run_cases(job);
    for (size_t i = 0; i < verification->stages.count; i++)
        mil_end_findings(&verification->stages.items[i].findings, job->scratch);
    verification->status = MIL_EVAL_OK;
    verification->error = "";
}

static void report_failure(void *context) {
    const verifying *job = context;
    mil_verification *verification = job->verification;
    for (size_t i = 0; i < job->stages.count; i++) {
        const mil_evaluator *own = &job->stages.items[i]->own,
                            *other = &job->stages.items[i]->other;
        if (own->status)
            verification->error = mil_arena_strdup(verification->arena, own->message);
        else if (other->status)
            verification->error = mil_arena_printf(verification->arena, "`%s`: %s",
                                                   other->program->path, other->message);
        if (own->status || other->status)
            verification->status = own->status ? own->status : other->status;
    }
}

static mil_verify_request with_defaults(const mil_verify_request *given) {
    mil_verify_request request = given ? *given : (mil_verify_request){0};
    if (request.tolerance == 0)
        request.tolerance = MIL_DEFAULT_TOLERANCE;
    if (request.budget == 0)
        request.budget = DEFAULT_BUDGET_SECONDS;
    if (!request.steps)
        request.steps = request.expected_count ? 1 : MIL_DEFAULT_STEPS;
    return request;
}

mil_eval_status mil_verify(const mil_program *program, const mil_verify_request *request,
                           mil_verification **verification) {
    mil_verification *outcome = *verification = calloc(1, sizeof *outcome);
    if (!outcome)
        return MIL_EVAL_NO_RESOURCE;
    verifying job = {outcome, program, with_defaults(request)};
    job.deadline = now() + job.request.budget;
    *outcome = (mil_verification){mil_arena_new(), MIL_EVAL_NO_RESOURCE,
                                  mil_verification_error(NULL), job.request.tolerance};
    if (outcome->arena && !mil_arena_run(outcome->arena, verify, &job))
        mil_arena_run(outcome->arena, report_failure, &job);
    for (size_t i = 0; i < job.stages.count; i++) {
        mil_thread_pool_stop(&job.stages.items[i]->own.threads);
        mil_thread_pool_stop(&job.stages.items[i]->other.threads);
    }
    mil_arena_free(job.arena);
    return outcome->status;
}
