// A whole model in protobuf, with the plan for its weight files.
#pragma once

#include "model/packing/weights.h"

typedef struct {
    const char *fault; // or NULL
    mil_text bytes;
    mil_packed_weights weights;
} mil_packed_model;

// The arguments are as in mil_packing. Nothing is written.
mil_packed_model mil_pack_model(mil_arena *arena, const mil_program *original,
                                const mil_program *const *revised);
