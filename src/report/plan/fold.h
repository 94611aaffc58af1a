// Which findings the report on the plan makes needless.
#pragma once

#include "base/fold.h"
#include "driver/plans.h"

bool mil_sums_up_fallbacks(const mil_result *result);

// The findings to show above the report. On the coreml route that is one for each rule of the ANE,
// and none for single ops once they are many, since the report sums those up.
mil_folds mil_fold_for_route(mil_arena *arena, const mil_result *result);
