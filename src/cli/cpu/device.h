// The evaluator, as a device of `milgate run`.
#pragma once

#include "cli/tensors.h"

// The function as --input sees it: a state that is given is a tensor, and the others are left out.
const mil_function *cli_with_given_states(const cli_call *call, const mil_function *function);

// Fills in the run's outputs and times, or reports why not. A trace goes to stdout.
cli_status cli_run_on_cpu(mil_arena *arena, const mil_program *program, cli_run *run, bool traces);
