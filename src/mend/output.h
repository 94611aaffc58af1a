// Writes a mended model. Each function returns NULL, or a sentence that says why nothing is
// written.
#pragma once

#include "mend/mending.h"

// To be known before any long work. A NULL output means in place.
const char *mil_output_fault(mil_arena *arena, const mil_program *original, const char *output);

// `is_cancelled` is asked between pieces of a long job, and may be NULL.
const char *mil_write_mending(mil_arena *arena, const mil_mending *mending, const char *output,
                              bool (*is_cancelled)(void));
