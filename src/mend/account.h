// Puts a mending into words: what was fixed, what was left and why, and what its figures rest on.
#pragma once

#include "mend/mending.h"

// `why_not_run` completes "The error was not measured: …"; it is NULL if the model was run.
void mil_give_account(mil_mending *mending, const char *why_not_run);
