// Ops that resize or rearrange the height and width of an image.
#include "ops/infer/functions.h"

static void yield_image(mil_call *call, int64_t batch, int64_t channels, int64_t height,
                        int64_t width) {
    mil_yield(call, mil_dtype_of(call, MIL_ARG_x),
              &(mil_shape){4, {batch, channels, height, width}});
}

// The shape of `x` with other sizes for its last two axes.
static mil_shape with_planes(const mil_type *x, int64_t height, int64_t width) {
    mil_shape shape = {0};
    mil_shape_start(&shape, x, x->rank - 2);
    mil_shape_push(&shape, height);
    mil_shape_push(&shape, width);
    return shape;
}

static void yield_planes(mil_call *call, int64_t height, int64_t width) {
    const mil_type *x = mil_type_of(call, MIL_ARG_x);
    mil_shape shape = with_planes(x, height, width);
    mil_yield(call, x->dtype, &shape);
}

void mil_infer_depth_to_space(mil_call *call) {
    const int64_t *x = mil_type_of(call, MIL_ARG_x)->dims;
    mil_parameter_name name = mil_name_at(call, 1);
    int64_t side;
    if (mil_int_of(call, name, &side) &&
        mil_expect_divides(call, name, side * side, x[1], "channels"))
        yield_image(call, x[0], mil_dim_divide(x[1], side * side), mil_dim_multiply(x[2], side),
                    mil_dim_multiply(x[3], side));
}

void mil_infer_space_to_depth(mil_call *call) {
    const int64_t *x = mil_type_of(call, MIL_ARG_x)->dims;
    mil_parameter_name name = mil_name_at(call, 1);
    int64_t side;
    if (mil_int_of(call, name, &side) && mil_expect_divides(call, name, side, x[2], "rows") &&
        mil_expect_divides(call, name, side, x[3], "columns"))
        yield_image(call, x[0], mil_dim_multiply(x[1], mil_dim_multiply(side, side)),
                    mil_dim_divide(x[2], side), mil_dim_divide(x[3], side));
}

static bool read_blocks(mil_call *call, mil_parameter_name margins_name, mil_ints *block,
                        mil_ints *margins) {
    return mil_expect_vector(call, MIL_ARG_block_shape, 2, "a height and a width") &&
           mil_expect_shape(call, margins_name, (const int64_t[]){2, 2}, 2,
                            "both ends of the height and of the width") &&
           mil_known_ints_of(call, MIL_ARG_block_shape, block) &&
           mil_known_ints_of(call, margins_name, margins);
}

void mil_infer_space_to_batch(mil_call *call) {
    const int64_t *x = mil_type_of(call, MIL_ARG_x)->dims;
    mil_ints block, pad;
    if (!read_blocks(call, MIL_ARG_paddings, &block, &pad))
        return;
    int64_t height = mil_dim_add(x[2], pad.items[0] + pad.items[1]);
    int64_t width = mil_dim_add(x[3], pad.items[2] + pad.items[3]);
    if (mil_expect_divides(call, MIL_ARG_block_shape, block.items[0], height, "padded rows") &&
        mil_expect_divides(call, MIL_ARG_block_shape, block.items[1], width, "padded columns"))
        yield_image(call, mil_dim_multiply(x[0], block.items[0] * block.items[1]), x[1],
                    mil_dim_divide(height, block.items[0]), mil_dim_divide(width, block.items[1]));
}

// `ends` is what to cut from the start and from the end.
static int64_t cropped(mil_call *call, mil_parameter_name name, int64_t size, const int64_t *ends) {
    int64_t cut = mil_dim_add(ends[0], ends[1]);
    if (size < 0 || cut < 0)
        return MIL_DIM_UNKNOWN;
    if (cut > size)
        mil_reject(call, MIL_FAULT_VALUE, name, "`%s` cuts %" PRId64 " from a size of %" PRId64,
                   mil_parameter_text(name), cut, size);
    return size - cut;
}

void mil_infer_batch_to_space(mil_call *call) {
    const int64_t *x = mil_type_of(call, MIL_ARG_x)->dims;
    mil_ints block, crops;
    if (!read_blocks(call, MIL_ARG_crops, &block, &crops))
        return;
    int64_t area = block.items[0] * block.items[1], sizes[2];
    mil_expect_divides(call, MIL_ARG_block_shape, area, x[0], "images in the batch");
    for (size_t i = 0; i < 2; i++)
        sizes[i] = cropped(call, MIL_ARG_crops, mil_dim_multiply(x[2 + i], block.items[i]),
                           &crops.items[2 * i]);
    yield_image(call, mil_dim_divide(x[0], area), x[1], sizes[0], sizes[1]);
}

void mil_infer_crop(mil_call *call) {
    static const mil_parameter_name names[] = {MIL_ARG_crop_height, MIL_ARG_crop_width};
    int64_t sizes[2];
    for (uint32_t i = 0; i < 2; i++) {
        mil_ints ends;
        if (!mil_counted_ints_of(call, names[i], 2, "one for each end", 0, &ends))
            return;
        sizes[i] = cropped(call, names[i], mil_dim_from_end(mil_type_of(call, MIL_ARG_x), 2 - i),
                           ends.items);
    }
    yield_planes(call, sizes[0], sizes[1]);
}

static int64_t rounded_down(double size) {
    return size < 0x1p62 ? (int64_t)size : INT64_MAX;
}

