// Findings, and the list that collects them. Messages are lower-case phrases with no full stop,
// with code in `backticks`; the message says what is wrong, the help how to mend it.
#pragma once

#include "base/rule.h"
#include "base/source.h"

typedef struct {
    mil_span span; // empty for an insertion
    const char *replacement;
} mil_edit;

// A safe fix keeps what the author meant; an unsafe one guesses it, or changes the interface.
typedef enum { MIL_FIX_SAFE, MIL_FIX_UNSAFE } mil_fix_safety;

typedef struct mil_diagnostics mil_diagnostics;

struct mil_diagnostic {
    mil_diagnostics *list;
    const mil_rule *rule;
    mil_severity severity;
    mil_span span;
    const char *message;
    const char *help;    // or NULL
    const char *related; // about a second place, or NULL
    mil_span related_span;
    MIL_VECTOR(mil_edit) edits; // together, one fix
    mil_fix_safety safety;

    // Filled in when a check ends.
    const char *function; // or NULL
    const char *op_name;  // the `name` attribute of the statement, or NULL
    mil_position start, end, related_start;
};

// How often a rule has fired at one severity.
typedef struct {
    const mil_rule *rule;
    mil_severity severity;
    size_t count; // those beyond MIL_MAX_FINDINGS_PER_RULE are counted but not kept
} mil_tally;

struct mil_diagnostics {
    mil_arena *arena;
    MIL_VECTOR(mil_diagnostic *) kept;
    MIL_VECTOR(mil_tally) tallies;
    // Optional: says which findings the user has silenced.
    bool (*is_silenced)(const void *context, const mil_rule *rule, mil_span span);
    const void *silence_context;
    size_t silenced;
};

// Both return NULL for a finding that is not kept. The functions below accept that NULL.
mil_diagnostic *mil_diagnose(mil_diagnostics *list, const mil_rule *rule, mil_span span,
                             const char *format, ...) MIL_PRINTF(4, 5) MIL_COLD;
mil_diagnostic *mil_diagnose_as(mil_diagnostics *list, const mil_rule *rule, mil_severity severity,
                                mil_span span, const char *format, ...) MIL_PRINTF(5, 6) MIL_COLD;
mil_diagnostic *mil_vdiagnose(mil_diagnostics *list, const mil_rule *rule, mil_severity severity,
                              mil_span span, const char *format, va_list arguments)
    MIL_PRINTF(5, 0) MIL_COLD;

void mil_help(mil_diagnostic *diagnostic, const char *format, ...) MIL_PRINTF(2, 3);
void mil_relate(mil_diagnostic *diagnostic, mil_span span, const char *format, ...)
    MIL_PRINTF(3, 4);
// Adds an edit to the diagnostic's fix, which is unsafe if any of its edits is.
void mil_fix(mil_diagnostic *diagnostic, mil_fix_safety safety, mil_span span, const char *format,
             ...) MIL_PRINTF(4, 5);

// Adds another list's findings, through this list's filter. They go on borrowing its strings.
void mil_diagnostics_merge(mil_diagnostics *list, const mil_diagnostics *other);
// Findings of a severity, kept or not, in one family ("syntax/") or, for "", in all.
size_t mil_diagnostics_count(const mil_diagnostics *list, mil_severity severity,
                             const char *family);
size_t mil_diagnostics_omitted(const mil_diagnostics *list);
