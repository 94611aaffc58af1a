// How a scatter combines its updates with its data.
#pragma once

#include "ops/call.h"

// The op that does so, or MIL_OP_UNKNOWN if they replace it. False if the mode is not known.
bool mil_read_scatter_mode(mil_call *call, mil_op_kind *combination);
