#include "model/protobuf/lowering/flexible.h"

#include <inttypes.h>

#include "ast/sorted.h"
#include "base/limits.h"
#include "model/shape_key.h"

enum { UNBOUNDED = -1 };

typedef struct {
    const int64_t *sizes;
    uint32_t rank;
} shape;

typedef struct {
    const mil_symbol *name;
    const mil_type *type;
    bool is_image;
    bool is_fixed; // such an input, or state, is named in each combination and nowhere else
    shape usual, low, high;
    MIL_VECTOR(shape) choices; // none for a range
} flexible_input;

// Reading

static shape kept_shape(mil_protobuf_decoder *decoder, const int64_t *sizes, uint32_t rank) {
    return (shape){mil_arena_copy(decoder->arena, sizes, rank, sizeof *sizes), rank};
}

static bool has_axis_left(mil_protobuf_decoder *decoder, uint32_t rank) {
    if (rank == MIL_MAX_RANK)
        mil_wire_exceed(decoder->wire, "an input has more than %d dimensions", MIL_MAX_RANK);
    return rank < MIL_MAX_RANK;
}

// An image's sizes are the last two axes of its tensor.
static shape image_shape(mil_protobuf_decoder *decoder, const mil_type *type, int64_t height,
                         int64_t width) {
    int64_t sizes[MIL_MAX_RANK];
    uint32_t rank = 0;
    for (; rank + 2 < type->rank; rank++)
        sizes[rank] = type->dims[rank] < 0 ? 1 : type->dims[rank];
    sizes[rank++] = height;
    sizes[rank++] = width;
    return kept_shape(decoder, sizes, rank);
}

static shape read_shape(mil_protobuf_decoder *decoder, const flexible_input *input,
                        mil_text message) {
    mil_wire *wire = decoder->wire;
    if (input->is_image) {
        int64_t height = (int64_t)mil_wire_number(wire, message, IMAGE_HEIGHT);
        int64_t width = (int64_t)mil_wire_number(wire, message, IMAGE_WIDTH);
        return height || width ? image_shape(decoder, input->type, height, width) : (shape){0};
    }
    int64_t sizes[MIL_MAX_RANK];
    uint32_t rank = 0;
    mil_wire_numbers numbers = {message, ARRAY_SHAPE};
    for (uint64_t size;
         mil_wire_next_number(wire, &numbers, &size) && has_axis_left(decoder, rank);)
        sizes[rank++] = (int64_t)size;
    return kept_shape(decoder, sizes, rank);
}

static int64_t read_bound(mil_wire *wire, mil_text range, uint32_t field) {
    uint64_t bound = mil_wire_number(wire, range, field);
    return field == RANGE_HIGH && bound > INT32_MAX ? UNBOUNDED : (int64_t)bound;
}

static shape read_bounds(mil_protobuf_decoder *decoder, const flexible_input *input,
                         mil_text ranges, uint32_t field) {
    mil_wire *wire = decoder->wire;
    if (input->is_image)
        return image_shape(decoder, input->type,
                           read_bound(wire, mil_wire_bytes(wire, ranges, IMAGE_HEIGHT), field),
                           read_bound(wire, mil_wire_bytes(wire, ranges, IMAGE_WIDTH), field));
    int64_t sizes[MIL_MAX_RANK];
    uint32_t rank = 0;
    for (mil_text axis;
         mil_wire_next(wire, &ranges, WRAPPED, &axis) && has_axis_left(decoder, rank);)
        sizes[rank++] = read_bound(wire, axis, field);
    return kept_shape(decoder, sizes, rank);
}

// The range that covers the choices, for when another input has a range: one attribute cannot
// say both.
static void cover_choices(mil_protobuf_decoder *decoder, flexible_input *input) {
    uint32_t rank = input->choices.items[0].rank;
    int64_t low[MIL_MAX_RANK], high[MIL_MAX_RANK];
    for (size_t i = 0; i < input->choices.count; i++) {
        shape choice = input->choices.items[i];
        for (uint32_t axis = 0; axis < rank && axis < choice.rank; axis++) {
            int64_t size = choice.sizes[axis];
            low[axis] = !i || size < low[axis] ? size : low[axis];
            high[axis] = !i || size > high[axis] ? size : high[axis];
        }
    }
    input->low = kept_shape(decoder, low, rank);
    input->high = kept_shape(decoder, high, rank);
}

