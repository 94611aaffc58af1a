// Measures the range of each value of a program, for a check to read.
#pragma once

#include "check/measured_ranges.h"
#include "verify/prediction.h"

// Runs `revision` widened, in the place of `stage` of the source's original and after the stages
// before it. The ranges are in the arena. *ranges is NULL unless the run ends well.
mil_prediction_outcome mil_measure_ranges(mil_arena *arena, const mil_input_source *source,
                                          const mil_program *stage, const mil_program *revision,
                                          const mil_measured_ranges **ranges);
