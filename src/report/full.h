// The `full` format, for commands that show findings in the midst of other output.
#pragma once

#include "report/format.h"

// The findings alone, each with its source line.
void mil_put_findings(mil_buffer *out, const mil_result *result, mil_style style);
