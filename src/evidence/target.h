// What a program is checked for, and by which evidence.
#pragma once

#include "evidence/evidence.h"
#include "evidence/target_names.h"

// What one of the user's rows did in a check: nothing, confirm our answer, or give another.
typedef enum { MIL_ROW_UNUSED, MIL_ROW_CONFIRMED, MIL_ROW_DECIDED } mil_row_use;

// Zeroed, it is any chip and release, through Core ML, by the built-in evidence.
typedef struct {
    mil_chip_set chips;            // empty if none is named
    mil_releases releases;         // zero if none is named
    bool is_direct;                // otherwise through Core ML
    const mil_evidence *evidence;  // with the user's rows; or NULL
    const mil_target_names *names; // by which the chips were named; or NULL
    uint8_t *reliance;             // the query notes a mil_row_use here for each row; or NULL
    const struct mil_measured_ranges *ranges; // see check/measured_ranges.h; or NULL
    const struct mil_program *weights_of;     // rules may read its weight files; or NULL
} mil_target;

static inline const mil_evidence *mil_target_evidence(const mil_target *target) {
    return target->evidence ? target->evidence : &mil_builtin_evidence;
}

// The chips that a finding speaks of.
static inline mil_chip_set mil_target_scope(const mil_target *target) {
    return MIL_DEFAULT_CHIPS | target->chips |
           (mil_target_evidence(target)->own_chips & MIL_DIRECT_CHIPS);
}

// Those that are named, or else the scope.
static inline mil_chip_set mil_target_chips(const mil_target *target) {
    return target->chips ? target->chips : mil_target_scope(target);
}

static inline bool mil_target_names_release(const mil_target *target) {
    return target->releases.last;
}

static inline mil_target mil_at_any_release(mil_target target) {
    target.releases = (mil_releases){0};
    return target;
}

static inline mil_releases mil_target_releases(const mil_target *target) {
    return mil_target_names_release(target) ? target->releases : MIL_EVERY_RELEASE;
}

// "NAME/LABEL, NAME/LABEL (inferred) and NAME/LABEL"
void mil_put_chips(mil_buffer *out, mil_chip_set chips, mil_chip_set inferred);
// As mil_put_chips, but each chip has the names that the user gave it: "NAME/TYPED/TYPED".
void mil_put_target_chips(mil_buffer *out, const mil_target *target, mil_chip_set chips,
                          mil_chip_set inferred);
// What follows a chip's own name there: "TYPED/TYPED", or its label.
const char *mil_target_label(mil_arena *arena, const mil_target *target, mil_chip chip);
