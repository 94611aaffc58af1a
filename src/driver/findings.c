#include "driver/findings.h"

#include <stdlib.h>

#include "driver/baseline.h"
#include "driver/finding_index.h"
#include "driver/silence.h"
#include "model/input_rules.h"

static void require_weights_for_execution(mil_result *result) {
    const mil_program *program = result->program;
    if (!result->options.for_execution || !result->options.no_weights || !program->blobs.count)
        return;
    mil_help(mil_diagnose(
                 &result->diagnostics, &mil_rule_input_unreadable,
                 program->blobs.items[0]->path_span,
                 "this weight file is needed to compile or run the program, but may not be opened"),
             "leave out `--no-weights`");
}

void mil_begin_findings(mil_result *result, mil_arena *scratch) {
    mil_diagnostics *list = &result->diagnostics;
    list->cap = result->program->diagnostics.cap;
    list->silenced = &result->silenced;
    result->silenced.arena = result->arena;
    if (result->options.with_index)
        mil_start_finding_index(result);
    if (result->options.baseline)
        mil_start_baseline(result, scratch);
    mil_start_silencing(result, scratch);
    mil_diagnostics_merge(list, &result->program->diagnostics);
    require_weights_for_execution(result);
}

bool mil_silence_finding(mil_result *result, const mil_diagnostic *candidate) {
    const mil_diagnostics *list = &result->diagnostics;
    if (list->shows_invalidating && mil_invalidates(candidate->rule, candidate->severity))
        return false;
    if (!list->is_silenced(list->silence_context, candidate->rule, candidate->span) &&
        !(result->options.baseline && mil_baseline_accepts(result->options.baseline, candidate)))
        return false;
    mil_diagnose_as(&result->silenced, candidate->rule, candidate->severity, candidate->span, "%s",
                    candidate->message);
    return true;
}

bool mil_stays_invalid(const mil_result *result) {
    const mil_program_baseline *baseline = result->options.baseline;
    return mil_diagnostics_invalidate(&result->diagnostics) &&
           !(baseline && baseline->accepts_invalid && mil_program_is_whole(result->program));
}

static int compare_findings(const void *left, const void *right) {
    const mil_diagnostic *a = *(mil_diagnostic *const *)left, *b = *(mil_diagnostic *const *)right;
    if (a->span.start != b->span.start)
        return a->span.start < b->span.start ? -1 : 1;
    if (a->severity != b->severity)
        return a->severity > b->severity ? -1 : 1;
    int order = strcmp(a->rule->id, b->rule->id);
    return order ? order : strcmp(a->message, b->message);
}

static void name_surroundings(const mil_result *result, mil_diagnostic *finding) {
    const mil_function *function = mil_function_at(result->program, finding->span.start);
    if (!function)
        return;
    finding->function = function->name->length ? function->name->text : NULL;
    const mil_op *op = mil_op_at(function, finding->span.start);
    mil_text name;
    if (op && mil_value_string(mil_attribute_named(op->attributes, "name"), &name))
        finding->op_name = mil_arena_string(result->arena, name.data, name.length);
}

static void locate_findings(mil_result *result, mil_diagnostics *list, mil_arena *scratch) {
    if (list->kept.count)
        qsort(list->kept.items, list->kept.count, sizeof *list->kept.items, compare_findings);
    mil_locator locator = {.arena = scratch, .source = &result->program->source};
    for (size_t i = 0; i < list->kept.count; i++) {
        mil_diagnostic *finding = list->kept.items[i];
        finding->start = mil_locate(&locator, finding->span.start);
        finding->end = mil_locate(&locator, finding->span.end);
        if (finding->related)
            finding->related_start = mil_locate(&locator, finding->related_span.start);
        name_surroundings(result, finding);
    }
}

void mil_end_findings(mil_result *result, mil_arena *scratch) {
    if (result->options.baseline)
        mil_finish_baseline(result);
    result->diagnostics.is_silenced = NULL;
    locate_findings(result, &result->diagnostics, scratch);
    locate_findings(result, &result->silenced, scratch);
    result->verdict = mil_verdict_of(&result->diagnostics);
}
