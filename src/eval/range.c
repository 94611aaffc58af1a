#include "eval/range.h"

#include <math.h>

enum { CHUNK = 1024 };

mil_range mil_range_of(const mil_simd *simd, const mil_datum *datum) {
    mil_range range = {INFINITY, -INFINITY};
    if (datum->type.kind == MIL_TYPE_STATE || datum->type.kind == MIL_TYPE_DICT)
        datum = datum->content;
    if (!mil_holds_elements(&datum->type) || datum->type.dtype == MIL_STRING)
        return range;
    double numbers[CHUNK];
    for (int64_t first = 0; first < datum->count; first += CHUNK) {
        int64_t count = datum->count - first < CHUNK ? datum->count - first : CHUNK;
        mil_load_run(simd, mil_run_in(datum, first, count), numbers);
        for (int64_t i = 0; i < count; i++) {
            double number = numbers[i];
            if (isfinite(number)) {
                range.lowest = number < range.lowest ? number : range.lowest;
                range.highest = number > range.highest ? number : range.highest;
            } else {
                ++*(isnan(number) ? &range.nans : &range.infinities);
            }
        }
    }
    return range;
}
