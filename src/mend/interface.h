// How mending has changed a model's ports, and what that asks of its caller.
#pragma once

#include "ast/program.h"

typedef struct {
    mil_strings changes; // a sentence each
    // The first changed port that the model itself depends on, as a classifier's scores or to join
    // the stages of a pipeline; or NULL.
    const char *needed_port;
} mil_interface_changes;

// The two models have the same stages and functions. A stage that is not whole is passed over.
mil_interface_changes mil_compare_interfaces(mil_arena *arena, const mil_program *before,
                                             const mil_program *after);
