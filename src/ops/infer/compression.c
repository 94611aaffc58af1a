// Quantisation, and the constexpr_ ops that expand compressed weights.
#include "ops/infer/functions.h"

// `scale` and `zero_point` are each a scalar, or a vector along `axis` of the first parameter.
static void check_per_axis(mil_call *call) {
    static const mil_parameter_name names[] = {MIL_ARG_scale, MIL_ARG_zero_point};
    const mil_type *data = call->bindings[0].type;
    uint32_t axis;
    for (size_t i = 0; i < MIL_COUNT(names); i++) {
        const mil_type *type = mil_type_of(call, names[i]);
        if (!type || mil_type_elements(type) == 1)
            continue;
        if (!mil_given(call, MIL_ARG_axis))
            mil_reject(call, MIL_FAULT_MISSING, names[i],
                       "`%s` is a vector, so `axis` must say which axis it runs along",
                       mil_parameter_text(names[i]));
        else if (mil_axis_of(call, MIL_ARG_axis, data->rank, &axis))
            mil_expect_vector(call, names[i], data->dims[axis],
                              "one value for each index on `axis`");
    }
    if (data->rank)
        mil_axis_of(call, MIL_ARG_axis, data->rank, &axis);
}

void mil_infer_quantize(mil_call *call) {
    const mil_type *zero_point = mil_type_of(call, MIL_ARG_zero_point);
    mil_dtype dtype;
    check_per_axis(call);
    if (!mil_dtype_named_by(call, MIL_ARG_output_dtype, &dtype))
        return;
    if (zero_point && zero_point->dtype != dtype)
        mil_reject(call, MIL_FAULT_TYPE, MIL_ARG_zero_point,
                   "`zero_point` is %s, but `output_dtype` says %s",
                   mil_dtype_name(zero_point->dtype), mil_dtype_name(dtype));
    mil_yield_like(call, dtype, mil_type_of(call, MIL_ARG_input));
}

void mil_infer_dequantize(mil_call *call) {
    check_per_axis(call);
    mil_yield_like(call, mil_dtype_of(call, MIL_ARG_scale), call->bindings[0].type);
}

void mil_infer_constexpr_cast(mil_call *call) {
    mil_yield_like(call, MIL_FP32, mil_type_of(call, MIL_ARG_source_val));
}

// Before ios18 the bits of a tensor are packed into a vector of bytes, and `shape` is given.
static void unpack(mil_call *call, mil_dtype dtype, mil_parameter_name packed, int64_t bits) {
    mil_ints sizes;
    if (mil_known_ints_of(call, MIL_ARG_shape, &sizes)) {
        int64_t elements = mil_dims_product(sizes.items, sizes.count);
        mil_expect_vector(call, packed, mil_dim_divide_up(mil_dim_multiply(elements, bits), 8),
                          "the bytes that the elements of `shape` pack into");
    }
    mil_yield_sized_by(call, dtype, MIL_ARG_shape);
}

static void expand_packed_lut(mil_call *call) {
    const mil_type *lut = mil_type_of(call, MIL_ARG_lut);
    int64_t entries = mil_type_elements(lut);
    if (entries == 2 || entries == 4 || entries == 16 || entries == 64 || entries == 256)
        unpack(call, lut->dtype, MIL_ARG_indices, __builtin_ctzll((uint64_t)entries));
    else if (entries >= 0)
        mil_reject(call, MIL_FAULT_SHAPE, MIL_ARG_lut,
                   "`lut` must have 2, 4, 16, 64 or 256 entries, but has %" PRId64, entries);
}

// Each leading size of the argument counts the blocks on that axis of the data.
static bool check_blocks(mil_call *call, mil_parameter_name name, const mil_type *data) {
    const mil_type *blocks = mil_type_of(call, name);
    for (uint32_t i = 0; i < data->rank; i++)
        if (data->dims[i] > 0 && blocks->dims[i] >= 0 &&
            (!blocks->dims[i] || data->dims[i] % blocks->dims[i]))
            return mil_reject(call, MIL_FAULT_SHAPE, name,
                              "`%s` has %" PRId64 " blocks on axis %u, which do not divide the "
                              "%" PRId64 " elements there",
                              mil_parameter_text(name), blocks->dims[i], i, data->dims[i]);
    return true;
}

