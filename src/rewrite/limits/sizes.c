#include "rewrite/limits/sizes.h"

#include "check/target/rules.h"

int64_t mil_largest_size(const mil_target *target, mil_construct limit) {
    int64_t low = mil_smaller(mil_safe_size(target, limit), INT32_MAX), high = INT32_MAX;
    while (low < high) {
        int64_t middle = high - (high - low) / 2;
        mil_record record = mil_record_at(target, limit, middle);
        if (mil_record_severity(target, &record) == MIL_NOTE)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

int64_t mil_longest_axis(const mil_target *target) {
    int64_t least = INT64_MAX;
    for (const mil_construct *limit = mil_rule_extent.constructs; *limit; limit++)
        least = mil_smaller(least, mil_largest_size(target, *limit));
    return least;
}

int64_t mil_gcd(int64_t a, int64_t b) {
    return b ? mil_gcd(b, a % b) : a;
}

int64_t mil_largest_divisor(int64_t size, int64_t most) {
    int64_t divisor = mil_smaller(size, most);
    while (size % divisor)
        divisor--;
    return divisor;
}
