#include "rewrite/variable_map.h"

#include "base/hash.h"

typedef struct {
    const mil_variable *variable;
    void *entry;
} pair;

void *mil_entry_for(mil_arena *arena, mil_table *table, const mil_variable *variable, size_t size) {
    uint32_t hash = (uint32_t)mil_hash_word(0, variable->index);
    pair *it;
    for (size_t at = hash; (it = mil_table_next(table, hash, &at));)
        if (it->variable == variable)
            return it->entry;
    it = MIL_NEW(arena, pair, 1);
    *it = (pair){variable, MIL_NEW(arena, char, size)};
    mil_table_add(arena, table, hash, it);
    return it->entry;
}
