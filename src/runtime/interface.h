// A model as a caller of Core ML sees it. A function that returns a string gives NULL, or a
// sentence that says what is wrong.
#pragma once

#include "runtime/pipeline.h"

typedef enum {
    MIL_PASSES_ARRAY,
    MIL_PASSES_IMAGE,
    MIL_PASSES_STATE,
    MIL_PASSES_LABEL,
    MIL_PASSES_PROBABILITIES,
} mil_caller_port_kind;

typedef struct {
    const char *name;
    mil_caller_port_kind kind;
    const mil_model_stage *stage;       // the first that takes it, or the last that yields it
    const mil_variable *variable;       // of a label or probabilities, the scores
    const mil_model_feature *described; // or NULL
    const mil_classifier *classifier;   // of a label or probabilities
} mil_caller_port;

typedef MIL_VECTOR(mil_caller_port) mil_caller_ports;

typedef struct {
    mil_stage_list stages;
    mil_caller_ports inputs, outputs; // a state is an input
} mil_caller_interface;

// What a program and a function need in order to have ports. They need not be valid.
const char *mil_require_whole(mil_arena *arena, const mil_program *program);
const char *mil_require_typed_ports(const mil_function *function);

// `function` is as for mil_choose_function.
const char *mil_find_interface(mil_arena *arena, const mil_program *model, const char *function,
                               mil_caller_interface *found);
