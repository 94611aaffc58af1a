// Gives each run its inputs: those of the request, the outputs of earlier stages, or made-up ones.
#pragma once

#include <milgate/verify.h>

#include "eval/function.h"
#include "runtime/pipeline.h"

// The runs that a verification makes of one function.
typedef enum { MIL_SIDE_TARGET, MIL_SIDE_WIDENED, MIL_SIDE_OTHER, MIL_SIDE_COUNT } mil_side;

// NULL for a side that is not run.
typedef struct {
    mil_eval_function *of[MIL_SIDE_COUNT];
} mil_sides;

typedef struct {
    const char *name;
    mil_datum *of[MIL_SIDE_COUNT]; // NULL where a side has no value of its own, and takes the first
    bool is_computed;              // by an earlier stage
} mil_fed_tensor;

// Start with `mil_feed feed = {arena, request}`.
typedef struct {
    mil_arena *arena;
    const mil_verify_request *request;
    // Where a revision runs alone, the stage that it was made from; or NULL. It gets that one's
    // inputs.
    const mil_model_stage *original;
    MIL_VECTOR(mil_fed_tensor) tensors; // a later one hides an earlier of its name
} mil_feed;

// Whether a side, or the original, has any. Where one has a state, and another has an ordinary
// input of that name, the input starts as zeros, and then takes the output that stands for the
// state.
bool mil_feed_has_states(const mil_feed *feed, const mil_sides *sides);

// These fail through the evaluator of the side concerned.

// Forgets the outputs of any stages, and leaves the request's inputs.
void mil_feed_restart(mil_feed *feed, mil_evaluator *evaluator);
// Chooses the shapes, with `wanted`, if not NULL, for inputs that are to be made up. States start
// anew.
void mil_feed_shapes(mil_feed *feed, const mil_sides *sides, const mil_input_shapes *wanted);
// Returns a description of what it made up, or NULL. See mil_seeding for `is_plain`.
const char *mil_feed_step(const mil_feed *feed, const mil_sides *sides, size_t step, bool is_plain);
// For the next stage.
void mil_feed_outputs(mil_feed *feed, const mil_sides *sides);

// NULL if there is none.
mil_eval_port *mil_eval_port_named(const mil_host_ports *ports, const char *name);
