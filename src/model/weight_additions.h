// The weights that rewrites add. They are a file in memory, MIL_ADDED_WEIGHTS_PATH, until
// weight_gather.h gives those that were kept a place in a real one.
//
// Mending builds each fix many times, so the same weight always gets the same place; and one that
// is part of another, scaled or not, is worked out as it is read, and takes no memory.
#pragma once

#include "graph/graph.h"
#include "model/weight_store.h"

// A store with the program's files in memory, that also takes additions. It is for the
// `weight_store` of every revision of the program, which one thread at a time may then check. It
// lives in the arena, and borrows from the program.
mil_weight_store *mil_store_for_additions(mil_arena *arena, const mil_program *program);

static inline bool mil_takes_added_weights(const mil_program *program) {
    return program->weight_store && program->weight_store->additions;
}

// For a program that takes added weights. Gives the offset in MIL_ADDED_WEIGHTS_PATH; or 0 if the
// source cannot be read, or scaling it overflows. A lack of memory fails `arena`.
uint64_t mil_add_weight(mil_arena *arena, const mil_program *program, const mil_new_weight *weight);
