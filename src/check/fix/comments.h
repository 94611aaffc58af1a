// No fix loses a comment.
#pragma once

#include "ast/program.h"

// Puts the comments that an edit would delete ahead of its replacement.
void mil_keep_comments(mil_arena *arena, const mil_program *program, mil_edit *edit);

// The spaces and tabs that start the offset's line.
mil_text mil_indent_at(const mil_source *source, uint32_t offset);
