// Applies a program's fixes in rounds, checking the text again after each. A round sees every
// finding and tries all the fixes at once, so a longer text takes no more rounds.
//
// A round depends on the text alone, and the last ones change nothing; so mending a mended text
// leaves it as it is. A fix is kept only if its finding goes and no error comes of it.
#pragma once

#include "check/measured_ranges.h"
#include "driver/result.h"
#include "fix/changes.h"

typedef struct {
    const mil_rule *rule;
    uint32_t offset;        // in the original text
    const char *assumption; // NULL for a safe fix
} mil_applied_fix;

typedef enum {
    MIL_HAS_NO_FIX,
    MIL_FIX_IS_UNSAFE,
    MIL_FIX_NOT_PERMITTED,
    MIL_FIX_FAILED, // its finding stayed, or it brought an error
} mil_unfixed_reason;

// Findings that remain.
typedef struct {
    const mil_rule *rule;
    mil_severity severity;
    mil_unfixed_reason reason;
    size_t count;
} mil_unfixed;

typedef struct {
    mil_text text;       // UTF-8, whatever the program's encoding
    mil_changes changes; // none if the text is as it was
    MIL_VECTOR(mil_applied_fix) applied;
    MIL_VECTOR(mil_unfixed) left;
    size_t checks; // of the whole text; they are nearly all of the work
    bool is_ok;    // the text passes the check
    bool gave_up;  // the checks ran out, so mending again may do more
} mil_fixed_text;

typedef struct {
    const mil_options *options;
    mil_fix_safety allowed;
    // Either may be NULL. The first is not told a fix's assumption. The second is asked before each
    // check, for ranges in the arena, or NULL.
    bool (*permits)(void *context, const mil_applied_fix *fix);
    const mil_measured_ranges *(*measure)(void *context, mil_arena *arena,
                                          const mil_program *revision);
    void *context;
} mil_fix_policy;

// For a package, it is the text that `show` prints. The result lives in the arena, and may borrow
// the program's text.
mil_fixed_text mil_apply_fixes(mil_arena *arena, const mil_program *program,
                               const mil_fix_policy *policy);

size_t mil_count_unfixed(const mil_fixed_text *fixed, mil_unfixed_reason reason);
