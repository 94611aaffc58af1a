// The public view of a result.
#include "driver/result.h"

#include <stdlib.h>

#include "check/releases.h"

mil_verdict mil_verdict_of(const mil_diagnostics *diagnostics) {
    if (mil_diagnostics_count(diagnostics, MIL_ERROR, "input/"))
        return MIL_UNREADABLE;
    if (mil_diagnostics_invalidate(diagnostics))
        return MIL_INVALID;
    return mil_diagnostics_count(diagnostics, MIL_ERROR, "") ? MIL_BLOCKED : MIL_PASS;
}

const char *mil_verdict_name(mil_verdict verdict) {
    static const char *const names[] = {[MIL_PASS] = "pass",
                                        [MIL_BLOCKED] = "blocked",
                                        [MIL_INVALID] = "invalid",
                                        [MIL_UNREADABLE] = "unreadable"};
    return names[verdict];
}

static size_t count_unchecked_ops(const mil_diagnostics *list) {
    size_t count = 0;
    for (size_t i = 0; i < list->tallies.count; i++) {
        const char *id = list->tallies.items[i].rule->id;
        if (strcmp(id, "mil/unknown-op") == 0 || strcmp(id, "mil/unchecked-op") == 0)
            count += list->tallies.items[i].count;
    }
    return count;
}

mil_unchecked mil_result_unchecked(const mil_result *result) {
    return (mil_unchecked){
        .ops = count_unchecked_ops(&result->diagnostics) + count_unchecked_ops(&result->silenced),
        .weights = result->options.no_weights ? result->program->blobs.count : 0,
    };
}

bool mil_result_rests_on_user(const mil_result *result) {
    size_t count =
        result->reliance ? mil_user_evidence_rows(result->options.evidence)->row_count : 0;
    for (size_t i = 0; i < count; i++)
        if (result->reliance[i] != MIL_ROW_UNUSED)
            return true;
    return false;
}

mil_unproven_count mil_result_unproven(const mil_result *result) {
    mil_target target = mil_options_target(&result->options, result->route);
    return mil_passes_for_ane(result) ? mil_count_unproven(result->program, &target)
                                      : (mil_unproven_count){0};
}

size_t mil_result_reservations(const mil_result *result, mil_reservation kind) {
    size_t silenced = 0;
    switch (kind) {
    case MIL_INFERRED_OPS: return mil_result_unproven(result).inferred;
    case MIL_UNRECORDED_OPS: return mil_result_unproven(result).unrecorded;
    case MIL_UNCHECKED_OPS: return mil_result_unchecked(result).ops;
    case MIL_UNCHECKED_WEIGHTS: return mil_result_unchecked(result).weights;
    case MIL_SILENCED_FINDINGS:
        for (size_t i = 0; i < result->silenced.tallies.count; i++)
            silenced += result->silenced.tallies.items[i].count;
    }
    return silenced;
}

bool mil_result_needs(const mil_result *result, unsigned *macos, unsigned *ios) {
    const mil_release_row *needed = mil_release_needed(result->program);
    *macos = needed ? needed->macos : 0;
    *ios = needed ? needed->ios : 0;
    return needed;
}

void mil_result_free(mil_result *result) {
    if (!result)
        return;
    mil_user_evidence_release(result->options.evidence);
    mil_arena_free(result->arena);
    free(result);
}

mil_verdict mil_result_verdict(const mil_result *result) {
    return result->verdict;
}

bool mil_result_ok(const mil_result *result) {
    return result->verdict == MIL_PASS &&
           !(result->options.strict &&
             mil_diagnostics_count(&result->diagnostics, MIL_WARNING, ""));
}

const mil_pass *mil_result_pass(const mil_result *result) {
    if (!result || !mil_result_ok(result) || result->route != MIL_ROUTE_DIRECT)
        return NULL;
    bool may_be_invalid =
        mil_diagnostics_invalidate(&result->silenced) || mil_result_unchecked(result).weights;
    return may_be_invalid ? NULL : &result->pass;
}

size_t mil_result_count(const mil_result *result) {
    return result->diagnostics.kept.count;
}

const mil_diagnostic *mil_result_diagnostic(const mil_result *result, size_t index) {
    return index < mil_result_count(result) ? result->diagnostics.kept.items[index] : NULL;
}

const char *mil_diagnostic_rule(const mil_diagnostic *diagnostic) {
    return diagnostic->rule->id;
}

mil_severity mil_diagnostic_severity(const mil_diagnostic *diagnostic) {
    return diagnostic->severity;
}

const char *mil_diagnostic_message(const mil_diagnostic *diagnostic) {
    return diagnostic->message;
}

const char *mil_diagnostic_help(const mil_diagnostic *diagnostic) {
    return diagnostic->help;
}

const char *mil_diagnostic_function(const mil_diagnostic *diagnostic) {
    return diagnostic->function;
}

const char *mil_diagnostic_shape(const mil_diagnostic *diagnostic, size_t index,
                                 const int64_t **sizes, size_t *rank) {
    if (!diagnostic->shapes || index >= diagnostic->shapes->count)
        return NULL;
    const mil_input_shape *shape = &diagnostic->shapes->items[index];
    *sizes = shape->sizes;
    *rank = shape->rank;
    return shape->input->text;
}

unsigned mil_diagnostic_line(const mil_diagnostic *diagnostic) {
    return diagnostic->start.line;
}

unsigned mil_diagnostic_column(const mil_diagnostic *diagnostic) {
    return diagnostic->start.column;
}

unsigned mil_diagnostic_end_line(const mil_diagnostic *diagnostic) {
    return diagnostic->end.line;
}

unsigned mil_diagnostic_end_column(const mil_diagnostic *diagnostic) {
    return diagnostic->end.column;
}

bool mil_is_target_family(mil_text name) {
    return !mil_text_starts_with(name, "mil/") && !mil_text_starts_with(name, "weights/") &&
           !mil_text_starts_with(name, "coreml/");
}

bool mil_result_has_sought(const mil_result *result, mil_text name) {
    // Some rules of the target read the values of weights.
    bool has_weights = !result->options.no_weights || !result->program->blobs.count;
    if (mil_is_target_family(name))
        return has_weights && result->route != MIL_ROUTE_NONE;
    if (mil_text_starts_with(name, "coreml/"))
        return result->route == MIL_ROUTE_COREML;
    return has_weights || !mil_text_starts_with(name, "weights/");
}
