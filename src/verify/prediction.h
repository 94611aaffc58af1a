// Runs a model once, in one arithmetic, on the inputs that its original gets. Each weight is read
// when it is needed and freed after its last use, so memory never holds the model.
#pragma once

#include <milgate/verify.h>

#include "eval/function.h"
#include "runtime/pipeline.h"

// Each function that takes the inputs is run at its first shape; one with states, for the request's
// steps.
typedef struct {
    const mil_program *original;
    const mil_verify_request *request; // for its options, inputs, steps and threads
    bool is_plain;                     // see mil_seeding
} mil_input_source;

typedef struct {
    mil_input_source source;
    // For each stage of the original, in order, the program to run in its place. A pipeline ends at
    // the first that is NULL.
    const mil_program *const *stages;
    bool is_widened; // or else simulated

    // Either may be NULL. They may allocate from the arena, and fail through the frame's evaluator.
    void (*see_value)(void *context, const mil_frame *frame, const mil_variable *variable,
                      const mil_datum *datum);
    // After the last step of each stage. `written` is the original's.
    void (*see_outputs)(void *context, const mil_model_stage *written,
                        const mil_eval_function *function);
    void *context;
} mil_prediction;

typedef struct {
    mil_eval_status status;
    const char *error;   // NULL if it ran
    const char *made_up; // the inputs that were made up, and as what; or NULL
} mil_prediction_outcome;

// The original is valid. A lack of memory fails the arena.
mil_prediction_outcome mil_predict(mil_arena *arena, const mil_prediction *prediction);

// Each stage of a model, for `stages`.
const mil_program **mil_list_stages(mil_arena *arena, const mil_program *model);
