// A mending's figures, for people.
#pragma once

#include "mend/mending.h"

typedef struct {
    const char *name, *before, *after;
} mil_figure_row;

typedef MIL_VECTOR(mil_figure_row) mil_figure_rows;

// Those that are known, on one side at least.
mil_figure_rows mil_figure_rows_of(mil_arena *arena, const mil_mending *mending);
