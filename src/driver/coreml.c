#include "driver/coreml.h"

#include "check/coreml/failures.h"
#include "check/target/merge.h"
#include "check/target/selection.h"
#include "check/target/wording.h"
#include "driver/findings.h"

struct mil_coreml_check {
    mil_checker *checker;
    mil_obstacle_merger merger;
};

static bool silences(void *result, const mil_diagnostic *candidate) {
    return mil_silence_finding(result, candidate);
}

static void report(mil_checker *checker, mil_arena *arena, const mil_obstacles *found) {
    mil_selection selection = {arena, silences, checker->result,
                               checker->result->options.lists_each_op};
    mil_select_obstacles(&selection, found);
    for (size_t i = 0; i < selection.findings.count; i++) {
        mil_selected selected = selection.findings.items[i];
        mil_diagnostic *finding = mil_diagnose_obstacle(checker->diagnostics, selected.obstacle,
                                                        checker->target, selected.more_ops);
        if (finding && selected.obstacle->op)
            MIL_PUSH(checker->scratch, checker->target_findings,
                     (mil_target_finding){finding, checker->function, selected.obstacle->op,
                                          selected.obstacle->tensor});
        if (selected.obstacle->op && selected.obstacle->severity == MIL_ERROR)
            checker->refused_by_coreml[selected.obstacle->op->index] = true;
    }
}

mil_coreml_check *mil_begin_coreml_check(mil_checker *checker) {
    mil_arena *arena = checker->function_scratch;
    checker->refused_by_coreml = MIL_NEW(arena, bool, checker->function->op_count);
    if (checker->result->route != MIL_ROUTE_COREML)
        return NULL;
    mil_coreml_check check = {checker, {arena, checker->function, checker->target}};
    return mil_arena_copy(arena, &check, 1, sizeof check);
}

void mil_examine_coreml_at_shape(mil_coreml_check *check, mil_arena *scratch,
                                 const mil_shape_case *shape, const mil_function *function) {
    if (!check)
        return;
    mil_obstacles found = mil_find_sized_failures(scratch, function, NULL, check->checker->target);
    mil_merge_obstacles(&check->merger, shape, &found);
}

void mil_end_coreml_check(mil_coreml_check *check) {
    if (!check)
        return;
    mil_checker *checker = check->checker;
    mil_arena *arena = checker->function_scratch;
    mil_obstacles found = mil_find_failures(arena, checker->program, checker->function,
                                            checker->faulty, checker->target);
    report(checker, arena, &found);
    found = check->merger.shape_count ? mil_merged_obstacles(&check->merger)
                                      : mil_find_sized_failures(arena, checker->function,
                                                                checker->faulty, checker->target);
    report(checker, arena, &found);
}

void mil_check_coreml_model(mil_checker *checker) {
    if (checker->result->route != MIL_ROUTE_COREML || !mil_program_is_whole(checker->program))
        return;
    mil_obstacles found =
        mil_find_model_failures(checker->scratch, checker->program, checker->target);
    report(checker, checker->scratch, &found);
}