// The shape of the first parameter once each index in it has become a vector from `lut`.
static bool look_up(mil_call *call, mil_dtype index_dtype, mil_shape *shape) {
    const mil_type *indices = call->bindings[0].type, *lut = mil_type_of(call, MIL_ARG_lut);
    uint32_t axis;
    if (!mil_expect_rank(call, MIL_ARG_lut, indices->rank + 2, "two more than the indices") ||
        !check_blocks(call, MIL_ARG_lut, indices) ||
        !mil_expect_dim(call, MIL_ARG_lut, indices->rank, INT64_C(1) << mil_dtype_bits(index_dtype),
                        "an entry for each value of an index"))
        return false;
    int64_t width = mil_dim_from_end(lut, 1);
    mil_shape_of(shape, indices);
    if (!mil_given(call, MIL_ARG_vector_axis))
        return width <= 1 || mil_reject(call, MIL_FAULT_MISSING, MIL_ARG_lut,
                                        "the entries of `lut` are vectors, so `vector_axis` must "
                                        "say which axis they go along");
    if (!mil_axis_of(call, MIL_ARG_vector_axis, indices->rank, &axis))
        return false;
    shape->dims[axis] = mil_dim_multiply(shape->dims[axis], width);
    return true;
}

void mil_infer_lut_to_dense(mil_call *call) {
    mil_shape shape;
    if (call->definition->since < MIL_IOS18)
        expand_packed_lut(call);
    else if (look_up(call, mil_dtype_of(call, MIL_ARG_indices), &shape))
        mil_yield(call, mil_dtype_of(call, MIL_ARG_lut), &shape);
}

void mil_infer_lut_to_sparse(mil_call *call) {
    const mil_type *indices = mil_type_of(call, MIL_ARG_indices_nonzero_data);
    const mil_type *lut = mil_type_of(call, MIL_ARG_lut);
    mil_shape shape;
    if (!look_up(call, indices->dtype, &shape))
        return;
    int64_t count = mil_dim_multiply(mil_type_elements(indices), mil_dim_from_end(lut, 1));
    mil_yield(call, MIL_UINT1, &shape);
    mil_yield(call, lut->dtype, &(mil_shape){1, {count}});
}

void mil_infer_sparse_to_dense(mil_call *call) {
    mil_dtype dtype = mil_dtype_of(call, MIL_ARG_nonzero_data);
    if (call->definition->since < MIL_IOS18)
        unpack(call, dtype, MIL_ARG_mask, 1);
    else
        mil_yield_like(call, dtype, mil_type_of(call, MIL_ARG_mask));
}

static bool check_shift_and_scale(mil_call *call, mil_dtype stored) {
    const mil_type *data = call->bindings[0].type, *scale = mil_type_of(call, MIL_ARG_scale);
    const mil_type *offset = mil_type_of(call, MIL_ARG_offset);
    if (offset && !mil_dtype_is_float(offset->dtype) && offset->dtype != stored)
        return mil_reject(call, MIL_FAULT_TYPE, MIL_ARG_offset,
                          "`offset` is %s, but must be a float or, like the data, %s",
                          mil_dtype_name(offset->dtype), mil_dtype_name(stored));
    return mil_expect_rank(call, MIL_ARG_scale, data->rank, "that of the data") &&
           check_blocks(call, MIL_ARG_scale, data) &&
           mil_expect_shape(call, MIL_ARG_offset, scale->dims, scale->rank, "that of `scale`");
}

void mil_infer_shift_scale(mil_call *call) {
    const mil_type *data = mil_type_of(call, MIL_ARG_data);
    if (check_shift_and_scale(call, data->dtype))
        mil_yield_like(call, mil_dtype_of(call, MIL_ARG_scale), data);
}

void mil_infer_sparse_shift_scale(mil_call *call) {
    const mil_type *data = mil_type_of(call, MIL_ARG_nonzero_data);
    if (!check_shift_and_scale(call, data->dtype))
        return;
    mil_yield_type(call, mil_type_of(call, MIL_ARG_data_mask));
    mil_yield_like(call, mil_dtype_of(call, MIL_ARG_scale), data);
}
