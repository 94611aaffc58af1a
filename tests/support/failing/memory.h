// Makes malloc, calloc and realloc fail on demand, in programs linked with failing_memory.
#pragma once

#include <stdbool.h>

// Counts down with each allocation; the one that meets 0 fails. Negative means never.
extern long allocations_until_failure;
// Whether every later allocation fails too. If not, the count goes on to -1.
extern bool failure_lasts;
