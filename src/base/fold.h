// A model repeats one fault in every layer. For people, the repeats are folded under the first.
#pragma once

#include "base/diagnostic.h"
#include "base/table.h"

enum { MIL_FOLD_LINES = 4 };

typedef struct {
    const mil_diagnostic *shown;
    size_t more;                    // findings folded under it
    uint32_t lines[MIL_FOLD_LINES]; // of the first of those
    bool is_mixed;                  // they share its rule, but not all its message
} mil_fold;

typedef MIL_VECTOR(mil_fold) mil_folds;

mil_folds mil_fold_findings(mil_arena *arena, const mil_diagnostics *findings);
// For findings in the order of the text: whether this one is sure to be folded under an earlier
// one. `seen` starts empty.
bool mil_will_be_folded(mil_arena *arena, mil_table *seen, const mil_diagnostic *finding);
