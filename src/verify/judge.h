// Holds the outputs of the target's run against each reference.
#pragma once

#include "verify/feed.h"
#include "verify/lockstep.h"
#include "verify/verification.h"

// Adds them to the verification, and sets the run's `output_count`, `error` and `is_ok`. It fails
// through the target's evaluator if a reference has another shape.
void mil_judge_outputs(mil_verification *verification, const mil_verify_request *request,
                       const mil_sides *sides, const mil_lockstep *lockstep, mil_verified_run *run);

// A label is no quantity. The probabilities that chose it are judged.
bool mil_is_label(const mil_variable *output);

// NULL if the function has an output or a state, or their counterparts, to hold against the array;
// else what is wrong.
const char *mil_check_expected(mil_arena *arena, const mil_program *program,
                               const mil_function *function, const mil_array *expected);
