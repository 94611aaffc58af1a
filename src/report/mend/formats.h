// The before and after of a mending. `output` is where the model was written, or NULL.
#pragma once

#include "base/json.h"
#include "mend/mending.h"
#include "report/format.h"

void mil_put_mending_text(mil_buffer *out, const mil_mending *mending, const char *output,
                          mil_style style);
// One object.
void mil_json_mending(mil_json *json, const mil_mending *mending, const char *output);
