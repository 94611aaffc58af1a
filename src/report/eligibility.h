// "Why is my model not on the ANE?", and the ops that a pass says nothing about.
#pragma once

#include "base/json.h"
#include "report/fold.h"
#include "report/format.h"

// The findings to show above the report. On the coreml route that is one for each rule of the ANE,
// and none for single ops once they are many, since the report sums those up.
mil_folds mil_fold_for_route(mil_arena *arena, const mil_result *result);

bool mil_sums_up_fallbacks(const mil_result *result);

// Each writes nothing where there is nothing to say.
void mil_put_eligibility(mil_buffer *out, const mil_result *result, mil_style style);
void mil_put_unproven(mil_buffer *out, const mil_result *result);

// The members "eligibility" and "no_evidence".
void mil_json_eligibility(mil_json *json, const mil_result *result);

static inline bool mil_has_eligibility(const mil_result *result) {
    return result->eligibility.count && result->verdict != MIL_INVALID;
}
