// Checks many programs and prints one report, for `check` and `plan`.
#pragma once

#include "check/measured_ranges.h"
#include "cli/baseline.h"
#include "report/format.h"

// The one of `formats` that --format names, or else the first. Reports a fault and returns NULL.
const mil_format *cli_chosen_format(const cli_call *call, const mil_format *const *formats);

// What running and mending the programs adds to their report.
typedef struct {
    MIL_VECTOR(const mil_measured_ranges *) ranges; // by stage, of the only path
    mil_buffer mendings;                            // the items of a list in the `json` format
    mil_buffer ending;                              // follows the report
} cli_report_extras;

// `extras` may be NULL. Closes the baseline, and returns the exit status.
cli_status cli_check_and_report(cli_call *call, mil_strings paths, const mil_format *format,
                                cli_baseline *baseline, const cli_report_extras *extras);
