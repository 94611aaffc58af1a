// Apple keeps functions, inputs, arguments and attributes in the byte order of their names.
#pragma once

#include "base/arena.h"

// Pointers to the items, in that order; equal names keep theirs. Each item starts with its
// `mil_symbol *name`. The result may be given to mil_arena_release.
const void **mil_sort_by_name(mil_arena *arena, const void *items, size_t count, size_t size);
#define MIL_SORT_BY_NAME(arena, items, count) mil_sort_by_name(arena, items, count, sizeof *(items))
