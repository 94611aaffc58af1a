#include "ast/sorted.h"

#include <stdlib.h>

#include "ast/tree.h"

_Static_assert(offsetof(mil_function, name) == 0 && offsetof(mil_variable, name) == 0 &&
                   offsetof(mil_argument, name) == 0 && offsetof(mil_attribute, name) == 0,
               "sorting reads the name at the start of an item");

static int compare_names(const void *left, const void *right) {
    const mil_symbol *const *a = *(const void *const *)left;
    const mil_symbol *const *b = *(const void *const *)right;
    int order = strcmp((*a)->text, (*b)->text);
    return order ? order : (a > b) - (a < b);
}

const void **mil_sort_by_name(mil_arena *arena, const void *items, size_t count, size_t size) {
    const void **sorted = mil_arena_resize(arena, NULL, count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = (const char *)items + i * size;
    qsort(sorted, count, sizeof *sorted, compare_names);
    return sorted;
}
