// Runs the passes over a program, and makes a result of what they find.
#include <stdlib.h>

#include "check/checker.h"
#include "check/releases.h"
#include "check/weights.h"
#include "driver/coreml.h"
#include "driver/findings.h"
#include "driver/function.h"
#include "driver/silence.h"
#include "driver/target.h"
#include "parser/rules.h"

static void note_comments(mil_checker *checker) {
    const mil_program *program = checker->program;
    if (!program->comments.count || !mil_program_is_whole(program))
        return;
    mil_diagnostic *note =
        mil_diagnose(checker->diagnostics, &mil_rule_syntax_extension, program->comments.items[0],
                     "it is not known whether Apple's parser takes comments");
    mil_help(note, "`milgate compile` and `milgate show` give Apple's compiler plain text");
}

static void run_passes(mil_checker *checker) {
    const mil_program *program = checker->program;
    const mil_result *result = checker->result;
    if (result->route == MIL_ROUTE_DIRECT)
        note_comments(checker);

    if (result->route != MIL_ROUTE_NONE)
        mil_check_releases(program, &checker->target, checker->diagnostics, checker->scratch);
    if (!checker->no_weights)
        mil_check_weights(program, checker->diagnostics, checker->scratch);

    for (size_t i = 0; i < program->functions.count; i++)
        mil_check_function(checker, &program->functions.items[i]);
    if (result->route != MIL_ROUTE_NONE)
        mil_check_target_program(checker);
    mil_check_coreml_model(checker);
    mil_attach_fixes(checker);
}

static void check(void *context) {
    mil_result *result = context;
    const mil_options *options = &result->options;
    mil_checker checker = {
        .program = result->program,
        .target = mil_options_target(options, result->route),
        .with_fixes = options->with_fixes,
        .hides_repeats = options->hides_repeats && !options->with_fixes && !options->baseline,
        .no_weights = options->no_weights,
        .result = result,
        .diagnostics = &result->diagnostics,
        .scratch = mil_arena_child(result->arena),
    };
    checker.target.weights_of = options->no_weights ? NULL : result->program;
    if (options->evidence)
        result->reliance = checker.target.reliance =
            MIL_NEW(result->arena, uint8_t, checker.target.evidence->row_count);
    mil_begin_findings(result, checker.scratch);
    if (!mil_diagnostics_count(&result->program->diagnostics, MIL_ERROR, "input/"))
        run_passes(&checker);
    mil_report_unused_directives(result);
    mil_end_findings(result, checker.scratch);
    if (result->verdict == MIL_PASS && result->route != MIL_ROUTE_NONE)
        result->unproven = mil_find_unproven_ops(result->arena, result->program, checker.target);
    mil_arena_free(checker.scratch);
}

static mil_route route_for(const mil_program *program, const mil_options *options) {
    if (options->route != MIL_ROUTE_BY_INPUT)
        return options->route;
    return program->origin == MIL_FROM_PROTOBUF ? MIL_ROUTE_COREML : MIL_ROUTE_DIRECT;
}

mil_result *mil_check(const mil_program *program, const mil_options *options) {
    mil_result *result = program ? calloc(1, sizeof *result) : NULL;
    if (!result)
        return NULL;
    result->options = options ? *options : (mil_options){.with_fixes = true};
    mil_user_evidence_hold(result->options.evidence);
    result->program = program;
    result->route = route_for(program, &result->options);
    result->pass.result = result;
    result->diagnostics.arena = result->arena = mil_arena_new();
    if (result->arena && mil_arena_run(result->arena, check, result))
        return result;
    mil_result_free(result);
    return NULL;
}
