// Weights that are stored as small integers with scales. Such a weight is a constant like any
// other: each function that uses it gets a `constexpr_blockwise_shift_scale`.
#include <inttypes.h>
#include <math.h>

#include "ast/packed.h"
#include "ast/printer.h"
#include "builder/builder.h"

static mil_var *quantized(mil_builder *b, mil_quantized_parts parts) {
    const mil_type *type =
        mil_builder_type(b, parts.scales->type->dtype, mil_var_dims(parts.codes), false);
    return mil_builder_var(
        b, (mil_var){
               .kind = MIL_VAR_CONSTANT, .type = type, .stem = parts.codes->stem, .parts = parts});
}

// With axes of size 1 after its own.
static mil_var *with_rank(mil_builder *b, const mil_var *constant, uint32_t rank, mil_dtype dtype) {
    int64_t sizes[MIL_MAX_RANK];
    for (uint32_t i = 0; i < rank; i++)
        sizes[i] = i < constant->type->rank ? constant->type->dims[i] : 1;
    return mil_builder_retype(b, constant,
                              mil_builder_type(b, dtype, (mil_dims){sizes, rank}, false));
}

mil_var *mil_builder_extend_quantized(mil_builder *b, const mil_var *weight, uint32_t rank) {
    mil_quantized_parts parts = weight->parts;
    mil_var **each[] = {&parts.codes, &parts.scales, &parts.offsets};
    for (size_t i = 0; i < MIL_COUNT(each); i++)
        if (*each[i])
            *each[i] = with_rank(b, *each[i], rank, (*each[i])->type->dtype);
    return quantized(b, parts);
}

// Weights that the caller has quantized

static void expect_plain_constant(mil_builder *b, const char *what, const mil_var *var) {
    mil_builder_expect_usable(b, var);
    if (!mil_var_is_constant(var) || var->parts.codes)
        mil_builder_stop(b, "the %s of a quantized weight must be a weight or a literal", what);
}

static void expect_blocks(mil_builder *b, const mil_type *codes, const mil_type *scales) {
    bool divides = scales->rank <= codes->rank;
    for (uint32_t i = 0; divides && i < scales->rank; i++)
        divides = scales->dims[i] && codes->dims[i] % scales->dims[i] == 0;
    if (!divides)
        mil_builder_stop(b, "scales of the shape %s do not divide codes of the shape %s",
                         mil_dims_string(b->arena, scales->dims, scales->rank),
                         mil_dims_string(b->arena, codes->dims, codes->rank));
}

// Such a scale would silently turn its block into zeros.
static void expect_no_underflow(mil_builder *b, const mil_var *scales, mil_dtype dtype) {
    for (int64_t i = 0; scales->elements && i < mil_type_elements(scales->type); i++)
        if (scales->elements[i] != 0 &&
            mil_round_float(mil_dtype_format(dtype), scales->elements[i]) == 0)
            mil_builder_stop(b, "a scale of a quantized weight becomes 0 as %s",
                             mil_dtype_name(dtype));
}

static mil_dtype dtype_or(const mil_var *constant, mil_dtype usual) {
    return constant->kind == MIL_VAR_CONSTANT ? constant->type->dtype : usual;
}

static mil_var *offsets_for(mil_builder *b, const mil_var *given, mil_quantized_parts parts) {
    const mil_type *scales = parts.scales->type;
    expect_plain_constant(b, "offsets", given);
    mil_dtype usual = (given->kind == MIL_VAR_ANY_INT ? parts.codes : parts.scales)->type->dtype;
    mil_var *offsets = with_rank(b, given, scales->rank, dtype_or(given, usual));
    if (given->type->rank > scales->rank ||
        memcmp(offsets->type->dims, scales->dims, scales->rank * sizeof *scales->dims) != 0)
        mil_builder_stop(b, "the offsets of a quantized weight must have the shape of its scales");
    return offsets;
}

static void *add_dequantized(mil_builder *b, const void *request) {
    const mil_quantized_parts *given = request;
    expect_plain_constant(b, "codes", given->codes);
    expect_plain_constant(b, "scales", given->scales);
    const mil_type *codes = given->codes->type;
    mil_dtype dtype = dtype_or(given->scales, MIL_FP16);
    if (given->codes->kind != MIL_VAR_CONSTANT || !codes->rank ||
        !mil_dtype_is_integer(codes->dtype) ||
        (mil_dtype_bits(codes->dtype) != 4 && mil_dtype_bits(codes->dtype) != 8))
        mil_builder_stop(b, "the codes of a quantized weight must be a tensor of int4, uint4, "
                            "int8 or uint8");
    if (dtype != MIL_FP16 && dtype != MIL_FP32)
        mil_builder_stop(b, "the scales of a quantized weight must be fp16 or fp32");
    expect_blocks(b, codes, given->scales->type);
    expect_no_underflow(b, given->scales, dtype);
    mil_quantized_parts parts = {given->codes, with_rank(b, given->scales, codes->rank, dtype)};
    if (given->offsets)
        parts.offsets = offsets_for(b, given->offsets, parts);
    return quantized(b, parts);
}

mil_var *mil_build_dequantized(mil_builder *b, mil_var *codes, mil_var *scales, mil_var *offsets) {
    return mil_builder_run(b, add_dequantized, &(mil_quantized_parts){codes, scales, offsets});
}