// Whether the product is rounded to fp32 before its floor is taken depends on who computes it.
void mil_infer_upsample(mil_call *call) {
    static const mil_parameter_name names[] = {MIL_ARG_scale_factor_height,
                                               MIL_ARG_scale_factor_width};
    const mil_type *x = mil_type_of(call, MIL_ARG_x);
    int64_t exact[] = {MIL_DIM_UNKNOWN, MIL_DIM_UNKNOWN}, rounded[] = {exact[0], exact[1]};
    for (uint32_t i = 0; i < 2; i++) {
        int64_t size = mil_dim_from_end(x, 2 - i);
        double factor;
        if (!mil_float_of(call, names[i], &factor))
            continue;
        if (!(factor > 0)) {
            mil_reject(call, MIL_FAULT_VALUE, names[i], "`%s` must be above 0",
                       mil_parameter_text(names[i]));
        } else if (size >= 0) {
            double product = factor * (double)size;
            exact[i] = rounded_down(product);
            rounded[i] = rounded_down(mil_round_float(mil_dtype_format(MIL_FP32), product));
        }
    }
    yield_planes(call, rounded[0], rounded[1]);
    mil_shape other = with_planes(x, exact[0], exact[1]);
    mil_also_accept(call, x->dtype, &other);
}

void mil_infer_resize_planes(mil_call *call) {
    int64_t height = mil_size_of(call, MIL_ARG_target_size_height);
    yield_planes(call, height, mil_size_of(call, MIL_ARG_target_size_width));
}

void mil_infer_resize(mil_call *call) {
    const mil_type *x = mil_type_of(call, MIL_ARG_x);
    mil_ints sizes;
    int64_t count;
    if (!mil_ints_of(call, MIL_ARG_shape, &sizes) ||
        !mil_int_of(call, MIL_ARG_resized_dims, &count))
        return;
    if (count > sizes.count || sizes.count > x->rank) {
        mil_reject(call, MIL_FAULT_SHAPE, MIL_ARG_shape,
                   "`shape` has %u values, but needs from %" PRId64
                   ", which is `resized_dims`, to %u, the rank of `x`",
                   sizes.count, count, x->rank);
        return;
    }
    mil_shape shape;
    mil_shape_of(&shape, x);
    for (uint32_t back = 1; back <= count; back++) {
        int64_t size = sizes.items[sizes.count - back];
        if (size) // 0 keeps the size
            shape.dims[x->rank - back] = size < 0 ? MIL_DIM_UNKNOWN : size;
    }
    mil_yield(call, x->dtype, &shape);
}

void mil_infer_crop_resize(mil_call *call) {
    const mil_type *x = mil_type_of(call, MIL_ARG_x), *boxes = call->bindings[1].type;
    int64_t height = mil_size_of(call, MIL_ARG_target_height);
    int64_t width = mil_size_of(call, MIL_ARG_target_width);
    if (call->definition->since >= MIL_IOS17) {
        mil_expect_dim(call, MIL_ARG_boxes, 1, 4, "the coordinates of a box");
        mil_expect_vector(call, MIL_ARG_box_indices, boxes->dims[0], "one value for each box");
        yield_image(call, boxes->dims[0], x->dims[1], height, width);
        return;
    }
    if (boxes->dims[2] != 5)
        mil_expect_dim(call, MIL_ARG_roi, 2, 4, "or 5 if each box starts with an index");
    mil_shape shape = {5, {boxes->dims[0], x->dims[0], x->dims[1], height, width}};
    mil_yield(call, x->dtype, &shape);
    // Apple documents one image for each indexed box; coremltools infers the whole batch.
    shape.dims[1] = 1;
    if (boxes->dims[2] != 4)
        mil_also_accept(call, x->dtype, &shape);
}

void mil_infer_affine(mil_call *call) {
    mil_expect_dim(call, MIL_ARG_transform_matrix, 1, 6, "a flattened 2 by 3 matrix");
    if (mil_type_of(call, MIL_ARG_transform_matrix)->dims[0] != 1)
        mil_expect_dim(call, MIL_ARG_transform_matrix, 0, mil_type_of(call, MIL_ARG_x)->dims[0],
                       "the batch of `x`, or 1");
    int64_t height = mil_size_of(call, MIL_ARG_output_height);
    yield_planes(call, height, mil_size_of(call, MIL_ARG_output_width));
}

static void doubt_unless(mil_call *call, mil_parameter_name name, const char *known) {
    mil_text word;
    if (mil_string_of(call, name, &word) && !mil_word_is(word, known))
        mil_doubt(call, MIL_FAULT_VALUE, name, "the only `%s` that milgate knows is \"%s\"",
                  mil_parameter_text(name), known);
}

void mil_infer_resample(mil_call *call) {
    doubt_unless(call, MIL_ARG_coordinates_format, "xy");
    doubt_unless(call, MIL_ARG_coordinates_type, "absolute");
    const int64_t *coordinates = mil_type_of(call, MIL_ARG_coordinates)->dims;
    mil_expect_dim(call, MIL_ARG_coordinates, 0, mil_type_of(call, MIL_ARG_x)->dims[0],
                   "the batch of `x`");
    mil_expect_dim(call, MIL_ARG_coordinates, 3, 2, "a pair of coordinates");
    yield_planes(call, coordinates[1], coordinates[2]);
}
