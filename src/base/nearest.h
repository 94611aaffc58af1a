// "Did you mean…?": offer candidates one by one, then read `best`.
#pragma once

#include "base/text.h"

typedef struct {
    mil_text wanted;
    uint32_t letters;
    const char *best; // NULL while nothing is close enough
    size_t distance;
} mil_nearest;

mil_nearest mil_nearest_to(mil_text wanted);
// A candidate is close if it takes few edits, has the same words in another order, or has only a
// word more or less. Among equals the first wins.
void mil_nearest_offer(mil_nearest *nearest, const char *candidate);
