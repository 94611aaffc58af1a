// Bounds on a run. docs/evaluator.md lists them.
#pragma once

#include <stdint.h>

enum {
    MIL_MAX_ELEMENTS = INT32_MAX, // in one tensor, since MIL counts in int32
    MIL_MAX_LOOP_TURNS = 1000000, // in one run, over all of its loops
};
