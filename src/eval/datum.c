#include "eval/datum.h"

#include "eval/limits.h"
#include "ops/shape.h"

mil_dtype mil_stored_dtype(mil_dtype dtype) {
    if (!mil_dtype_is_integer(dtype) || mil_dtype_bits(dtype) >= 8)
        return dtype;
    return dtype == MIL_INT4 ? MIL_INT8 : MIL_UINT8;
}

// The other sizes of an empty tensor count too, since its strides are made of them.
bool mil_datum_fits(const mil_type *type) {
    int64_t product = 1;
    for (uint32_t i = 0; i < type->rank; i++)
        product = mil_dim_multiply(product, type->dims[i] ? type->dims[i] : 1);
    return product >= 0 && product <= MIL_MAX_ELEMENTS;
}

static mil_datum *allocate(mil_arena *arena, const mil_type *type, size_t bytes) {
    size_t dims_size = type->rank * sizeof(int64_t);
    mil_datum *datum = mil_arena_resize(arena, NULL, 1, sizeof *datum + dims_size + bytes);
    *datum = (mil_datum){.type = *type, .references = 1};
    if (dims_size)
        memcpy(datum->dims, type->dims, dims_size);
    datum->type.dims = datum->dims;
    datum->count = mil_holds_elements(type) ? mil_type_elements(type) : 0;
    return datum;
}

mil_datum *mil_datum_new(mil_arena *arena, const mil_type *type) {
    mil_datum *datum =
        allocate(arena, type, (size_t)mil_type_elements(type) * mil_element_size(type->dtype));
    datum->elements = (char *)(datum->dims + type->rank);
    return datum;
}

mil_datum *mil_datum_hollow(mil_arena *arena, const mil_type *type) {
    return allocate(arena, type, 0);
}

void mil_datum_replace(mil_datum **place, mil_datum *datum) {
    mil_datum *old = *place;
    *place = datum;
    while (old && !--old->references) {
        mil_datum *content = old->content;
        mil_arena_release(old);
        old = content;
    }
}
