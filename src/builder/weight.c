// Constants that go to the weight file, each as it comes.
#include "ast/packed.h"
#include "builder/builder.h"

enum { CHUNK_ELEMENTS = 1 << 14 };

typedef struct {
    const char *name, *dtype;
    mil_dims dims;
    const char *data_dtype;
    const char *data;
} weight_request;

// NULL for what is no wider float.
static mil_narrow *narrowing(mil_builder *b, mil_dtype from) {
    if (!b->narrower)
        b->narrower = mil_fastest_narrower();
    switch (from) {
    case MIL_BF16: return b->narrower->from_bf16;
    case MIL_FP32: return b->narrower->from_fp32;
    case MIL_FP64: return mil_narrow_fp64;
    default: return NULL;
    }
}

size_t mil_builder_narrow(mil_builder *b, mil_dtype dtype, const char *data, size_t first,
                          size_t count, char *halves) {
    data += mil_packed_size(dtype, first);
    if (dtype != MIL_FP16)
        return narrowing(b, dtype)(data, halves, count);
    memcpy(halves, data, 2 * count);
    return 0;
}

static bool narrows(mil_builder *b, mil_dtype from, mil_dtype to) {
    return to == MIL_FP16 && narrowing(b, from);
}

static bool packs(mil_dtype from, mil_dtype to) {
    return (from == MIL_INT8 || from == MIL_UINT8) && mil_dtype_bits(to) < 8;
}

// Like mil_builder_narrow, from whole bytes to parts of them.
static size_t pack(mil_dtype from, const char *data, size_t count, mil_dtype to, char *packed) {
    size_t misfits = 0;
    memset(packed, 0, mil_packed_size(to, count));
    for (size_t i = 0; i < count; i++) {
        double number = from == MIL_INT8 ? (signed char)data[i] : (unsigned char)data[i];
        misfits += !mil_packed_holds(to, number);
        mil_pack(to, (uint8_t *)packed, i, number);
    }
    return misfits;
}

static void write_converted(mil_builder *b, const weight_request *given, mil_dtype from,
                            const mil_var *weight) {
    char chunk[2 * CHUNK_ELEMENTS];
    mil_dtype to = weight->type->dtype;
    size_t count = (size_t)mil_type_elements(weight->type), misfits = 0;
    for (size_t done = 0; done < count; done += CHUNK_ELEMENTS) {
        size_t part = count - done < CHUNK_ELEMENTS ? count - done : CHUNK_ELEMENTS;
        misfits += packs(from, to) ? pack(from, given->data + done, part, to, chunk)
                                   : mil_builder_narrow(b, from, given->data, done, part, chunk);
        mil_builder_fill_weight(b, weight, mil_packed_size(to, done),
                                (mil_text){chunk, mil_packed_size(to, part)});
    }
    if (misfits)
        mil_builder_stop(b, "`%s` has %zu value%s beyond the range of %s",
                         mil_excerpt(b->arena, mil_text_of(given->name)), misfits,
                         mil_plural(misfits), given->dtype);
}

static void *add_weight(mil_builder *b, const void *request) {
    const weight_request *given = request;
    mil_dtype dtype = mil_builder_dtype(b, given->dtype);
    const mil_type *type = mil_builder_type(b, dtype, given->dims, false);
    size_t count = (size_t)mil_type_elements(type);
    if (!mil_weight_type_code(dtype))
        mil_builder_stop(b, "a weight file cannot hold %s", given->dtype);
    if (count && !given->data)
        mil_builder_stop(b, "a weight's data is NULL");
    mil_dtype from = mil_builder_dtype(b, given->data_dtype);
    if (from != dtype && !narrows(b, from, dtype) && !packs(from, dtype))
        mil_builder_stop(b, "a weight cannot be converted from %s to %s", given->data_dtype,
                         given->dtype);

    mil_var *weight = mil_builder_reserve_weight(b, given->name, type);
    if (from == dtype)
        mil_builder_fill_weight(b, weight, 0,
                                (mil_text){given->data, mil_packed_size(dtype, count)});
    else
        write_converted(b, given, from, weight);
    return weight;
}

mil_var *mil_build_weight(mil_builder *b, const char *name, const char *dtype, mil_dims dims,
                          const char *data_dtype, const void *data) {
    weight_request request = {name ? name : "weight", dtype, dims, data_dtype, data};
    return mil_builder_run(b, add_weight, &request);
}
