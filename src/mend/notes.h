// The sentences that follow a mending's figures: what they rest on, and what they leave out.
#pragma once

#include "mend/mending.h"

// The mending has figures. `why_not_run` completes "The error was not measured: …"; it is NULL if
// the model was run.
void mil_write_notes(mil_mending *mending, const char *why_not_run);
