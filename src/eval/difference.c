#include "eval/difference.h"

#include <math.h>

#include "base/limits.h"
#include "evidence/constructs.h"

enum { CHUNK = 512 };

typedef struct {
    double error, tested, reference, shared;
} energies;

static int64_t load_chunk(const mil_simd *simd, mil_element_run run, int64_t first, int64_t end,
                          double numbers[static CHUNK]) {
    run.first += (size_t)first * mil_element_size(run.dtype);
    run.count = end - first < CHUNK ? end - first : CHUNK;
    mil_load_run(simd, run, numbers);
    return run.count;
}

static void add_not_finite(mil_deviation *deviation, double tested, double reference) {
    bool is_equal = tested == reference || (isnan(tested) && isnan(reference));
    deviation->difference.unequal += !is_equal;
    deviation->difference.not_finite += !is_equal;
    deviation->nans += isnan(tested) || isnan(reference);
    deviation->below_range += !is_equal && tested == -INFINITY && reference <= -MIL_FP16_LARGEST;
    deviation->for_finite += !!isfinite(reference);
    deviation->reference.infinities += !!isinf(reference);
    deviation->reference.nans += !!isnan(reference);
}

mil_deviation mil_deviation_of(const mil_simd *simd, mil_element_run tested,
                               mil_element_run reference) {
    mil_deviation deviation = {{tested.count, .largest_at = -1}};
    energies sum = {0};
    double a[CHUNK], b[CHUNK], lowest = INFINITY, highest = -INFINITY, largest = 0;
    int64_t unequal = 0;
    for (int64_t first = 0; first < tested.count; first += CHUNK) {
        int64_t count = load_chunk(simd, tested, first, tested.count, a);
        load_chunk(simd, reference, first, tested.count, b);
        for (int64_t i = 0; i < count; i++) {
            double gap = fabs(a[i] - b[i]);
            if (isfinite(b[i])) {
                lowest = b[i] < lowest ? b[i] : lowest;
                highest = b[i] > highest ? b[i] : highest;
            }
            if (!isfinite(gap)) {
                add_not_finite(&deviation, a[i], b[i]);
                continue;
            }
            unequal += gap > 0;
            sum.error += gap * gap;
            sum.tested += a[i] * a[i];
            sum.reference += b[i] * b[i];
            sum.shared += a[i] * b[i];
            if (gap > largest) {
                largest = gap;
                deviation.difference.largest_at = first + i;
            }
            if (a[i] == 0 && gap > deviation.largest_lost)
                deviation.largest_lost = gap;
        }
    }
    mil_difference *difference = &deviation.difference;
    difference->unequal += unequal;
    difference->largest = largest;
    difference->relative_error = unequal ? sqrt(sum.error / sum.reference) : 0;
    difference->cosine = !unequal          ? 1
                         : sum.shared == 0 ? 0
                                           : sum.shared / sqrt(sum.tested) / sqrt(sum.reference);
    deviation.root_mean_square = tested.count ? sqrt(sum.reference / (double)tested.count) : 0;
    deviation.reference.lowest = lowest;
    deviation.reference.highest = highest;
    return deviation;
}

// The first of equals wins. -1 if there is a NaN.
static int64_t place_of_largest(const mil_simd *simd, mil_element_run run, int64_t first,
                                int64_t end) {
    double numbers[CHUNK], largest = -INFINITY;
    int64_t place = first;
    for (int64_t at = first; at < end; at += CHUNK)
        for (int64_t i = 0, count = load_chunk(simd, run, at, end, numbers); i < count; i++) {
            if (isnan(numbers[i]))
                return -1;
            if (numbers[i] > largest) {
                largest = numbers[i];
                place = at + i;
            }
        }
    return place;
}

void mil_count_agreeing_rows(const mil_simd *simd, mil_element_run tested,
                             mil_element_run reference, const mil_type *shape,
                             mil_difference *difference) {
    int64_t length = 1;
    for (uint32_t axis = shape->rank; length == 1 && axis--;)
        length = shape->dims[axis];
    difference->rows = difference->agreeing_rows = 0;
    for (int64_t first = 0; length > 1 && first < tested.count; first += length) {
        int64_t place = place_of_largest(simd, tested, first, first + length);
        difference->rows++;
        difference->agreeing_rows +=
            place >= 0 && place == place_of_largest(simd, reference, first, first + length);
    }
}

bool mil_same_but_for_ones(const mil_type *a, const mil_type *b) {
    for (uint32_t i = 0, j = 0;; i++, j++) {
        while (i < a->rank && a->dims[i] == 1)
            i++;
        while (j < b->rank && b->dims[j] == 1)
            j++;
        if (i == a->rank || j == b->rank)
            return i == a->rank && j == b->rank;
        if (a->dims[i] != b->dims[j])
            return false;
    }
}

bool mil_array_type(const mil_array *array, mil_type *type) {
    *type = (mil_type){.rank = (uint32_t)array->rank, .dims = array->dims};
    while (strcmp(array->type, mil_dtype_name(type->dtype)) != 0)
        if ((int)++type->dtype == MIL_DTYPE_COUNT)
            return false;
    return type->dtype != MIL_STRING && mil_can_evaluate(type->dtype) &&
           array->rank <= MIL_MAX_RANK && mil_type_elements(type) >= 0 && mil_datum_fits(type);
}

bool mil_compare(const mil_array *tested, const mil_array *reference, mil_difference *difference) {
    mil_type types[2];
    if (!mil_array_type(tested, &types[0]) || !mil_array_type(reference, &types[1]) ||
        !mil_same_but_for_ones(&types[0], &types[1]))
        return false;
    mil_simd simd = mil_fastest_simd();
    mil_element_run a = mil_array_numbers(tested, &types[0]);
    mil_element_run b = mil_array_numbers(reference, &types[1]);
    *difference = mil_deviation_of(&simd, a, b).difference;
    mil_count_agreeing_rows(&simd, a, b, types, difference);
    return true;
}
