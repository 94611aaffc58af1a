#include "model/protobuf/draft.h"

#include "base/limits.h"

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

static mil_symbol *respell(mil_draft *draft, mil_text name) {
    mil_buffer out = {.arena = draft->arena};
    if (!name.length || !starts_identifier(name.data[0]))
        mil_put(&out, "_@");
    for (size_t i = 0; i < name.length; i++) {
        if (continues_identifier(name.data[i]))
            mil_put_char(&out, name.data[i]);
        else
            mil_putf(&out, "@%02X", (unsigned char)name.data[i]);
    }
    mil_symbol *symbol = mil_intern(&draft->program.symbols, mil_buffer_text(&out));
    mil_intern(&draft->respelled, mil_buffer_text(&out))->meaning =
        mil_arena_copy(draft->arena, &name, 1, sizeof name);
    mil_arena_release(out.data);
    return symbol;
}

mil_symbol *mil_draft_name(mil_draft *draft, mil_text name) {
    if (name.length > MIL_MAX_NAME_BYTES) {
        mil_wire_exceed(draft->wire, "a name is longer than %d bytes", MIL_MAX_NAME_BYTES);
        name.length = 0;
    }
    return is_identifier(name) ? mil_intern(&draft->program.symbols, name) : respell(draft, name);
}

void mil_draft_put_string(mil_buffer *out, mil_text string) {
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
