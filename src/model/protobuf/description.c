#include "model/protobuf/description.h"

#include "base/limits.h"
#include "model/protobuf/schema.h"

const uint32_t mil_protobuf_array_dtypes[MIL_DTYPE_COUNT] = {
    [MIL_FP16] = 0x10010, [MIL_FP32] = 0x10020,  [MIL_FP64] = 0x10040,
    [MIL_INT8] = 0x20008, [MIL_INT32] = 0x20020,
};
const uint8_t mil_protobuf_colors[MIL_PIXELS_GRAY_FP16 + 1] = {
    [MIL_PIXELS_GRAY] = 10,
    [MIL_PIXELS_RGB] = 20,
    [MIL_PIXELS_BGR] = 30,
    [MIL_PIXELS_GRAY_FP16] = 40,
};

typedef struct {
    mil_arena *arena;
    mil_wire *wire;
} reader;

static mil_text kept_text(const reader *r, mil_text text) {
    return text.length ? (mil_text){mil_arena_string(r->arena, text.data, text.length), text.length}
                       : mil_text_of("");
}

static mil_text read_text(const reader *r, mil_text message, uint32_t field) {
    return kept_text(r, mil_wire_bytes(r->wire, message, field));
}

static mil_sizes read_sizes(const reader *r, mil_text message, bool is_image) {
    int64_t sizes[MIL_MAX_RANK];
    uint32_t rank = 0;
    if (is_image) {
        sizes[rank++] = (int64_t)mil_wire_number(r->wire, message, IMAGE_HEIGHT);
        sizes[rank++] = (int64_t)mil_wire_number(r->wire, message, IMAGE_WIDTH);
    }
    mil_wire_numbers numbers = {message, ARRAY_SHAPE};
    for (uint64_t size; !is_image && mil_wire_next_number(r->wire, &numbers, &size);) {
        if (rank == MIL_MAX_RANK)
            mil_wire_exceed(r->wire, "a port has more than %d dimensions", MIL_MAX_RANK);
        else
            sizes[rank++] = (int64_t)size;
    }
    return (mil_sizes){mil_arena_copy(r->arena, sizes, rank, sizeof *sizes), rank};
}

static void add_range(const reader *r, mil_model_feature *feature, mil_text range) {
    MIL_PUSH(r->arena, feature->ranges,
             (mil_size_range){(int64_t)mil_wire_number(r->wire, range, RANGE_LOW),
                              (int64_t)mil_wire_number(r->wire, range, RANGE_HIGH)});
}

static void read_shapes(const reader *r, mil_model_feature *feature, mil_text type) {
    bool is_image = feature->kind == MIL_HOLDS_IMAGE;
    feature->shape = read_sizes(r, type, is_image);
    mil_text rest;
    uint32_t field = mil_wire_one_of(r->wire, type, FLEXIBLE_CHOICES, FLEXIBLE_RANGES, &rest);
    if (field == FLEXIBLE_CHOICES) {
        feature->flexibility = MIL_ENUMERATED;
        for (mil_text choice; mil_wire_next(r->wire, &rest, WRAPPED, &choice);)
            MIL_PUSH(r->arena, feature->choices, read_sizes(r, choice, is_image));
    } else if (field == FLEXIBLE_RANGES && is_image) {
        feature->flexibility = MIL_RANGED;
        add_range(r, feature, mil_wire_bytes(r->wire, rest, IMAGE_HEIGHT));
        add_range(r, feature, mil_wire_bytes(r->wire, rest, IMAGE_WIDTH));
    } else if (field == FLEXIBLE_RANGES) {
        feature->flexibility = MIL_RANGED;
        for (mil_text range; mil_wire_next(r->wire, &rest, WRAPPED, &range);)
            add_range(r, feature, range);
    }
}

static void read_default(const reader *r, mil_model_feature *feature, mil_text array) {
    static const struct {
        uint32_t field;
        mil_wire_encoding encoding;
        mil_dtype dtype;
    } forms[] = {
        {ARRAY_INT_DEFAULT, MIL_WIRE_VARINT, MIL_INT32},
        {ARRAY_FLOAT_DEFAULT, MIL_WIRE_FIXED32, MIL_FP32},
        {ARRAY_DOUBLE_DEFAULT, MIL_WIRE_FIXED64, MIL_FP64},
    };
    for (size_t i = 0; i < MIL_COUNT(forms); i++) {
        mil_wire_numbers numbers = {array, forms[i].field, forms[i].encoding};
        uint64_t number;
        if (mil_wire_next_number(r->wire, &numbers, &number)) {
            feature->has_default = true;
            feature->default_dtype = forms[i].dtype;
            feature->default_int = (int32_t)number;
        }
    }
}

static void read_array(const reader *r, mil_model_feature *feature, mil_text array) {
    uint64_t number = mil_wire_number(r->wire, array, ARRAY_DTYPE);
    for (int dtype = 0; number && dtype < MIL_DTYPE_COUNT; dtype++) {
        if (mil_protobuf_array_dtypes[dtype] == number) {
            feature->has_dtype = true;
            feature->dtype = (mil_dtype)dtype;
        }
    }
    read_shapes(r, feature, array);
    read_default(r, feature, array);
}

static void read_image(const reader *r, mil_model_feature *feature, mil_text image) {
    uint64_t number = mil_wire_number(r->wire, image, IMAGE_COLORS);
    for (size_t pixels = 0; pixels < MIL_COUNT(mil_protobuf_colors); pixels++)
        if (mil_protobuf_colors[pixels] == number)
            feature->pixels = (mil_pixel_kind)pixels;
    read_shapes(r, feature, image);
}

