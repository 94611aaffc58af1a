#include "model/protobuf/decoder.h"

#include "base/limits.h"

enum {
    // A byte of one-bit elements becomes 24 bytes of text, and more with every axis of size 1.
    TEXT_PER_BYTE = 128,
    LEAST_ROOM = 64 << 10,
};

mil_protobuf_decoder mil_new_protobuf_decoder(mil_wire *wire, mil_text model) {
    mil_arena *arena = wire->arena;
    uint64_t room = LEAST_ROOM + (uint64_t)model.length * TEXT_PER_BYTE;
    bool is_recent = mil_wire_number(wire, model, MODEL_SPECIFICATION) >=
                     (uint64_t)mil_specification_of(MIL_IOS18);
    return (mil_protobuf_decoder){
        .wire = wire,
        .arena = arena,
        .program = {.symbols = {.arena = arena},
                    .types = {.arena = arena},
                    .minor_version = is_recent ? MIL_VERSION_STATES : 0},
        .respelled = {.arena = arena},
        .tensor_types = {.arena = arena},
        .literal = {.arena = arena},
        .room = room < MIL_MAX_TEXT_BYTES ? (size_t)room : MIL_MAX_TEXT_BYTES,
    };
}

mil_op *mil_new_protobuf_op(mil_arena *arena, mil_text message) {
    mil_protobuf_op *made = MIL_NEW(arena, mil_protobuf_op, 1);
    made->message = message;
    return &made->op;
}

const mil_argument *mil_argument_named(const mil_op *op, const char *name) {
    for (uint32_t i = 0; op && i < op->argument_count; i++)
        if (mil_text_is(mil_symbol_text(op->arguments[i].name), name))
            return &op->arguments[i];
    return NULL;
}

mil_symbols mil_index_functions(mil_arena *arena, const mil_program *program) {
    mil_symbols index = {.arena = arena};
    for (size_t i = 0; i < program->functions.count; i++)
        mil_intern(&index, mil_symbol_text(program->functions.items[i].name))->meaning =
            &program->functions.items[i];
    return index;
}

static bool starts_identifier(char c) {
    return (mil_lower(c) >= 'a' && mil_lower(c) <= 'z') || c == '_';
}

static bool continues_identifier(char c) {
    return starts_identifier(c) || mil_is_digit(c) || c == '@';
}

static size_t word_length(mil_text text) {
    size_t length = 0;
    while (length < text.length && continues_identifier(text.data[length]))
        length++;
    return length;
}

static bool is_identifier(mil_text name) {
    return name.length && starts_identifier(name.data[0]) && word_length(name) == name.length;
}

static mil_symbol *respell(mil_protobuf_decoder *decoder, mil_text name) {
    mil_buffer out = {.arena = decoder->arena};
    if (!name.length || !starts_identifier(name.data[0]))
        mil_put(&out, "_@");
    for (size_t i = 0; i < name.length; i++) {
        if (continues_identifier(name.data[i]))
            mil_put_char(&out, name.data[i]);
        else
            mil_putf(&out, "@%02X", (unsigned char)name.data[i]);
    }
    mil_symbol *symbol = mil_intern(&decoder->program.symbols, mil_buffer_text(&out));
    if (!decoder->respelled.table.count)
        decoder->first_respelled = name;
    mil_intern(&decoder->respelled, mil_buffer_text(&out))->meaning =
        mil_arena_copy(decoder->arena, &name, 1, sizeof name);
    mil_arena_release(out.data);
    return symbol;
}

mil_symbol *mil_protobuf_name(mil_protobuf_decoder *decoder, mil_text name) {
    if (name.length > MIL_MAX_NAME_BYTES) {
        mil_wire_exceed(decoder->wire, "a name is longer than %d bytes", MIL_MAX_NAME_BYTES);
        name.length = 0;
    }
    return is_identifier(name) ? mil_intern(&decoder->program.symbols, name)
                               : respell(decoder, name);
}

void mil_protobuf_put_string(mil_buffer *out, mil_text string) {
    size_t at = word_length(string);
    mil_put_char(out, '"');
    mil_put_text(out, (mil_text){string.data, at});
    while (at < string.length) {
        size_t start = at;
        uint32_t c = mil_utf8_next(string, &at);
        if (c == '"' || c == '\\')
            mil_put_char(out, '\\');
        if (c >= ' ' && (c < 0x7F || c >= 0xA0) && c != MIL_BAD_CHARACTER)
            mil_put_text(out, (mil_text){string.data + start, at - start});
        else
            while (start < at)
                mil_putf(out, "\\x%02x", (unsigned char)string.data[start++]);
    }
    mil_put_char(out, '"');
}

void mil_add_attribute(mil_protobuf_decoder *decoder, mil_attributes *attributes, const char *name,
                       mil_value value) {
    mil_attribute *items = MIL_NEW(decoder->arena, mil_attribute, attributes->count + 1);
    for (uint32_t i = 0; i < attributes->count; i++)
        items[i] = attributes->items[i];
    items[attributes->count++] =
        (mil_attribute){mil_protobuf_name(decoder, mil_text_of(name)), value};
    attributes->items = items;
}

bool mil_protobuf_has_room(mil_protobuf_decoder *decoder, size_t more) {
    if (decoder->literal.length + more > decoder->room)
        mil_wire_exceed(decoder->wire, "the model's constants are too large to write out as text");
    return !decoder->wire->fault;
}

mil_value mil_protobuf_take_literal(mil_protobuf_decoder *decoder, const mil_type *type) {
    mil_value value = {.type = type, .form = MIL_VALUE_INLINE};
    if (mil_protobuf_has_room(decoder, 0)) {
        mil_text text = mil_buffer_text(&decoder->literal);
        value.literal = mil_arena_string(decoder->arena, text.data, text.length);
        value.literal_length = (uint32_t)text.length;
        decoder->room -= text.length;
    }
    decoder->literal.length = 0;
    return value;
}
