// What the fuzz targets share.
#pragma once

#include <stdint.h>
#include <stdlib.h>

#include "ast/program.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// A property that must hold, whatever the build does with assert.
#define REQUIRE(condition) ((condition) ? (void)0 : abort())

// Whether to do one of several costly steps. Under libFuzzer each input does one, so that more
// inputs are tried; a replay does all.
static inline bool has_turn(size_t size, size_t step, size_t steps) {
#if defined(TAKES_TURNS)
    return size % steps == step;
#else
    (void)size;
    return step < steps;
#endif
}

// Writes a file of this name in a folder that is removed at exit. The path lasts until the next
// call.
const char *scratch_file(const char *name, const uint8_t *data, size_t size);

// Checks a program and frees it. Every finding must lie within the text, and a report must render.
void check_and_free(mil_program *program, const char *route, const char *targets);
// Calls `work` with a NUL-terminated copy of the input, in an arena that is then freed.
void with_copy(const uint8_t *data, size_t size, void (*work)(mil_arena *arena, mil_text bytes));
