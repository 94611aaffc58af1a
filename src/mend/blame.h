// Which fixes of a batch may have caused its regressions. All regressions are traced at once, so
// the checks that it takes to isolate the causes do not grow with their number.
#pragma once

#include "mend/selection.h"

typedef MIL_VECTOR(uint32_t) mil_offsets;

// Where the cause of a regression is sought. If there is no fix in one scope, the next is tried.
typedef enum {
    MIL_BLAME_NEARBY, // its statement, or else the nearest fixed statements that it depends on
    MIL_BLAME_FUNCTION,
    MIL_BLAME_PROGRAM,
} mil_blame_scope;

typedef struct {
    mil_partition parts; // both smaller than the batch, and worth trying apart
    bool has_cleared;    // the first part is the fixes that are not suspected
} mil_blame;

// Parts the suspects from the other fixes. If all are suspects, halves those of each regression
// instead, and leaves out a fix that is the only suspect of one. The offsets are in the text of
// `result`, and there is at least one.
mil_blame mil_blame_fixes(mil_arena *arena, const mil_result *result, const mil_selection *batch,
                          const mil_offsets *regressions, mil_blame_scope scope);
