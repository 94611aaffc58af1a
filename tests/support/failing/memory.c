#include "support/failing/memory.h"

#include <errno.h>
#include <stddef.h>

long allocations_until_failure = -1;
bool failure_lasts;

static bool fails(void) {
    if (allocations_until_failure < 0)
        return false;
    bool is_due = !allocations_until_failure;
    allocations_until_failure -= !(is_due && failure_lasts);
    if (is_due)
        errno = ENOMEM;
    return is_due;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
#define WRAP(name, parameters, arguments)                                                          \
    void *__real_##name parameters, *__wrap_##name parameters;                                     \
    void *__wrap_##name parameters {                                                               \
        return fails() ? NULL : __real_##name arguments;                                           \
    }
WRAP(malloc, (size_t size), (size))
WRAP(calloc, (size_t count, size_t size), (count, size))
WRAP(realloc, (void *block, size_t size), (block, size))
// NOLINTEND(bugprone-reserved-identifier)
