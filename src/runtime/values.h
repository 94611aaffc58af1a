// The tensors of a prediction, which pass from the caller to the stages, and on, by name. A
// function that returns a string gives NULL, or a sentence that says what is wrong.
#pragma once

#include "model/npy.h"
#include "runtime/pipeline.h"

typedef struct {
    const char *name;
    mil_host_tensor tensor;
    const char *file;   // that an input was read from, or NULL
    const char *origin; // of an output's infinities and NaNs, if it has any and that is known
} mil_named_tensor;

typedef MIL_VECTOR(mil_named_tensor) mil_named_tensors;

// The last of that name, or NULL.
mil_named_tensor *mil_tensor_named(mil_named_tensors tensors, const char *name);

// Gives the value the input's element type, as mil_convert_tensor does.
const char *mil_convert_for_input(mil_arena *arena, const mil_variable *input,
                                  mil_named_tensor *value);

// The number that fills an optional input which the caller leaves out. False if it has none.
bool mil_find_default(const mil_function *function, const mil_variable *input, double *number);
// Whether a caller may leave it out: it is a state, or has a default.
bool mil_is_optional(const mil_function *function, const mil_variable *input);

// Takes the stage's inputs from the values so far, and converts them. One that is optional and not
// among them is filled with its default; such a state is left out. Gives the shapes that they
// choose.
const char *mil_inputs_of_stage(mil_arena *arena, const mil_model_stage *stage,
                                mil_named_tensors values, mil_named_tensors *inputs,
                                mil_input_shapes *shapes);
