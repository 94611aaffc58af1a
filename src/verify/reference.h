// The outputs of a model's widened run, kept so that any revision of the model can be held against
// them at the cost of one run.
#pragma once

#include "verify/prediction.h"

typedef struct {
    const mil_function *function;
    const char *name;
    const mil_datum *datum;
    int64_t nans, infinities; // among its elements
} mil_reference_output;

typedef struct {
    mil_input_source source;
    mil_prediction_outcome outcome;
    MIL_VECTOR(mil_reference_output) outputs; // and states; in the order of the runs
} mil_reference_run;

// The program is valid. Both it and the request outlive the run.
mil_reference_run mil_run_reference(mil_arena *arena, const mil_program *program,
                                    const mil_verify_request *request);

// Sets the relative error of each of the reference's outputs, unless the run fails. Elements that
// the reference has no finite number for do not count; an infinity or NaN in place of any other
// makes the error infinite. The reference has run, and the revision has the original's stages.
mil_prediction_outcome mil_errors_against(mil_arena *arena, const mil_reference_run *reference,
                                          const mil_program *revision, bool is_widened,
                                          double *errors);
