// The stand-in's compiler and chip. It knows a few elementwise ops: enough to show that the right
// numbers reach the right ports.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *symbol, *type;
    int64_t batches, depth, channels, height, width;
    int64_t batch_stride, depth_stride, plane_stride, row_stride;
    bool is_scalar;
    bool is_state;          // an input that a run writes back
    bool is_channels_first; // MIL's axes 1 and 2 are its channels and depth, not the reverse
    unsigned dtype;         // a mil_dtype
    uint32_t variable;
} engine_port;

typedef struct {
    const char *name;
    engine_port *inputs, *outputs; // not in the order declared
    size_t input_count, output_count;
    const struct engine_code *code;
} engine_procedure;

typedef struct {
    const char *text;    // "" if the folder has none
    const char *refusal; // Apple's word for it, or NULL
    engine_procedure *procedures;
    size_t procedure_count;
    struct mil_program *program;
} engine_binary;

// Reads only what a compiler in a sandbox could, and bakes the weights in.
engine_binary *engine_compile(const char *folder);
void engine_free(engine_binary *binary);

// Takes a surface's memory for each port. False for an op that it does not know, and for an input
// whose padding is not zero. Fills the outputs' padding with garbage.
bool engine_run(const engine_procedure *procedure, char *const *inputs, char *const *outputs);
