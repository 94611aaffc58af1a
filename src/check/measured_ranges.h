// The numbers that a program's values took in a widened run on the user's own inputs. They hold for
// those inputs alone, so a fix that rests on them is unsafe.
#pragma once

#include "ast/tree.h"
#include "base/table.h"
#include "evidence/target.h"

typedef struct {
    double lowest, highest; // of the finite elements, a mask's low numbers among them
} mil_measured_range;

// By the names of function and value, so they serve any parse or graph of the text that was run.
// Start with `mil_measured_ranges ranges = {arena}`.
typedef struct mil_measured_ranges {
    mil_arena *arena;
    mil_table by_name;
} mil_measured_ranges;

// Widens the value's range to take in `seen`.
void mil_note_range(mil_measured_ranges *ranges, const mil_function *function,
                    const mil_variable *variable, mil_measured_range seen);

// NULL if the value was not measured: no inputs were given, its op did not run or is new, or it had
// no finite element. Inputs and constants are measured like any other value.
const mil_measured_range *mil_measured_range_of(const mil_target *target,
                                                const mil_function *function,
                                                const mil_variable *variable);
// The greatest magnitude in that range; 0 if there is none.
double mil_measured_magnitude(const mil_target *target, const mil_function *function,
                              const mil_variable *variable);
