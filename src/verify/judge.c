#include "verify/judge.h"

#include <math.h>

#include "ast/printer.h"
#include "eval/difference.h"
#include "ops/query.h"
#include "verify/blame.h"
#include "verify/counterparts.h"

// Rounding alone takes the worst element a few times as far as the whole.
enum { ELEMENT_SLACK = 5 };

typedef struct {
    mil_verification *verification;
    mil_evaluator *evaluator;
    mil_verified_run *run;
    const mil_lockstep *lockstep;
    const mil_error_origin *origins;
} judging;

// One output or several, and what they are held against.
typedef struct {
    const char *name;
    mil_host_ports parts;
    mil_reference_kind kind;
    mil_type type;
    mil_element_run numbers;
} pairing;

typedef MIL_VECTOR(pairing) pairings;

// Whether a choice fell otherwise at a near tie, and the widened run's choice would do.
static bool is_near_but_for_tie(const judging *job, const pairing *pair) {
    mil_host_ports parts = {0};
    bool has_tie = false;
    for (size_t i = 0; i < pair->parts.count; i++) {
        const mil_variable *variable = pair->parts.items[i]->variable;
        has_tie |= job->origins[variable->index].tie != NULL;
        MIL_PUSH(
            job->evaluator->request, parts,
            &mil_eval_port_named(&job->lockstep->widened->outputs, variable->name->text)->host);
    }
    if (!has_tie)
        return false;
    mil_element_run widened = mil_numbers_in(mil_join_parts(job->evaluator, &parts, &pair->type));
    return widened.count == pair->numbers.count &&
           mil_deviation_of(&job->evaluator->simd, widened, pair->numbers)
                   .difference.relative_error <= job->verification->tolerance;
}

// After a collapse, each element must be near.
static bool is_near(const judging *job, const pairing *pair, const mil_difference *difference) {
    uint32_t index = pair->parts.items[0]->variable->index;
    const mil_measurement *measured = &job->lockstep->measurements[index];
    double tolerance = job->verification->tolerance;
    if (job->origins[index].collapse && pair->kind == MIL_VERSUS_WIDENED &&
        measured->largest_gap > (double)ELEMENT_SLACK * tolerance * measured->peak)
        return false;
    return difference->relative_error <= tolerance ||
           (difference->count == pair->numbers.count && is_near_but_for_tie(job, pair));
}

// A size that depends on the numbers may differ in the widened run, which is a failure like any.
static void judge(const judging *job, const pairing *pair) {
    mil_evaluator *evaluator = job->evaluator;
    const mil_type *type = &pair->type;
    const mil_datum *datum = mil_join_parts(evaluator, &pair->parts, type);
    mil_verified_output output = {
        job->run->function->name->text,
        mil_intern(&job->verification->names, mil_text_of(pair->name))->text,
        job->run->index,
        pair->kind,
        {datum->count, datum->count, .relative_error = INFINITY, .largest_at = -1}};
    if (mil_same_but_for_ones(&datum->type, type)) {
        mil_element_run tested = mil_numbers_in(datum);
        mil_deviation deviation = mil_deviation_of(&evaluator->simd, tested, pair->numbers);
        mil_count_agreeing_rows(&evaluator->simd, tested, pair->numbers, type,
                                &deviation.difference);
        output.difference = deviation.difference;
        output.nans = deviation.nans;
    } else if (pair->kind != MIL_VERSUS_WIDENED) {
        mil_fail_request(
            evaluator, MIL_EVAL_BAD_REQUEST,
            pair->parts.count > 1 ? "the parts of output `%s`, of which the first has the shape "
                                    "%s, do not join to what %s has, %s"
                                  : "output `%s` has the shape %s, but %s has %s",
            output.name, mil_dims_string(evaluator->request, datum->dims, datum->type.rank),
            pair->kind == MIL_VERSUS_OTHER ? "the other program's" : "what is expected",
            mil_dims_string(evaluator->request, type->dims, type->rank));
    }
    output.is_ok =
        is_near(job, pair, &output.difference) && !output.difference.not_finite && !output.nans;
    MIL_PUSH(job->verification->arena, job->verification->outputs, output);
    job->run->output_count++;
    job->run->error = fmax(job->run->error, output.difference.relative_error);
    job->run->is_ok &= output.is_ok;
}

// Pairing

bool mil_is_label(const mil_variable *output) {
    return (mil_type_is_tensor(output->type) && output->type->dtype == MIL_STRING) ||
           (mil_op_kind_of(output->op) == MIL_OP_classify && output == output->op->results);
}

static pairing pair_with(const char *name, mil_host_ports parts, mil_reference_kind kind,
                         const mil_datum *reference) {
    return (pairing){name, parts, kind, reference->type, mil_numbers_in(reference)};
}

static mil_host_ports only(const mil_host_ports *ports, size_t index) {
    return (mil_host_ports){&ports->items[index], 1};
}

static void pair_expected(const mil_verify_request *request, const mil_port_index *outputs,
                          pairings *pairs) {
    for (size_t i = 0; i < request->expected_count; i++) {
        const mil_array *expected = &request->expected[i];
        pairing pair = {expected->name, mil_counterparts(outputs, expected->name, NULL),
                        MIL_VERSUS_EXPECTED};
        if (!pair.parts.count || !mil_array_type(expected, &pair.type))
            continue;
        pair.numbers = mil_array_numbers(expected, &pair.type);
        MIL_PUSH(outputs->arena, *pairs, pair);
    }
}

