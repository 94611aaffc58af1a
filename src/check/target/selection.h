// Which obstacles become findings. One mistake gives one finding, so an obstacle may stand for
// others; but one that is silenced stands for none.
#pragma once

#include "base/diagnostic.h"
#include "check/target/obstacle.h"

typedef struct {
    const mil_obstacle *obstacle;
    size_t more_ops; // the rest, where they are counted
} mil_selected;

// For one function, or for the program. Set the members before the gap.
typedef struct {
    mil_arena *arena;
    // Says whether the user has silenced a finding. Its message is the obstacle's bare fact.
    bool (*silences)(void *context, const mil_diagnostic *candidate);
    void *context;
    bool counts_none; // obstacles that would be counted get a finding each, and so a fix each

    MIL_VECTOR(mil_selected) findings;
    bool has_error;
} mil_selection;

// Adds to the findings. Of `found` it reads the function, the target and `all`, where the
// obstacles of one aspect of an op or input must be adjacent.
void mil_select_obstacles(mil_selection *selection, const mil_obstacles *found);
