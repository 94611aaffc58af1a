#include "support/support.h"

int with_arena(void **state) {
    *state = mil_arena_new();
    return !*state;
}

int free_arena(void **state) {
    mil_arena_free(*state);
    return 0;
}

mil_program *parse_text(const char *text) {
    mil_program *program = mil_program_parse("test.mil", text, strlen(text));
    assert_non_null(program);
    return program;
}

uint64_t next_random(uint64_t *seed) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    uint64_t mixed = (*seed ^ *seed >> 29) * 0xBF58476D1CE4E5B9U;
    return mixed ^ mixed >> 32;
}

size_t random_below(uint64_t *seed, size_t bound) {
    return (size_t)(next_random(seed) % bound);
}
