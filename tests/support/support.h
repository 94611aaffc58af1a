// What the unit tests share.
#pragma once

// cmocka needs these four first.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "ast/program.h"

// Fixtures that put an arena in *state. A test's own allocations are not expected to fail.
int with_arena(void **state);
int free_arena(void **state);
#define ARENA_TEST(test) cmocka_unit_test_setup_teardown(test, with_arena, free_arena)

// Parses text, which may be faulty. The caller frees the program.
mil_program *parse_text(const char *text);

// A seeded generator, so that every run tests the same cases.
uint64_t next_random(uint64_t *seed);
size_t random_below(uint64_t *seed, size_t bound);
