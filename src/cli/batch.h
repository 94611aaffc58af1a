// Work on many inputs: done on several threads, but delivered in order, so that the output does
// not depend on their number.
#pragma once

#include "base/arena.h"

typedef struct {
    size_t count;
    unsigned threads;
    void *context;
    // On any thread, under mil_arena_run, with an arena for this item alone.
    void *(*work)(void *context, size_t index, mil_arena *arena);
    // For one item at a time, in order, also under mil_arena_run; afterwards the arena is freed.
    void (*deliver)(void *context, size_t index, void *product, mil_arena *arena);
    // Optional: an arena that `deliver` may allocate from, and that nothing else uses meanwhile.
    mil_arena *kept;
} cli_batch;

// False if memory ran out.
bool cli_run_batch(const cli_batch *batch);
