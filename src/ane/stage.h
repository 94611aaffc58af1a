// Staging: the checked text and its weights as one self-contained folder, since Apple's compiler
// is sandboxed to a single one.
#pragma once

#include "ane/outcome.h"
#include "ast/program.h"

// The folder exists and is empty. The text loses its comments but keeps its line numbers, and a
// weight file from outside `@model_path` gets a new name. After a failure the caller clears up.
bool mil_stage(const mil_pass *pass, const char *folder, mil_outcome *outcome);

typedef struct {
    bool keep_comments;
    // Makes the file for a blob's path, in place of a copy. Returns 0 or an errno value.
    int (*make_weights)(mil_arena *arena, const mil_program *program, const mil_blob *blob,
                        const char *file);
} mil_staging;

bool mil_stage_as(const mil_pass *pass, const mil_staging *how, const char *folder,
                  mil_outcome *outcome);