static bool read_feature(mil_protobuf_decoder *decoder, mil_text feature, flexible_input *input) {
    mil_wire *wire = decoder->wire;
    mil_text type;
    input->is_image =
        mil_wire_one_of(wire, mil_wire_bytes(wire, feature, FEATURE_TYPE), FEATURE_TYPE_IMAGE,
                        FEATURE_TYPE_ARRAY, &type) == FEATURE_TYPE_IMAGE;
    mil_text choices = mil_wire_bytes(wire, type, FLEXIBLE_CHOICES);
    mil_text ranges = mil_wire_bytes(wire, type, FLEXIBLE_RANGES);
    for (mil_text item; mil_wire_next(wire, &choices, WRAPPED, &item);) {
        shape choice = read_shape(decoder, input, item);
        MIL_PUSH(decoder->arena, input->choices, choice);
    }
    if (input->choices.count) {
        cover_choices(decoder, input);
    } else if (ranges.data) {
        input->low = read_bounds(decoder, input, ranges, RANGE_LOW);
        input->high = read_bounds(decoder, input, ranges, RANGE_HIGH);
    } else {
        return false;
    }
    input->usual = read_shape(decoder, input, type);
    if (!input->usual.rank)
        input->usual = input->choices.count ? input->choices.items[0] : input->low;
    return true;
}

static bool read_fixed(mil_protobuf_decoder *decoder, const mil_variable *variable,
                       flexible_input *input) {
    const mil_type *type = variable->type;
    if (type->kind == MIL_TYPE_STATE)
        type = type->members[0];
    if (!mil_type_is_tensor(type) || mil_type_elements(type) == MIL_DIM_UNKNOWN)
        return false;
    *input = (flexible_input){variable->name, type, .is_fixed = true};
    MIL_PUSH(decoder->arena, input->choices, (shape){type->dims, type->rank});
    return true;
}

// In the order of their names.
static flexible_input *read_inputs(mil_protobuf_decoder *decoder, const mil_function *function,
                                   mil_text description, uint32_t field, size_t *count) {
    mil_symbols features = {.arena = decoder->arena};
    for (mil_text feature; mil_wire_next(decoder->wire, &description, field, &feature);) {
        mil_text name = mil_wire_bytes(decoder->wire, feature, FEATURE_NAME);
        mil_intern(&features, mil_symbol_text(mil_protobuf_name(decoder, name)))->meaning =
            mil_arena_copy(decoder->arena, &feature, 1, sizeof feature);
    }
    flexible_input *inputs = MIL_NEW(decoder->arena, flexible_input, function->input_count);
    const void **sorted = MIL_SORT_BY_NAME(decoder->arena, function->inputs, function->input_count);
    for (uint32_t i = 0; i < function->input_count; i++) {
        const mil_variable *variable = sorted[i];
        if (read_fixed(decoder, variable, &inputs[*count])) {
            ++*count;
            continue;
        }
        mil_symbol *feature = mil_symbol_find(&features, mil_symbol_text(variable->name));
        if (!feature || !feature->meaning || !mil_type_is_tensor(variable->type))
            continue;
        inputs[*count] = (flexible_input){variable->name, variable->type};
        *count += read_feature(decoder, *(const mil_text *)feature->meaning, &inputs[*count]);
        feature->meaning = NULL; // so that many inputs of one name cannot each read it
    }
    return inputs;
}

// Writing. The printer supplies the commas.

static void put_shape_entry(mil_buffer *out, const mil_symbol *name, shape sizes) {
    mil_putf(out, "{\"%s\" [", name->text);
    for (uint32_t axis = 0; axis < sizes.rank; axis++)
        mil_putf(out, "%" PRId64 " ", sizes.sizes[axis]);
    mil_put(out, "]}");
}

static void put_ranges(mil_buffer *out, const flexible_input *inputs, size_t count) {
    for (const flexible_input *input = inputs; input < inputs + count; input++) {
        if (input->is_fixed)
            continue;
        mil_putf(out, "{\"%s\" [", input->name->text);
        for (uint32_t axis = 0; axis < input->low.rank && axis < input->high.rank; axis++)
            mil_putf(out, "[%" PRId64 " %" PRId64 "]", input->low.sizes[axis],
                     input->high.sizes[axis]);
        mil_put(out, "]}");
    }
}

