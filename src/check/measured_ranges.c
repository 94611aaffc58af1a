#include "check/measured_ranges.h"

#include <math.h>

#include "base/hash.h"

typedef struct {
    const char *function, *value;
    mil_measured_range range;
} named_range;

static uint32_t hash_of(const mil_function *function, const mil_variable *variable) {
    return (uint32_t)mil_hash_word(mil_hash_text(mil_symbol_text(function->name)),
                                   mil_hash_text(mil_symbol_text(variable->name)));
}

static mil_measured_range *find(const mil_measured_ranges *ranges, const mil_function *function,
                                const mil_variable *variable) {
    uint32_t hash = hash_of(function, variable);
    named_range *entry;
    for (size_t at = hash; (entry = mil_table_next(&ranges->by_name, hash, &at));)
        if (strcmp(entry->value, variable->name->text) == 0 &&
            strcmp(entry->function, function->name->text) == 0)
            return &entry->range;
    return NULL;
}

void mil_note_range(mil_measured_ranges *ranges, const mil_function *function,
                    const mil_variable *variable, mil_measured_range seen) {
    mil_measured_range *known = find(ranges, function, variable);
    if (known) {
        known->lowest = fmin(known->lowest, seen.lowest);
        known->highest = fmax(known->highest, seen.highest);
        return;
    }
    named_range *entry = MIL_NEW(ranges->arena, named_range, 1);
    *entry = (named_range){mil_arena_strdup(ranges->arena, function->name->text),
                           mil_arena_strdup(ranges->arena, variable->name->text), seen};
    mil_table_add(ranges->arena, &ranges->by_name, hash_of(function, variable), entry);
}

const mil_measured_range *mil_measured_range_of(const mil_target *target,
                                                const mil_function *function,
                                                const mil_variable *variable) {
    return target->ranges && variable ? find(target->ranges, function, variable) : NULL;
}

double mil_measured_magnitude(const mil_target *target, const mil_function *function,
                              const mil_variable *variable) {
    const mil_measured_range *range = mil_measured_range_of(target, function, variable);
    return range ? fmax(-range->lowest, range->highest) : 0;
}
