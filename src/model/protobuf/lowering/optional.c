#include "model/protobuf/lowering/optional.h"

static float default_of(mil_wire *wire, mil_text array) {
    mil_wire_numbers floats = {array, ARRAY_FLOAT_DEFAULT, MIL_WIRE_FIXED32};
    uint64_t number;
    if (!mil_wire_next_number(wire, &floats, &number))
        return (float)(int32_t)mil_wire_number(wire, array, ARRAY_INT_DEFAULT);
    float value;
    memcpy(&value, &(uint32_t){(uint32_t)number}, sizeof value);
    return value;
}

bool mil_protobuf_input_defaults(mil_protobuf_decoder *decoder, mil_text description,
                                 uint32_t field, mil_value *defaults) {
    mil_wire *wire = decoder->wire;
    mil_buffer *out = &decoder->literal;
    size_t count = 0;
    for (mil_text feature; mil_wire_next(wire, &description, field, &feature);) {
        mil_text type = mil_wire_bytes(wire, feature, FEATURE_TYPE);
        mil_text array = mil_wire_bytes(wire, type, FEATURE_TYPE_ARRAY);
        if (!array.data || !mil_wire_number(wire, type, FEATURE_TYPE_IS_OPTIONAL))
            continue;
        mil_put(out, count++ ? ", {" : "{{");
        mil_protobuf_put_string(out, mil_wire_bytes(wire, feature, FEATURE_NAME));
        mil_put(out, ", ");
        mil_put_hex_float(out, (double)default_of(wire, array));
        mil_put_char(out, '}');
    }
    if (!count)
        return false;
    mil_put_char(out, '}');
    mil_types *types = &decoder->program.types;
    const mil_type *members[] = {mil_tensor_type(types, MIL_STRING, 0, NULL),
                                 mil_tensor_type(types, MIL_FP32, 0, NULL)};
    mil_type dict = {.kind = MIL_TYPE_DICT, .members = members, .member_count = 2};
    *defaults = mil_protobuf_take_literal(decoder, mil_type_intern(types, &dict));
    return true;
}
