// --trace: a line for each value, then where the first infinity or NaN appeared.
#pragma once

#include <milgate/eval.h>

#include "base/arena.h"

typedef struct cli_trace cli_trace;

// These go round one mil_eval_run.
cli_trace *cli_trace_start(mil_arena *arena, mil_eval_model *model);
void cli_trace_finish(cli_trace *trace);
