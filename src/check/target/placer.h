// Works out a function's mil_eligibility from the matches, as the rules walk over it.
#pragma once

#include "check/target/target.h"

// Only on the coreml route, or for --min-ane, is there a t->placer for the other three to act on.
void mil_begin_placing(mil_target *t);
// The matches at hand hold for every op with an unknown size.
void mil_place_unknown_sizes(mil_target *t);
// The matches at hand are those of the op at this position of the outermost block.
void mil_place_op(mil_target *t, uint32_t position);
void mil_finish_placing(mil_target *t);
