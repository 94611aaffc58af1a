#include "base/diagnostic.h"

#include "base/limits.h"

// Leaves `result` pointing at the formatted text of the enclosing function's variadic arguments.
#define FORMAT_ARGUMENTS(result, arena, format)                                                    \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        (result) = mil_arena_vprintf((arena), format, arguments);                                  \
        va_end(arguments);                                                                         \
    } while (0)

static mil_tally *tally_of(mil_diagnostics *list, const mil_rule *rule, mil_severity severity) {
    for (size_t i = 0; i < list->tallies.count; i++)
        if (list->tallies.items[i].rule == rule && list->tallies.items[i].severity == severity)
            return &list->tallies.items[i];
    MIL_PUSH(list->arena, list->tallies, (mil_tally){rule, severity, 0});
    return &MIL_LAST(list->tallies);
}

static bool silences(const mil_diagnostics *list, const mil_rule *rule, mil_span span) {
    return list->is_silenced && list->is_silenced(list->silence_context, rule, span);
}

static mil_diagnostic *admit(mil_diagnostics *list, const mil_rule *rule, mil_severity severity,
                             mil_span span) {
    if (silences(list, rule, span)) {
        list->silenced++;
        return NULL;
    }
    if (++tally_of(list, rule, severity)->count > MIL_MAX_FINDINGS_PER_RULE)
        return NULL;
    mil_diagnostic *diagnostic = MIL_NEW(list->arena, mil_diagnostic, 1);
    *diagnostic = (mil_diagnostic){
        .list = list, .rule = rule, .severity = severity, .span = span, .message = ""};
    MIL_PUSH(list->arena, list->kept, diagnostic);
    return diagnostic;
}

mil_diagnostic *mil_vdiagnose(mil_diagnostics *list, const mil_rule *rule, mil_severity severity,
                              mil_span span, const char *format, va_list arguments) {
    mil_diagnostic *diagnostic = admit(list, rule, severity, span);
    if (diagnostic)
        diagnostic->message = mil_arena_vprintf(list->arena, format, arguments);
    return diagnostic;
}

mil_diagnostic *mil_diagnose_as(mil_diagnostics *list, const mil_rule *rule, mil_severity severity,
                                mil_span span, const char *format, ...) {
    mil_diagnostic *diagnostic = admit(list, rule, severity, span);
    if (diagnostic)
        FORMAT_ARGUMENTS(diagnostic->message, list->arena, format);
    return diagnostic;
}

mil_diagnostic *mil_diagnose(mil_diagnostics *list, const mil_rule *rule, mil_span span,
                             const char *format, ...) {
    mil_diagnostic *diagnostic = admit(list, rule, rule->severity, span);
    if (diagnostic)
        FORMAT_ARGUMENTS(diagnostic->message, list->arena, format);
    return diagnostic;
}

void mil_help(mil_diagnostic *diagnostic, const char *format, ...) {
    if (diagnostic)
        FORMAT_ARGUMENTS(diagnostic->help, diagnostic->list->arena, format);
}

void mil_relate(mil_diagnostic *diagnostic, mil_span span, const char *format, ...) {
    if (!diagnostic)
        return;
    diagnostic->related_span = span;
    FORMAT_ARGUMENTS(diagnostic->related, diagnostic->list->arena, format);
}

void mil_fix(mil_diagnostic *diagnostic, mil_fix_safety safety, mil_span span, const char *format,
             ...) {
    if (!diagnostic)
        return;
    mil_edit edit = {.span = span};
    FORMAT_ARGUMENTS(edit.replacement, diagnostic->list->arena, format);
    MIL_PUSH(diagnostic->list->arena, diagnostic->edits, edit);
    if (safety == MIL_FIX_UNSAFE)
        diagnostic->safety = MIL_FIX_UNSAFE;
}

static size_t omitted_from(const mil_tally *tally) {
    return tally->count > MIL_MAX_FINDINGS_PER_RULE ? tally->count - MIL_MAX_FINDINGS_PER_RULE : 0;
}

void mil_diagnostics_merge(mil_diagnostics *list, const mil_diagnostics *other) {
    for (size_t i = 0; i < other->kept.count; i++) {
        const mil_diagnostic *original = other->kept.items[i];
        mil_diagnostic *copy = admit(list, original->rule, original->severity, original->span);
        if (!copy)
            continue;
        *copy = *original;
        copy->list = list;
        copy->edits.items = NULL;
        copy->edits.count = copy->edits.capacity = 0;
        for (size_t e = 0; e < original->edits.count; e++)
            MIL_PUSH(list->arena, copy->edits, original->edits.items[e]);
    }
    for (size_t i = 0; i < other->tallies.count; i++) {
        const mil_tally *tally = &other->tallies.items[i];
        if (!omitted_from(tally))
            continue;
        if (silences(list, tally->rule, (mil_span){0, 0}))
            list->silenced += omitted_from(tally);
        else
            tally_of(list, tally->rule, tally->severity)->count += omitted_from(tally);
    }
}

size_t mil_diagnostics_count(const mil_diagnostics *list, mil_severity severity,
                             const char *family) {
    size_t count = 0;
    for (size_t i = 0; i < list->tallies.count; i++) {
        const mil_tally *tally = &list->tallies.items[i];
        if (tally->severity == severity && mil_rule_in_family(tally->rule, family))
            count += tally->count;
    }
    return count;
}

size_t mil_diagnostics_omitted(const mil_diagnostics *list) {
    size_t found = 0;
    for (size_t i = 0; i < list->tallies.count; i++)
        found += list->tallies.items[i].count;
    return found - list->kept.count;
}
