#include "verify/reference.h"

#include <math.h>

#include "check/target/flow.h"
#include "eval/difference.h"
#include "verify/counterparts.h"
#include "verify/judge.h"

typedef struct {
    mil_arena *arena;
    mil_reference_run run;
    bool has_nan;
} recording;

static void record(void *context, const mil_model_stage *written,
                   const mil_eval_function *function) {
    recording *job = context;
    for (size_t i = 0; i < function->outputs.count; i++) {
        const mil_eval_port *port = mil_eval_port_at(&function->outputs, i);
        if (mil_is_label(port->host.variable))
            continue;
        mil_datum *copy = mil_datum_new(job->arena, &port->datum->type);
        memcpy(copy->elements, port->datum->elements, mil_datum_bytes(copy));
        mil_range range = mil_range_of(&function->frame->evaluator->simd, mil_numbers_in(copy));
        job->has_nan |= range.nans > 0;
        MIL_PUSH(job->arena, job->run.outputs,
                 (mil_reference_output){written->function, mil_eval_port_name(port), copy,
                                        range.nans, range.infinities});
    }
}

static recording run_widened(mil_arena *arena, mil_input_source source) {
    recording job = {arena, {source}};
    job.run.outcome =
        mil_predict(arena, &(mil_prediction){source, mil_list_stages(arena, source.original), true,
                                             .see_outputs = record, .context = &job});
    return job;
}

// Made-up inputs may be such that the program has no result. Plainer ones may fare better.
mil_reference_run mil_run_reference(mil_arena *arena, const mil_program *program,
                                    const mil_verify_request *request) {
    recording first = run_widened(arena, (mil_input_source){program, request});
    if (first.run.outcome.made_up && (first.has_nan || first.run.outcome.status == MIL_EVAL_FAULT))
        return run_widened(arena, (mil_input_source){program, request, .is_plain = true}).run;
    return first.run;
}

typedef struct {
    const mil_reference_run *reference;
    size_t next;
    double *errors;
} comparing;

static double error_of(const mil_simd *simd, const mil_datum *tested, const mil_datum *reference) {
    if (!mil_same_but_for_ones(&tested->type, &reference->type))
        return INFINITY;
    mil_deviation deviation =
        mil_deviation_of(simd, mil_numbers_in(tested), mil_numbers_in(reference));
    return deviation.for_finite > deviation.below_range ? INFINITY
                                                        : deviation.difference.relative_error;
}

static void compare(void *context, const mil_model_stage *written,
                    const mil_eval_function *function) {
    comparing *job = context;
    mil_evaluator *evaluator = function->frame->evaluator;
    mil_arena *arena = evaluator->request;
    mil_host_ports ports = mil_outputs_and_states(arena, written->program, written->function);
    mil_port_index originals = mil_index_ports(arena, &ports);
    mil_port_index outputs = mil_index_ports(arena, &function->outputs);
    for (; job->next < job->reference->outputs.count; job->next++) {
        const mil_reference_output *output = &job->reference->outputs.items[job->next];
        if (output->function != written->function)
            break;
        mil_host_ports parts = mil_counterparts(&outputs, output->name, &originals);
        // A state that is only read becomes an input alone.
        if (!parts.count && !mil_is_state(mil_indexed_port(&originals, output->name)->variable))
            mil_fail_request(evaluator, MIL_EVAL_BAD_REQUEST, "it has no output `%s`",
                             output->name);
        job->errors[job->next] =
            parts.count
                ? error_of(&evaluator->simd,
                           mil_join_parts(evaluator, &parts, &output->datum->type), output->datum)
                : 0;
    }
}

mil_prediction_outcome mil_errors_against(mil_arena *arena, const mil_reference_run *reference,
                                          const mil_program *revision, bool is_widened,
                                          double *errors) {
    return mil_predict(arena, &(mil_prediction){reference->source, mil_list_stages(arena, revision),
                                                is_widened, .see_outputs = compare,
                                                .context = &(comparing){reference, 0, errors}});
}
