// Writes a mended model as a .mlmodelc folder, whole or not at all. Each function returns NULL, or
// a sentence that says why not.
#pragma once

#include "ast/program.h"

const char *mil_bundle_output_fault(mil_arena *arena, const mil_program *original,
                                    const char *output);

// Of a bundle, all that did not change is copied. Any other program becomes a model.mil and its
// weights, which is all that the direct route reads.
const char *mil_write_bundle(mil_arena *arena, const mil_program *original,
                             const mil_program *mended, const char *output,
                             bool (*is_cancelled)(void));
