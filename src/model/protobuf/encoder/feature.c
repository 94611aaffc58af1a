#include "model/protobuf/encoder/feature.h"

#include "ast/packed.h"
#include "file/open_file.h"
#include "model/protobuf/description.h"
#include "model/protobuf/encoder/fields.h"
#include "model/protobuf/schema.h"

static void put_sizes(mil_buffer *out, mil_sizes sizes, bool is_image) {
    if (!sizes.rank)
        return;
    if (is_image) {
        mil_put_integer(out, IMAGE_WIDTH, sizes.sizes[1]);
        mil_put_integer(out, IMAGE_HEIGHT, sizes.sizes[0]);
        return;
    }
    size_t opened = mil_open_field(out, ARRAY_SHAPE);
    for (uint32_t axis = 0; axis < sizes.rank; axis++)
        mil_put_varint(out, (uint64_t)sizes.sizes[axis]);
    mil_close_field(out, opened);
}

static void put_shapes(mil_buffer *out, const mil_model_feature *feature) {
    bool is_image = feature->kind == MIL_HOLDS_IMAGE;
    put_sizes(out, feature->shape, is_image);
    if (!feature->flexibility)
        return;
    size_t opened = mil_open_field(out, feature->flexibility == MIL_RANGED ? FLEXIBLE_RANGES
                                                                           : FLEXIBLE_CHOICES);
    for (size_t i = 0; i < feature->choices.count; i++) {
        size_t choice = mil_open_field(out, WRAPPED);
        put_sizes(out, feature->choices.items[i], is_image);
        mil_close_field(out, choice);
    }
    for (size_t i = 0; i < feature->ranges.count; i++) {
        size_t range = mil_open_field(out, !is_image ? WRAPPED : i ? IMAGE_WIDTH : IMAGE_HEIGHT);
        mil_put_integer(out, RANGE_LOW, feature->ranges.items[i].low);
        mil_put_integer(out, RANGE_HIGH, feature->ranges.items[i].high);
        mil_close_field(out, range);
    }
    mil_close_field(out, opened);
}

static void put_default(mil_buffer *out, const mil_model_feature *array) {
    if (array->default_dtype == MIL_INT32) {
        mil_put_number_field(out, ARRAY_INT_DEFAULT, MIL_WIRE_VARINT,
                             (uint64_t)(int64_t)array->default_int);
        return;
    }
    bool is_wide = array->default_dtype == MIL_FP64;
    uint8_t bytes[sizeof(double)] = {0};
    mil_pack(array->default_dtype, bytes, 0, array->default_float);
    mil_put_number_field(out, is_wide ? ARRAY_DOUBLE_DEFAULT : ARRAY_FLOAT_DEFAULT,
                         is_wide ? MIL_WIRE_FIXED64 : MIL_WIRE_FIXED32,
                         mil_little_endian(bytes, sizeof bytes));
}

static void put_array(mil_buffer *out, mil_wire *wire, const mil_model_feature *array,
                      mil_text original) {
    put_shapes(out, array);
    mil_put_integer(out, ARRAY_DTYPE, mil_protobuf_array_dtypes[array->dtype]);
    if (array->has_default)
        put_default(out, array);
    MIL_PUT_FIELDS_BUT(out, wire, original, ARRAY_SHAPE, ARRAY_DTYPE, FLEXIBLE_CHOICES,
                       FLEXIBLE_RANGES, ARRAY_INT_DEFAULT, ARRAY_FLOAT_DEFAULT,
                       ARRAY_DOUBLE_DEFAULT);
}

static void put_kind(mil_buffer *out, mil_wire *wire, const mil_model_feature *feature,
                     mil_text original) {
    if (feature->kind == MIL_HOLDS_ARRAY) {
        put_array(out, wire, feature, original);
    } else if (feature->kind == MIL_HOLDS_STATE) {
        size_t opened = mil_open_field(out, WRAPPED);
        put_array(out, wire, feature, mil_wire_bytes(wire, original, WRAPPED));
        mil_close_field(out, opened);
    } else if (feature->kind == MIL_HOLDS_IMAGE) {
        put_shapes(out, feature);
        mil_put_integer(out, IMAGE_COLORS, mil_protobuf_colors[feature->pixels]);
        MIL_PUT_FIELDS_BUT(out, wire, original, IMAGE_WIDTH, IMAGE_HEIGHT, IMAGE_COLORS,
                           FLEXIBLE_CHOICES, FLEXIBLE_RANGES);
    } else if (feature->kind == MIL_HOLDS_DICT) {
        mil_put_bytes_field(out, feature->dtype == MIL_INT64 ? MEMBER_INT64 : DICT_STRING,
                            (mil_text){0});
    }
}

static void put_feature(mil_buffer *out, mil_wire *wire, const mil_model_feature *feature) {
    mil_text original = mil_wire_bytes(wire, feature->message, FEATURE_TYPE);
    mil_put_string(out, FEATURE_NAME, feature->name);
    mil_put_string(out, FEATURE_SUMMARY, feature->summary);
    size_t type = mil_open_field(out, FEATURE_TYPE);
    size_t kind = mil_open_field(out, feature->kind); // the kinds are numbered as their fields are
    put_kind(out, wire, feature, mil_wire_bytes(wire, original, feature->kind));
    mil_close_field(out, kind);
    mil_put_integer(out, FEATURE_TYPE_IS_OPTIONAL, feature->is_optional);
    MIL_PUT_FIELDS_BUT(out, wire, original, MIL_HOLDS_INT64, MIL_HOLDS_DOUBLE, MIL_HOLDS_STRING,
                       MIL_HOLDS_IMAGE, MIL_HOLDS_ARRAY, MIL_HOLDS_DICT, MIL_HOLDS_SEQUENCE,
                       MIL_HOLDS_STATE, FEATURE_TYPE_IS_OPTIONAL);
    mil_close_field(out, type);
    MIL_PUT_FIELDS_BUT(out, wire, feature->message, FEATURE_NAME, FEATURE_TYPE);
}

void mil_encode_features(mil_buffer *out, mil_wire *wire, uint32_t field,
                         const mil_model_features *features) {
    for (size_t i = 0; i < features->count; i++) {
        size_t opened = mil_open_field(out, field);
        if (features->items[i].is_revised)
            put_feature(out, wire, &features->items[i]);
        else
            mil_put_text(out, features->items[i].message);
        mil_close_field(out, opened);
    }
}