static void mark(bool *is_paired, const mil_host_ports *ports) {
    for (size_t i = 0; i < ports->count; i++)
        is_paired[ports->items[i]->variable->index] = true;
}

static void note_unpaired(mil_verification *verification, const mil_eval_function *other,
                          const bool *is_paired) {
    for (size_t i = 0; i < other->outputs.count; i++) {
        const mil_eval_port *port = mil_eval_port_at(&other->outputs, i);
        if (!is_paired[port->host.variable->index] && !mil_is_label(port->host.variable) &&
            !mil_port_is_state(port))
            mil_note_omission(
                verification,
                mil_arena_printf(
                    other->frame->evaluator->request,
                    "The other model's output `%s` has no counterpart, and was not compared.",
                    mil_eval_port_name(port)));
    }
}

// Either program may be the mended one. The only output of one answers to the only output of the
// other, whatever their names.
static void pair_other(mil_verification *verification, const mil_sides *sides,
                       const mil_port_index *outputs, pairings *pairs) {
    const mil_eval_function *target = sides->of[MIL_SIDE_TARGET],
                            *other = sides->of[MIL_SIDE_OTHER];
    mil_arena *arena = outputs->arena;
    mil_port_index others = mil_index_ports(arena, &other->outputs);
    bool *is_paired = MIL_NEW(arena, bool, target->frame->function->variable_count);
    bool *is_other_paired = MIL_NEW(arena, bool, other->frame->function->variable_count);
    bool are_single = target->outputs.count == 1 && other->outputs.count == 1;
    for (size_t i = 0; !are_single && i < other->outputs.count; i++) {
        const mil_eval_port *port = mil_eval_port_at(&other->outputs, i);
        const char *name = mil_eval_port_name(port);
        mil_host_ports parts = mil_counterparts(outputs, name, &others);
        mark(is_paired, &parts);
        is_other_paired[port->host.variable->index] = parts.count;
        if (parts.count)
            MIL_PUSH(arena, *pairs, pair_with(name, parts, MIL_VERSUS_OTHER, port->datum));
    }
    for (size_t i = 0; i < target->outputs.count; i++) {
        const mil_eval_port *port = mil_eval_port_at(&target->outputs, i);
        const char *name = mil_eval_port_name(port);
        if (is_paired[port->host.variable->index] || mil_is_label(port->host.variable))
            continue;
        mil_evaluator *evaluator = other->frame->evaluator;
        mil_host_ports parts =
            are_single ? other->outputs : mil_counterparts(&others, name, outputs);
        mark(is_other_paired, &parts);
        if (parts.count)
            MIL_PUSH(arena, *pairs,
                     pair_with(name, only(&target->outputs, i), MIL_VERSUS_OTHER,
                               mil_join_parts(evaluator, &parts, &port->datum->type)));
        else if (!mil_port_is_state(port))
            mil_fail_request(evaluator, MIL_EVAL_BAD_REQUEST, "it has no output `%s`", name);
    }
    note_unpaired(verification, other, is_other_paired);
}

void mil_judge_outputs(mil_verification *verification, const mil_verify_request *request,
                       const mil_sides *sides, const mil_lockstep *lockstep,
                       mil_verified_run *run) {
    const mil_eval_function *target = sides->of[MIL_SIDE_TARGET];
    mil_arena *arena = target->frame->evaluator->request;
    judging job = {verification, target->frame->evaluator, run, lockstep,
                   mil_trace_origins(arena, lockstep, verification->tolerance)};
    verification->outputs.count = run->first_output;
    run->output_count = 0;
    run->error = 0;
    run->is_ok = true;

    mil_port_index outputs = mil_index_ports(arena, &target->outputs);
    pairings pairs = {0};
    pair_expected(request, &outputs, &pairs);
    if (sides->of[MIL_SIDE_OTHER])
        pair_other(verification, sides, &outputs, &pairs);
    // A joined output follows the last of its parts.
    for (size_t i = 0; i < target->outputs.count; i++) {
        const mil_host_port *port = target->outputs.items[i];
        if (mil_is_label(port->variable))
            continue;
        pairing own =
            pair_with(port->variable->name->text, only(&target->outputs, i), MIL_VERSUS_WIDENED,
                      mil_eval_port_at(&sides->of[MIL_SIDE_WIDENED]->outputs, i)->datum);
        judge(&job, &own);
        for (size_t j = 0; j < pairs.count; j++)
            if (MIL_LAST(pairs.items[j].parts) == port)
                judge(&job, &pairs.items[j]);
    }
}

const char *mil_check_expected(mil_arena *arena, const mil_program *program,
                               const mil_function *function, const mil_array *expected) {
    mil_type type;
    if (!mil_array_type(expected, &type))
        return mil_arena_printf(arena, "what is expected of `%s` is no array of numbers",
                                expected->name);
    mil_host_ports outputs = mil_outputs_and_states(arena, program, function);
    mil_port_index index = mil_index_ports(arena, &outputs);
    mil_host_ports parts = mil_counterparts(&index, expected->name, NULL);
    if (!parts.count)
        return mil_find_port(arena, function, &outputs, &(mil_transfer){"output", expected->name},
                             &(mil_host_port *){NULL});
    return mil_is_label(parts.items[0]->variable)
               ? mil_arena_printf(arena, "`%s` is a label; expect its probabilities instead",
                                  expected->name)
               : NULL;
}
