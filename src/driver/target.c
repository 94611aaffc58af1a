#include "driver/target.h"

#include "check/target/flow.h"
#include "check/target/merge.h"
#include "check/target/obstacles.h"
#include "check/target/selection.h"
#include "check/target/wording.h"
#include "driver/findings.h"
#include "plan/bounds.h"

struct mil_target_check {
    mil_checker *checker;
    mil_target target;
    const bool *faulty;  // NULL unless the user is shown an error: a silenced one hides no obstacle
    const uint8_t *uses; // made for the first shape
    bool has_shape_error, wants_plan;
    mil_obstacles declared, found;
    mil_obstacle_merger merger;
    mil_plan_chooser plans;
};

static bool silences(void *context, const mil_diagnostic *candidate) {
    const mil_checker *checker = context;
    return mil_silence_finding(checker->result, candidate);
}

static void report(mil_checker *checker, const mil_selection *selection) {
    for (size_t i = 0; i < selection->findings.count; i++) {
        const mil_obstacle *obstacle = selection->findings.items[i].obstacle;
        if (obstacle->op && checker->refused_by_coreml[obstacle->op->index])
            continue;
        mil_diagnostic *finding = mil_diagnose_obstacle(
            checker->diagnostics, obstacle, checker->target, selection->findings.items[i].more_ops);
        if (finding)
            MIL_PUSH(
                checker->scratch, checker->target_findings,
                (mil_target_finding){finding, checker->function, obstacle->op, obstacle->tensor});
    }
}

mil_target_check *mil_begin_target_check(mil_checker *checker) {
    const mil_function *function = checker->function;
    mil_arena *arena = checker->function_scratch;
    mil_target target = checker->target;
    const mil_options *options = &checker->result->options;
    bool shows_errors = mil_stays_invalid(checker->result);
    bool is_valid = !function->broken && (checker->all_ops_valid || !shows_errors);
    mil_target_check check = {
        .checker = checker,
        .target = target,
        .faulty = shows_errors ? checker->faulty : NULL,
        .wants_plan = is_valid &&
                      (!target.is_direct || options->with_plans || mil_has_bounds(options->bounds)),
        .declared = mil_find_declaration_obstacles(arena, function, target),
        .merger = {arena, function, target},
        .plans = {checker->result->arena},
    };
    return mil_arena_copy(arena, &check, 1, sizeof check);
}

void mil_examine_as_written(mil_target_check *check) {
    const mil_checker *checker = check->checker;
    check->found = mil_find_obstacles(checker->function_scratch, checker->function, check->faulty,
                                      check->target);
    if (check->wants_plan)
        mil_plan_shape(&check->plans, NULL, &check->declared, &check->found);
}

// A specialised graph marks as broken each op that is invalid, at this shape or as written.
static const bool *no_faulty_ops(mil_arena *arena, const mil_function *function) {
    return MIL_NEW(arena, bool, function->op_count);
}

void mil_examine_at_shape(mil_target_check *check, mil_arena *scratch, const mil_shape_case *shape,
                          const mil_function *function, bool has_error) {
    const mil_checker *checker = check->checker;
    if (!check->uses)
        check->uses = mil_find_uses(checker->function_scratch, checker->function);
    const bool *faulty = check->faulty || has_error ? no_faulty_ops(scratch, function) : NULL;
    mil_obstacles found =
        mil_find_obstacles_at_shape(scratch, function, check->uses, faulty, check->target);
    mil_merge_obstacles(&check->merger, shape, &found);
    // A shape that does not work has no share worth the name.
    if (check->wants_plan && (!has_error || !check->plans.shown))
        mil_plan_shape(&check->plans, shape, &check->declared, &found);
    check->has_shape_error |= has_error;
}

static void report_plan(mil_target_check *check, mil_selection *selection) {
    const mil_checker *checker = check->checker;
    mil_result *result = checker->result;
    MIL_PUSH(result->arena, result->plans, mil_chosen_plan(&check->plans));
    if ((!checker->all_ops_valid || check->has_shape_error) && mil_stays_invalid(result))
        return;
    mil_obstacles broken = mil_find_broken_bounds(selection->arena, &check->plans, check->target,
                                                  result->options.bounds);
    mil_select_obstacles(selection, &broken);
}

void mil_end_target_check(mil_target_check *check) {
    mil_checker *checker = check->checker;
    if (check->merger.shape_count)
        check->found = mil_merged_obstacles(&check->merger);
    mil_selection selection = {checker->function_scratch, silences, checker,
                               checker->result->options.lists_each_op};
    mil_select_obstacles(&selection, &check->declared);
    mil_select_obstacles(&selection, &check->found);
    if (check->wants_plan)
        report_plan(check, &selection);
    report(checker, &selection);
}

void mil_check_target_program(mil_checker *checker) {
    mil_target target = checker->target;
    mil_obstacles found = mil_find_program_obstacles(checker->scratch, checker->program, target);
    mil_selection selection = {checker->scratch, silences, checker};
    mil_select_obstacles(&selection, &found);
    report(checker, &selection);
}
