// The statements that rewrites leave unused. Rewrites are made apart from each other, so only the
// text that has them all shows whether a value that they shared is still read.
#pragma once

#include "ast/program.h"
#include "fix/changes.h"

// Sorted edits that delete from `after` what nothing reads. A statement stays if it was so in
// `before` and has not been rewritten, touches a state, holds a comment, or has a directive.
mil_edits mil_dead_code_edits(mil_arena *arena, const mil_program *before, const mil_program *after,
                              const mil_changes *changes);
