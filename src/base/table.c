#include "base/table.h"

#include <string.h>

static void place(mil_table *table, uint32_t hash, void *entry) {
    size_t mask = table->capacity - 1, slot = hash & mask;
    while (table->hashes[slot])
        slot = (slot + 1) & mask;
    table->hashes[slot] = mil_table_tag(hash);
    table->entries[slot] = entry;
    table->count++;
}

static void enlarge(mil_arena *arena, mil_table *table) {
    mil_table larger = {.capacity = table->capacity ? table->capacity * 2 : 128};
    larger.hashes = mil_arena_resize(arena, NULL, larger.capacity, sizeof *larger.hashes);
    larger.entries = mil_arena_resize(arena, NULL, larger.capacity, sizeof *larger.entries);
    memset(larger.hashes, 0, larger.capacity * sizeof *larger.hashes);
    for (size_t slot = 0; slot < table->capacity; slot++)
        if (table->hashes[slot])
            place(&larger, table->hashes[slot], table->entries[slot]);
    mil_arena_release(table->hashes);
    mil_arena_release(table->entries);
    *table = larger;
}

void mil_table_add(mil_arena *arena, mil_table *table, uint32_t hash, void *entry) {
    if (table->count >= table->capacity / 8 * 5)
        enlarge(arena, table);
    place(table, hash, entry);
}
