// Writes a mended program as a text file, with its weights. Both files appear, or neither. Each
// function returns NULL, or a sentence that says why not.
#pragma once

#include "ast/program.h"

// Replaces the original's files, unless they have changed since they were read.
const char *mil_write_in_place(mil_arena *arena, const mil_program *original,
                               const mil_program *mended);
// The weights of NAME.mil go to NAME.weights.bin, unless those that it names are at hand there or
// are to be omitted.
const char *mil_write_text_copy(mil_arena *arena, const mil_program *original,
                                const mil_program *mended, const char *output, bool omits_weights);
