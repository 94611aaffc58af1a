// Where a finding is, for the formats that point into a repository's files.
#pragma once

#include "ast/program.h"

// The file itself, not its bundle, and without a leading `./`.
const char *mil_reported_file(const mil_program *program);

// False where a finding's line is not one of that file: a package's are those that `show` prints.
static inline bool mil_has_own_lines(const mil_program *program) {
    return program->source.length && program->origin == MIL_FROM_TEXT;
}

// What stands in for the position then, or NULL: "at line 8 of `milgate show`, in main".
const char *mil_place_in_words(mil_arena *arena, const mil_program *program,
                               const mil_diagnostic *finding);