// A dict's keys and a sequence's elements are integers or strings.
static void read_collection(const reader *r, mil_model_feature *feature, mil_text collection) {
    mil_text unused;
    uint32_t field = mil_wire_one_of(r->wire, collection, MEMBER_INT64, MEMBER_LAST, &unused);
    feature->has_dtype = field;
    feature->dtype = field == MEMBER_INT64 ? MIL_INT64 : MIL_STRING;
}

static mil_model_feature read_feature(const reader *r, mil_text message) {
    mil_text type = mil_wire_bytes(r->wire, message, FEATURE_TYPE), content;
    mil_model_feature feature = {
        .name = read_text(r, message, FEATURE_NAME),
        // The kinds are numbered as their fields are.
        .kind = mil_wire_one_of(r->wire, type, MIL_HOLDS_INT64, MIL_HOLDS_STATE, &content),
        .is_optional = mil_wire_number(r->wire, type, FEATURE_TYPE_IS_OPTIONAL),
        .message = message,
    };
    switch (feature.kind) {
    case MIL_HOLDS_ARRAY: read_array(r, &feature, content); break;
    case MIL_HOLDS_STATE: read_array(r, &feature, mil_wire_bytes(r->wire, content, WRAPPED)); break;
    case MIL_HOLDS_IMAGE: read_image(r, &feature, content); break;
    case MIL_HOLDS_DICT:
    case MIL_HOLDS_SEQUENCE: read_collection(r, &feature, content); break;
    default: break;
    }
    return feature;
}

static mil_model_features read_features(const reader *r, mil_text message, uint32_t field) {
    mil_model_features features = {.capacity = mil_wire_count(r->wire, message, field)};
    features.items = MIL_NEW(r->arena, mil_model_feature, features.capacity);
    for (mil_text item; mil_wire_next(r->wire, &message, field, &item);)
        features.items[features.count++] = read_feature(r, item);
    return features;
}

static mil_interface read_whole(const reader *r, mil_text message) {
    return (mil_interface){
        .name = mil_text_of("main"),
        .inputs = read_features(r, message, DESCRIPTION_INPUTS),
        .outputs = read_features(r, message, DESCRIPTION_OUTPUTS),
        .states = read_features(r, message, DESCRIPTION_STATES),
        .label = read_text(r, message, DESCRIPTION_LABEL),
        .probabilities = read_text(r, message, DESCRIPTION_PROBABILITIES),
        .message = message,
    };
}

static mil_interface read_function(const reader *r, mil_text message) {
    return (mil_interface){
        .name = read_text(r, message, FUNCTION_DESCRIPTION_NAME),
        .inputs = read_features(r, message, FUNCTION_DESCRIPTION_INPUTS),
        .outputs = read_features(r, message, FUNCTION_DESCRIPTION_OUTPUTS),
        .states = read_features(r, message, FUNCTION_DESCRIPTION_STATES),
        .label = read_text(r, message, FUNCTION_DESCRIPTION_LABEL),
        .probabilities = read_text(r, message, FUNCTION_DESCRIPTION_PROBABILITIES),
        .message = message,
    };
}

static void read_stages(const reader *r, mil_description *description, mil_text pipeline) {
    description->is_pipeline = true;
    if (!mil_wire_enter(r->wire))
        return;
    for (mil_text rest = pipeline, model; mil_wire_next(r->wire, &rest, PIPELINE_MODELS, &model);)
        MIL_PUSH(r->arena, description->stages, mil_protobuf_description(r->arena, r->wire, model));
    for (mil_text rest = pipeline, name; mil_wire_next(r->wire, &rest, PIPELINE_NAMES, &name);)
        MIL_PUSH(r->arena, description->stage_names, kept_text(r, name));
    mil_wire_leave(r->wire);
}

const mil_description *mil_protobuf_description(mil_arena *arena, mil_wire *wire, mil_text model) {
    reader r = {arena, wire};
    mil_text message = mil_wire_bytes(wire, model, MODEL_DESCRIPTION), content;
    mil_description *description = MIL_NEW(arena, mil_description, 1);
    *description = (mil_description){
        .specification = (int32_t)mil_wire_number(wire, model, MODEL_SPECIFICATION),
        .is_updatable = mil_wire_number(wire, model, MODEL_IS_UPDATABLE),
        .whole = read_whole(&r, message),
        .function_names = {.arena = arena},
        .default_function = read_text(&r, message, DESCRIPTION_DEFAULT_FUNCTION),
        .message = model,
    };
    for (mil_text item; mil_wire_next(wire, &message, DESCRIPTION_FUNCTIONS, &item);)
        MIL_PUSH(arena, description->functions, read_function(&r, item));
    for (size_t i = 0; i < description->functions.count; i++)
        mil_intern(&description->function_names, description->functions.items[i].name)->meaning =
            &description->functions.items[i];

    uint32_t kind = mil_wire_one_of(wire, model, KIND_FIRST, KIND_LAST, &content);
    if (kind == KIND_PROGRAM)
        description->program = content;
    else if (kind == KIND_PIPELINE)
        read_stages(&r, description, content);
    else if (kind == KIND_PIPELINE_CLASSIFIER || kind == KIND_PIPELINE_REGRESSOR)
        read_stages(&r, description, mil_wire_bytes(wire, content, WRAPPED));
    return description;
}
