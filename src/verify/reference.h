// The outputs of a model's widened run, kept so that any revision of the model can be held against
// them at the cost of one run.
#pragma once

#include "verify/prediction.h"

typedef struct {
    const mil_function *function;
    const char *name;
    const mil_datum *datum;
} mil_reference_output;

typedef struct {
    mil_input_source source;
    mil_prediction_outcome outcome;
    MIL_VECTOR(mil_reference_output) outputs; // and states; in the order of the runs
} mil_reference_run;

// The program is valid. Both it and the request outlive the run.
mil_reference_run mil_run_reference(mil_arena *arena, const mil_program *program,
                                    const mil_verify_request *request);

// The greatest relative error of an output. Elements that the reference has no finite number for do
// not count; an infinity or NaN in place of any other makes the error infinite.
typedef struct {
    mil_prediction_outcome outcome;
    // An index or a truth value can flip at a near tie, so its error says little.
    double of_floats, of_others;
    bool has_floats;
} mil_revision_error;

// The reference has run. The revision has the original's stages.
mil_revision_error mil_error_against(mil_arena *arena, const mil_reference_run *reference,
                                     const mil_program *revision, bool is_widened);
