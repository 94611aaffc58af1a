// Sets of findings whose fixes are applied together.
#pragma once

#include "driver/result.h"
#include "fix/changes.h"

// Indices of a result's findings, in rising order.
typedef MIL_VECTOR(size_t) mil_selection;

typedef struct {
    mil_selection first, second;
} mil_partition;

static inline const mil_diagnostic *mil_selected(const mil_result *result,
                                                 const mil_selection *selection, size_t i) {
    return result->diagnostics.kept.items[selection->items[i]];
}

// First, the candidates whose edits overlap none of an earlier one's; second, those that must wait.
mil_partition mil_select_disjoint(mil_arena *arena, const mil_result *result,
                                  const mil_selection *candidates);
// Their edits, sorted.
mil_edits mil_selected_edits(mil_arena *arena, const mil_result *result,
                             const mil_selection *selection);
