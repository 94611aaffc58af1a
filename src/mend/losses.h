// When one version of a model is worse than another. Each function returns NULL, or a phrase that
// completes "the fixes would …".
#pragma once

#include "mend/figures.h"

// A changed result, or more error in the whole or in one output. Nothing makes up for these.
const char *mil_find_lost_accuracy(mil_arena *arena, const mil_figures *before,
                                   const mil_figures *after);
// The part of that which is about the largest error alone.
const char *mil_find_raised_error(mil_arena *arena, const mil_figures *before,
                                  const mil_figures *after);
// Less eligible work, crossings that do not pay for themselves, or weights that buy nothing.
const char *mil_find_cost(mil_arena *arena, const mil_figures *before, const mil_figures *after);

// Whether the step is one that a right result needs, whatever it costs: it removes errors of the
// check, or lowers the measured error. Where that is not measured, the check's word is taken.
bool mil_is_needed(const mil_figures *before, const mil_figures *after);

// Whether some figure is short of its best, so that one rewrite's gain may cover another's loss.
bool mil_may_hide_loss(const mil_figures *before, const mil_figures *after);
