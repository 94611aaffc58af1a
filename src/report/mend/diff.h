// The unified diff of a mended program, as `patch -p0` takes it. That of a package is of the text
// that `show` prints.
#pragma once

#include "mend/mending.h"
#include "report/format.h"

// Writes nothing if nothing changed.
void mil_put_diff(mil_buffer *out, const mil_mending *mending, mil_style style);