// An input with fewer choices than the others stays at its last.
static shape choice_of(const flexible_input *input, size_t index) {
    return index < input->choices.count ? input->choices.items[index] : MIL_LAST(input->choices);
}

static void put_combinations(mil_protobuf_decoder *decoder, const flexible_input *inputs,
                             size_t count) {
    mil_buffer *out = &decoder->literal, signature = {.arena = decoder->arena};
    mil_symbols written = {.arena = decoder->arena};
    size_t combinations = 0, repeated_bytes = 0;
    for (size_t i = 0; i < count; i++)
        if (inputs[i].choices.count > combinations)
            combinations = inputs[i].choices.count;
    for (size_t at = 0; at < combinations && mil_protobuf_has_room(decoder, repeated_bytes); at++) {
        signature.length = 0;
        for (size_t i = 0; i < count; i++) {
            shape choice = choice_of(&inputs[i], at);
            mil_shape_key_add(&signature, mil_symbol_text(inputs[i].name), choice.sizes,
                              choice.rank);
        }
        if (mil_symbol_find(&written, mil_buffer_text(&signature))) {
            repeated_bytes += signature.length;
            continue;
        }
        mil_intern(&written, mil_buffer_text(&signature));
        if (decoder->program.minor_version >= MIL_VERSION_STATES)
            mil_putf(out, "{\"%08" PRIx32 "\" {", mil_shape_key(mil_buffer_text(&signature)));
        else
            mil_putf(out, "{\"%s\" {", mil_buffer_string(&signature));
        for (size_t i = 0; i < count; i++)
            put_shape_entry(out, inputs[i].name, choice_of(&inputs[i], at));
        mil_put(out, "}}");
    }
}

static const mil_type *attribute_type(mil_types *types, bool has_ranges) {
    const mil_type *string = mil_tensor_type(types, MIL_STRING, 0, NULL);
    const mil_type *sizes = mil_tensor_type(types, MIL_INT32, 1, &(int64_t){MIL_DIM_UNKNOWN});
    const mil_type *bounds = mil_tensor_type(types, MIL_INT32, 1, &(int64_t){2});
    mil_type list = {
        .kind = MIL_TYPE_LIST, .members = &bounds, .member_count = 1, .length = MIL_DIM_UNKNOWN};
    const mil_type *shapes = mil_pair_type(types, MIL_TYPE_DICT, string, sizes);
    const mil_type *allowed = mil_pair_type(types, MIL_TYPE_DICT, string,
                                            has_ranges ? mil_type_intern(types, &list) : shapes);
    return mil_pair_type(types, MIL_TYPE_TUPLE,
                         mil_pair_type(types, MIL_TYPE_TUPLE, string, shapes),
                         mil_pair_type(types, MIL_TYPE_TUPLE, string, allowed));
}

bool mil_protobuf_flexible_shapes(mil_protobuf_decoder *decoder, const mil_function *function,
                                  mil_text description, uint32_t field, mil_value *shapes) {
    size_t count = 0;
    const flexible_input *inputs = read_inputs(decoder, function, description, field, &count);
    bool varies = false, has_ranges = false;
    for (size_t i = 0; i < count; i++) {
        varies |= !inputs[i].is_fixed;
        has_ranges |= !inputs[i].choices.count;
    }
    if (!varies)
        return false;
    mil_buffer *out = &decoder->literal;
    mil_put(out, "((\"DefaultShapes\" {");
    for (size_t i = 0; i < count; i++)
        if (!inputs[i].is_fixed)
            put_shape_entry(out, inputs[i].name, inputs[i].usual);
    mil_putf(out, "}) (\"%s\" {", has_ranges ? "RangeDims" : "EnumeratedShapes");
    if (has_ranges)
        put_ranges(out, inputs, count);
    else
        put_combinations(decoder, inputs, count);
    mil_put(out, "}))");
    *shapes =
        mil_protobuf_take_literal(decoder, attribute_type(&decoder->program.types, has_ranges));
    return true;
}
