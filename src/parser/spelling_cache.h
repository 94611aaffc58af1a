// Types and small values by their spelling. Most of a program's tokens spell the same few of them
// again and again.
#pragma once

#include "ast/type.h"
#include "base/source.h"

enum { MIL_SPELLING_SLOTS = 4096, MIL_LONGEST_SPELLING = 64 };

typedef struct {
    const mil_type *type; // NULL in a free slot
    mil_span span;        // where it was first met
} mil_spelling;

// Zeroed, it is empty. An entry gives way to a later one with the same hash.
typedef struct {
    mil_spelling slots[MIL_SPELLING_SLOTS];
} mil_spelling_cache;

// Names and offsets: they would crowd out the rest, and one token tells whether they are valid.
static inline bool mil_is_seldom_repeated(const mil_type *type) {
    return !type->rank && (type->dtype == MIL_STRING || type->dtype == MIL_UINT64);
}

void mil_spelling_add(mil_spelling_cache *cache, const mil_source *source, mil_span span,
                      const mil_type *type);
// The type of the text from an offset through the next `last`, if that text has been added; else
// NULL. `end` is set to where it ends.
const mil_type *mil_spelling_find(const mil_spelling_cache *cache, const mil_source *source,
                                  uint32_t offset, char last, uint32_t *end);