// Quantizing

typedef struct {
    const char *name, *dtype;
    mil_dims dims;
    const char *data_dtype;
    const char *data;
    int64_t block_size;
} quantize_request;

static float half_at(const char *halves, size_t index) {
    return mil_fp16_to_float((uint16_t)mil_little_endian(halves + 2 * index, 2));
}

// The least fp16 scale at which no code passes `largest`. Negative if a number is not finite.
static float scale_for(const char *halves, size_t count, float largest) {
    float peak = 0;
    for (size_t i = 0; i < count; i++) {
        float magnitude = fabsf(half_at(halves, i));
        if (!isfinite(magnitude))
            return -1;
        peak = magnitude > peak ? magnitude : peak;
    }
    uint16_t bits = mil_fp16_from_float(peak / largest);
    if (!bits || mil_fp16_to_float(bits) * largest < peak)
        bits++;
    // Near the top of fp16, the larger scale would make the peak infinite.
    if (mil_fp16_to_float(bits) * largest > mil_dtype_format(MIL_FP16)->largest)
        bits--;
    return mil_fp16_to_float(bits);
}

static void quantize(mil_builder *b, const quantize_request *given, mil_quantized_parts parts) {
    mil_dtype from = mil_builder_dtype(b, given->data_dtype), to = parts.codes->type->dtype;
    size_t count = (size_t)mil_type_elements(parts.codes->type);
    size_t blocks = (size_t)mil_type_elements(parts.scales->type), length = count / blocks;
    float largest = to == MIL_INT4 ? 7 : INT8_MAX;
    mil_arena *scratch = mil_arena_child(b->arena);
    uint8_t *codes = MIL_NEW(scratch, uint8_t, mil_packed_size(to, count));
    uint8_t *scales = MIL_NEW(scratch, uint8_t, 2 * blocks);
    char *halves = MIL_NEW(scratch, char, 2 * length);
    for (size_t block = 0; block < blocks; block++) {
        mil_builder_narrow(b, from, given->data, block * length, length, halves);
        float scale = scale_for(halves, length, largest);
        if (scale < 0) {
            mil_arena_free(scratch);
            mil_builder_stop(b, "`%s` has a value that is NaN, or beyond the range of fp16",
                             mil_excerpt(b->arena, mil_text_of(given->name)));
        }
        mil_pack(MIL_FP16, scales, block, scale);
        for (size_t i = 0; i < length; i++)
            mil_pack(to, codes, block * length + i, roundf(half_at(halves, i) / scale));
    }
    mil_builder_fill_weight(b, parts.codes, 0,
                            (mil_text){(const char *)codes, mil_packed_size(to, count)});
    mil_builder_fill_weight(b, parts.scales, 0, (mil_text){(const char *)scales, 2 * blocks});
    mil_arena_free(scratch);
}

static const mil_type *scales_type(mil_builder *b, const mil_type *codes, int64_t block_size) {
    int64_t sizes[MIL_MAX_RANK] = {codes->dims[0]};
    for (uint32_t i = 1; i < codes->rank; i++)
        sizes[i] = 1;
    if (block_size < 0 || (block_size && codes->dims[1] % block_size))
        mil_builder_stop(b, "blocks of %" PRId64 " do not divide the weight's %" PRId64 " channels",
                         block_size, codes->dims[1]);
    if (block_size)
        sizes[1] = codes->dims[1] / block_size;
    return mil_builder_type(b, MIL_FP16, (mil_dims){sizes, codes->rank}, false);
}

static void *add_quantized(mil_builder *b, const void *request) {
    const quantize_request *given = request;
    mil_dtype dtype = mil_builder_dtype(b, given->dtype);
    mil_dtype from = mil_builder_dtype(b, given->data_dtype);
    const mil_type *type = mil_builder_type(b, dtype, given->dims, false);
    if (dtype != MIL_INT4 && dtype != MIL_INT8)
        mil_builder_stop(b, "a weight is quantized to int4 or int8, not %s", given->dtype);
    if (!mil_dtype_is_float(from) || mil_dtype_bits(from) < 16)
        mil_builder_stop(b, "a weight is quantized from floats, not %s", given->data_dtype);
    if (type->rank < 2 || !mil_type_elements(type) || mil_type_elements(type) > UINT32_MAX)
        mil_builder_stop(b, "a weight of the shape %s cannot be quantized: it must be [K, C, …]",
                         mil_dims_string(b->arena, type->dims, type->rank));
    if (!given->data)
        mil_builder_stop(b, "a weight's data is NULL");
    const mil_type *scales = scales_type(b, type, given->block_size);

    mil_quantized_parts parts = {mil_builder_reserve_weight(b, given->name, type)};
    parts.scales =
        mil_builder_reserve_weight(b, mil_arena_printf(b->arena, "%s_scale", given->name), scales);
    quantize(b, given, parts);
    return quantized(b, parts);
}

mil_var *mil_build_quantized(mil_builder *b, const char *name, const char *dtype, mil_dims dims,
                             const char *data_dtype, const void *data, int64_t block_size) {
    quantize_request request = {name ? name : "weight", dtype, dims, data_dtype, data, block_size};
    return mil_builder_run(b, add_quantized, &request);
}
