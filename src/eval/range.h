// What numbers a tensor holds, for a trace.
#pragma once

#include "eval/elements.h"

typedef struct {
    double lowest, highest; // of the finite numbers; lowest > highest if there are none
    int64_t infinities, nans;
} mil_range;

// A state gives the range of its content. Lists and strings hold no numbers.
mil_range mil_range_of(const mil_simd *simd, const mil_datum *datum);
