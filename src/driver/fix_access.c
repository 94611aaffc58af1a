// The public view of a finding's fix.
#include "ast/program.h"

const char *mil_program_source(const mil_program *program, size_t *length) {
    *length = program->source.length;
    return program->source.text;
}

const char *mil_diagnostic_edit(const mil_diagnostic *diagnostic, size_t index, size_t *start,
                                size_t *end) {
    if (index >= diagnostic->edits.count)
        return NULL;
    const mil_edit *edit = &diagnostic->edits.items[index];
    *start = edit->span.start;
    *end = edit->span.end;
    return edit->replacement;
}

bool mil_diagnostic_fix_is_safe(const mil_diagnostic *diagnostic) {
    return diagnostic->edits.count && diagnostic->safety == MIL_FIX_SAFE;
}

const char *mil_diagnostic_assumption(const mil_diagnostic *diagnostic) {
    return diagnostic->edits.count ? diagnostic->assumption : NULL;
}
