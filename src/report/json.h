// The `json` format, for commands that embed findings in JSON of their own.
#pragma once

#include "base/json.h"
#include "report/format.h"

// Writes the member "diagnostics".
void mil_json_findings(mil_json *json, const mil_result *result);

// The parts of the format: what precedes the programs, the members of one, and what follows them.
void mil_begin_json_report(mil_buffer *out);
// The same, with the items of the list "mended".
void mil_begin_json_report_with(mil_buffer *out, mil_text mendings);
void mil_json_result(mil_json *json, const mil_result *result);
void mil_end_json_report(mil_buffer *out, const mil_totals *totals, mil_style style);
