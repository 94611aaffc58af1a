// A model repeats one fault in every layer. For people, the repeats are folded under the first.
#pragma once

#include "base/diagnostic.h"

enum { MIL_FOLD_LINES = 4 };

typedef struct {
    const mil_diagnostic *shown;
    size_t more;                    // findings folded under it
    uint32_t lines[MIL_FOLD_LINES]; // of the first of those
    bool is_mixed;                  // they share its rule, but not all its message
} mil_fold;

typedef MIL_VECTOR(mil_fold) mil_folds;

mil_folds mil_fold_findings(mil_arena *arena, const mil_diagnostics *findings);
