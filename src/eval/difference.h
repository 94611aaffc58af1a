// How far one tensor is from another.
#pragma once

#include <milgate/verify.h>

#include "eval/range.h"
#include "model/npy.h"

typedef struct {
    mil_difference difference; // without the rows
    mil_range reference;
    int64_t nans; // on either side
    // Of the pairs that are not finite: -inf for a reference below fp16's range, as in a mask.
    int64_t below_range;
    int64_t for_finite;      // of the same pairs: those whose reference is finite
    double largest_lost;     // the greatest magnitude of the reference where the tested has 0
    double root_mean_square; // of the reference
} mil_deviation;

// The runs have a stride of 1, and the same count.
mil_deviation mil_deviation_of(const mil_simd *simd, mil_element_run tested,
                               mil_element_run reference);
// Sets `rows` and `agreeing_rows`.
void mil_count_agreeing_rows(const mil_simd *simd, mil_element_run tested,
                             mil_element_run reference, const mil_type *shape,
                             mil_difference *difference);

bool mil_same_but_for_ones(const mil_type *a, const mil_type *b);
// False unless it holds numbers, and not too many. The type borrows its sizes.
bool mil_array_type(const mil_array *array, mil_type *type);

static inline mil_array mil_array_of(const char *name, const mil_host_tensor *tensor) {
    return (mil_array){name, mil_dtype_name(tensor->dtype), tensor->dims, tensor->rank,
                       tensor->data};
}

static inline mil_element_run mil_array_numbers(const mil_array *array, const mil_type *type) {
    return (mil_element_run){(char *)array->data, type->dtype, 1, mil_type_elements(type)};
}
