// The files that --input NAME=FILE names: .npy arrays, and PNG and JPEG images.
#pragma once

#include <milgate/verify.h>

#include "cli/command.h"
#include "runtime/values.h"

// Reads each for the input of that name, and converts it. Says on stderr what it has to change in
// an image. Both report their own faults.
bool cli_read_inputs(const cli_call *call, const mil_stage_list *stages, mil_named_tensors *given);

typedef MIL_VECTOR(mil_array) cli_arrays;

// The same for whichever function of the model takes such inputs, unless `function` names one. If
// the model's text has faults, its inputs are not known, and only .npy files are read.
bool cli_read_model_inputs(const cli_call *call, const mil_program *model, const char *function,
                           cli_arrays *inputs);
// Reads the .npy file of each NAME=FILE that a flag gives, as it is.
bool cli_read_arrays(const cli_call *call, const char *flag, cli_arrays *arrays);

// Only what is optional may have been left out.
bool cli_require_inputs(mil_arena *arena, const mil_stage_list *stages, mil_named_tensors given);
