// The unified diff of a mended program, as `patch -p0` takes it.
#pragma once

#include "mend/rounds.h"
#include "report/format.h"

// Writes nothing if nothing changed.
void mil_put_diff(mil_buffer *out, const mil_program *program, const mil_fixed_text *fixed,
                  mil_style style);
