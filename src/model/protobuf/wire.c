#include "model/protobuf/wire.h"

#include <pb_decode.h>

#include "base/limits.h"
#include "model/protobuf/schema.h"

typedef struct {
    uint32_t number;
    pb_wire_type_t type;
    mil_text bytes;   // of a string or message
    uint64_t integer; // of the other types
} wire_field;

static const pb_wire_type_t wire_types[] = {
    [MIL_WIRE_VARINT] = PB_WT_VARINT,
    [MIL_WIRE_FIXED32] = PB_WT_32BIT,
    [MIL_WIRE_FIXED64] = PB_WT_64BIT,
};

MIL_PRINTF(3, 0)
static void record_fault(mil_wire *wire, bool over_limit, const char *format, va_list arguments) {
    if (wire->fault)
        return;
    wire->fault = mil_arena_vprintf(wire->arena, format, arguments);
    wire->over_limit = over_limit;
}

void mil_wire_fail(mil_wire *wire, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    record_fault(wire, false, format, arguments);
    va_end(arguments);
}

void mil_wire_exceed(mil_wire *wire, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    record_fault(wire, true, format, arguments);
    va_end(arguments);
}

bool mil_wire_enter(mil_wire *wire) {
    if (wire->depth == MIL_MAX_NESTING)
        mil_wire_exceed(wire, "the model is nested more than %d deep", MIL_MAX_NESTING);
    wire->depth += !wire->fault;
    return !wire->fault;
}

void mil_wire_leave(mil_wire *wire) {
    wire->depth--;
}

static pb_istream_t stream_of(mil_text bytes) {
    return pb_istream_from_buffer((const pb_byte_t *)bytes.data, bytes.length);
}

static mil_text unread(mil_text bytes, const pb_istream_t *stream) {
    return (mil_text){bytes.data + bytes.length - stream->bytes_left, stream->bytes_left};
}

static bool decode_integer(pb_istream_t *stream, pb_wire_type_t type, uint64_t *integer) {
    if (type == PB_WT_VARINT)
        return pb_decode_varint(stream, integer);
    if (type == PB_WT_64BIT)
        return pb_decode_fixed64(stream, integer);
    uint32_t narrow;
    if (type != PB_WT_32BIT || !pb_decode_fixed32(stream, &narrow))
        return false;
    *integer = narrow;
    return true;
}

// A field's tag, and the length or number after it.
static bool decode_head(mil_text *rest, wire_field *field) {
    pb_istream_t stream = stream_of(*rest);
    bool at_end;
    bool is_whole =
        pb_decode_tag(&stream, &field->type, &field->number, &at_end) &&
        decode_integer(&stream, field->type == PB_WT_STRING ? PB_WT_VARINT : field->type,
                       &field->integer);
    *rest = unread(*rest, &stream);
    return is_whole;
}

// Nearly every head is a byte of each, for which nanopb's stream would be most of the work.
static bool take_short_head(mil_text *rest, wire_field *field) {
    const unsigned char *bytes = (const unsigned char *)rest->data;
    pb_wire_type_t type = (pb_wire_type_t)(bytes[0] & 7);
    if (rest->length < 2 || (bytes[0] | bytes[1]) & 0x80 ||
        (type != PB_WT_STRING && type != PB_WT_VARINT))
        return false;
    *field = (wire_field){.number = bytes[0] >> 3, .type = type, .integer = bytes[1]};
    *rest = (mil_text){rest->data + 2, rest->length - 2};
    return true;
}

static inline bool next_field(mil_wire *wire, mil_text *rest, wire_field *field) {
    if (wire->fault || !rest->length)
        return false;
    if (!(take_short_head(rest, field) || decode_head(rest, field)) || !field->number) {
        mil_wire_fail(wire, "it is not well-formed protobuf");
        return false;
    }
    uint64_t length = field->type == PB_WT_STRING ? field->integer : 0;
    if (length > rest->length) {
        mil_wire_fail(wire, "it is cut short, or is not protobuf");
        return false;
    }
    field->bytes = (mil_text){rest->data, (size_t)length};
    *rest = (mil_text){rest->data + length, rest->length - (size_t)length};
    return true;
}

