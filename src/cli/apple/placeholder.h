// Weight files for programs that come without theirs. Apple's verdict rarely depends on the
// numbers.
#pragma once

#include "ast/program.h"

// Writes a file with a sound record and made-up data for each blob that shares this one's path.
// Returns 0 or an errno value.
int cli_make_placeholder_weights(mil_arena *arena, const mil_program *program, const mil_blob *blob,
                                 const char *file);
