// The `json` format, for commands that embed findings in JSON of their own.
#pragma once

#include "base/json.h"
#include "report/format.h"

// Writes the member "diagnostics".
void mil_json_findings(mil_json *json, const mil_result *result);
