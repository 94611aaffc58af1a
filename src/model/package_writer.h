// Writes a model as a .mlpackage. It appears whole or not at all, and replaces only a package.
#pragma once

#include "ast/program.h"

typedef struct {
    // As loaded, with its stages. Of a package or .mlmodel, all that was not revised is kept.
    const mil_program *original;
    // For each stage in order, a whole and valid program to take its place, or NULL to keep it.
    // The array may be NULL too.
    const mil_program *const *revised;
    const char *output;
    // Asked between pieces of the work, which is given up if it returns true. May be NULL.
    bool (*is_cancelled)(void);
    bool may_lack_weights; // a weight file that is missing is left out, and is no fault
} mil_packing;

// Returns NULL, or a sentence that says why nothing was written. Call it under mil_arena_run.
const char *mil_write_package(mil_arena *arena, const mil_packing *packing);

// NULL, or why `output` cannot take a package of `original`: to be known before any long work.
const char *mil_package_output_fault(mil_arena *arena, const mil_program *original,
                                     const char *output);
