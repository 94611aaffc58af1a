// What one edit knows of a few values. Unlike an array by index, it costs nothing for the others.
#pragma once

#include "ast/tree.h"
#include "base/table.h"

// The variable's entry, which is zeroed at first. All entries of a table have the same size.
void *mil_entry_for(mil_arena *arena, mil_table *table, const mil_variable *variable, size_t size);
