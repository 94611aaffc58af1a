// Applies a program's fixes in rounds, checking the text again after each. A round sees every
// finding and tries all the fixes at once, so a longer text takes no more rounds.
//
// A round depends on the text alone, and the last ones change nothing; so mending a mended text
// leaves it as it is. A fix is kept only if its finding goes and no error comes of it.
#pragma once

#include "driver/result.h"
#include "fix/changes.h"

typedef struct {
    const mil_rule *rule;
    uint32_t offset;        // in the original text
    const char *assumption; // NULL for a safe fix
} mil_applied_fix;

typedef struct {
    mil_text text;       // UTF-8, whatever the program's encoding
    mil_changes changes; // none if the text is as it was
    MIL_VECTOR(mil_applied_fix) applied;
    size_t withheld; // unsafe fixes that were not allowed
    size_t rejected; // fixes that were allowed, but not kept
    size_t checks;   // of the whole text; they are nearly all of the work
    bool is_ok;      // the text passes the check
    bool gave_up;    // the checks ran out, so mending again may do more
} mil_fixed_text;

// The result lives in the arena, and may borrow the program's text. A package stays as it is.
mil_fixed_text mil_apply_fixes(mil_arena *arena, const mil_program *program,
                               const mil_options *options, mil_fix_safety allowed);
