// How large the target lets things be, and the arithmetic of dividing them.
#pragma once

#include "evidence/record.h"

// The largest size at which the limit gives no finding. It may be above mil_safe_size, which
// holds for every chip.
int64_t mil_largest_size(const mil_target *target, mil_construct limit);
// The same for an axis in any role.
int64_t mil_longest_axis(const mil_target *target);

int64_t mil_gcd(int64_t a, int64_t b);
// The largest divisor of `size` up to `most`. Both are positive.
int64_t mil_largest_divisor(int64_t size, int64_t most);

static inline int64_t mil_smaller(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t mil_larger(int64_t a, int64_t b) {
    return a > b ? a : b;
}
