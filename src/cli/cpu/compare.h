// --compare: how far the Neural Engine's outputs are from the evaluator's.
#pragma once

#include "cli/tensors.h"

// A line for each of the first, which the second has by the same name.
void cli_put_differences(mil_buffer *out, cli_tensors on_ane, cli_tensors on_cpu);
