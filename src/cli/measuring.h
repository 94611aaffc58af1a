// `check --input`: the ranges of a model's values on the user's inputs.
#pragma once

#include <milgate/mend.h>

#include "cli/reporting.h"

// Runs `revision`, which may be `original` itself, on the inputs that the original takes, and
// leaves its ranges in the extras. A model that cannot be run has none. Reports that, and returns
// false if the inputs are at fault.
bool cli_measure(const cli_call *call, const mil_mend_request *request, const mil_program *original,
                 const mil_program *revision, cli_report_extras *extras);
