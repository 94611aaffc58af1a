#include "report/entries.h"

static size_t least_of(size_t a, size_t b) {
    return a < b ? a : b;
}

void mil_add_entry(mil_entries *entries, mil_entry entry) {
    if (entries->counts[entry.urgency]++ >= entries->most)
        return;
    entry.text = mil_arena_strdup(entries->arena, entry.text);
    MIL_PUSH(entries->arena, entries->kept, entry);
}

void mil_merge_entries(mil_entries *entries, const mil_entries *more) {
    for (size_t i = 0; i < more->kept.count; i++)
        mil_add_entry(entries, more->kept.items[i]);
    for (size_t i = 0; i < MIL_URGENCY_COUNT; i++)
        entries->counts[i] += more->counts[i] - least_of(more->counts[i], more->most);
}

size_t mil_put_entries(mil_buffer *out, const mil_entries *entries, const char *separator) {
    size_t quotas[MIL_URGENCY_COUNT], room = entries->most, left_out = 0;
    for (size_t i = MIL_URGENCY_COUNT; i--;) {
        quotas[i] = least_of(entries->counts[i], room);
        room -= quotas[i];
        left_out += entries->counts[i] - quotas[i];
    }
    const char *lead = "";
    for (size_t i = 0; i < entries->kept.count; i++) {
        mil_entry entry = entries->kept.items[i];
        if (!quotas[entry.urgency])
            continue;
        quotas[entry.urgency]--;
        mil_putf(out, "%s%s", lead, entry.text);
        lead = separator;
    }
    return left_out;
}