bool mil_wire_next_field(mil_wire *wire, mil_text *rest, mil_wire_field *field) {
    mil_text before = *rest;
    wire_field next;
    if (!next_field(wire, rest, &next))
        return false;
    *field = (mil_wire_field){next.number,
                              {before.data, before.length - rest->length},
                              next.type == PB_WT_STRING ? next.bytes : (mil_text){0}};
    return true;
}

static bool has_type(mil_wire *wire, const wire_field *field, pb_wire_type_t type) {
    if (field->type != type)
        mil_wire_fail(wire, "protobuf field %u has the wrong type", field->number);
    return field->type == type;
}

// Protobuf would merge repeats or take the last. No writer makes them, so they are damage.
static wire_field only_field(mil_wire *wire, mil_text message, uint32_t first, uint32_t last,
                             pb_wire_type_t type) {
    wire_field found = {0};
    for (wire_field field; next_field(wire, &message, &field);) {
        if (field.number < first || field.number > last || !has_type(wire, &field, type))
            continue;
        if (found.number)
            mil_wire_fail(wire, "protobuf field %u is one too many", field.number);
        found = field;
    }
    return wire->fault ? (wire_field){0} : found;
}

mil_text mil_wire_bytes(mil_wire *wire, mil_text message, uint32_t field) {
    return only_field(wire, message, field, field, PB_WT_STRING).bytes;
}

uint64_t mil_wire_number(mil_wire *wire, mil_text message, uint32_t field) {
    return only_field(wire, message, field, field, PB_WT_VARINT).integer;
}

uint32_t mil_wire_one_of(mil_wire *wire, mil_text message, uint32_t first, uint32_t last,
                         mil_text *chosen) {
    wire_field field = only_field(wire, message, first, last, PB_WT_STRING);
    *chosen = field.bytes;
    return field.number;
}

bool mil_wire_next(mil_wire *wire, mil_text *rest, uint32_t field, mil_text *item) {
    for (wire_field next; next_field(wire, rest, &next);) {
        if (next.number == field && has_type(wire, &next, PB_WT_STRING)) {
            *item = next.bytes;
            return true;
        }
    }
    return false;
}

uint32_t mil_wire_count(mil_wire *wire, mil_text message, uint32_t field) {
    uint32_t count = 0;
    for (mil_text item; mil_wire_next(wire, &message, field, &item);)
        count++;
    return count;
}

bool mil_wire_next_entry(mil_wire *wire, mil_text *rest, uint32_t field, mil_text *key,
                         mil_text *value) {
    mil_text entry;
    if (!mil_wire_next(wire, rest, field, &entry))
        return false;
    *key = mil_wire_bytes(wire, entry, MAP_KEY);
    *value = mil_wire_bytes(wire, entry, MAP_VALUE);
    return !wire->fault;
}

mil_symbols mil_wire_index(mil_wire *wire, mil_text message, uint32_t field) {
    mil_symbols index = {.arena = wire->arena};
    for (mil_text key, value; mil_wire_next_entry(wire, &message, field, &key, &value);)
        if (key.length)
            mil_intern(&index, key)->meaning = mil_arena_copy(wire->arena, &value, 1, sizeof value);
    return index;
}

mil_text mil_wire_indexed(const mil_symbols *index, mil_text key) {
    const mil_symbol *entry = mil_symbol_find(index, key);
    return entry ? *(const mil_text *)entry->meaning : (mil_text){0};
}

bool mil_wire_next_number(mil_wire *wire, mil_wire_numbers *numbers, uint64_t *number) {
    pb_wire_type_t type = wire_types[numbers->encoding];
    while (!numbers->packed.length) {
        wire_field field;
        if (!next_field(wire, &numbers->rest, &field))
            return false;
        if (field.number != numbers->field)
            continue;
        if (field.type != PB_WT_STRING) {
            *number = field.integer;
            return has_type(wire, &field, type);
        }
        numbers->packed = field.bytes;
    }
    pb_istream_t stream = stream_of(numbers->packed);
    if (!decode_integer(&stream, type, number))
        mil_wire_fail(wire, "a list of numbers is cut short");
    numbers->packed = unread(numbers->packed, &stream);
    return !wire->fault;
}
