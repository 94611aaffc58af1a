// The entries of a report whose reader takes only so many. The least urgent give way, and the rest
// keep their order.
#pragma once

#include "base/buffer.h"
#include "base/vector.h"

// A finding's severity, unless it is silenced.
typedef enum {
    MIL_URGENCY_SILENCED,
    MIL_URGENCY_NOTE,
    MIL_URGENCY_WARNING,
    MIL_URGENCY_ERROR,
    MIL_URGENCY_COUNT
} mil_urgency;

typedef struct {
    const char *text;
    mil_urgency urgency;
} mil_entry;

// Start with `mil_entries entries = {arena, most}`.
typedef struct {
    mil_arena *arena;
    size_t most;
    MIL_VECTOR(mil_entry) kept;       // at most `most` of each urgency
    size_t counts[MIL_URGENCY_COUNT]; // kept or not
} mil_entries;

// Both copy the text.
void mil_add_entry(mil_entries *entries, mil_entry entry);
void mil_merge_entries(mil_entries *entries, const mil_entries *more);
// Returns how many are left out.
size_t mil_put_entries(mil_buffer *out, const mil_entries *entries, const char *separator);
