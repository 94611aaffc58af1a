// Judges a set of fixes by comparing the checks before and after them.
#pragma once

#include "mend/selection.h"

typedef struct {
    const mil_result *before, *after; // each with all of its findings
    const mil_changes *changes;
    const mil_selection *fixed; // of `before`
    // The fixes make faulty code readable without guessing, so they may uncover errors.
    bool may_uncover;
} mil_comparison;

// The errors of `after` that are new, and the fixed findings that it still has.
mil_selection mil_find_regressions(mil_arena *arena, const mil_comparison *comparison);

// Whether a rule is about the validity of a program, rather than its fate on the ANE.
bool mil_rule_is_about_validity(const mil_rule *rule);
