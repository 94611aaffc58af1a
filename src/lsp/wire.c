#include "lsp/wire.h"

enum { MAX_HEADER_BYTES = 1024 };

static const char length_field[] = "content-length:";

static void drop(mil_text *text, size_t count) {
    text->data += count;
    text->length -= count;
}

// True too if the text ends before the field's name does.
static bool may_start_field(mil_text text) {
    for (size_t i = 0; i < text.length && length_field[i]; i++)
        if (mil_lower(text.data[i]) != length_field[i])
            return false;
    return true;
}

// The bytes up to and with the first empty line; 0 if there is none in sight.
static size_t header_size(mil_text text) {
    bool is_empty = false;
    for (size_t i = 0; i < text.length && i < MAX_HEADER_BYTES; i++) {
        if (text.data[i] == '\n' && is_empty)
            return i + 1;
        if (text.data[i] != '\r')
            is_empty = text.data[i] == '\n';
    }
    return 0;
}

static bool read_length(mil_text fields, size_t *length) {
    mil_text digits;
    mil_text_split(&fields, '\n', &digits);
    digits = mil_text_trim(digits);
    uint64_t number = 0;
    for (size_t i = 0; i < digits.length; i++) {
        number = number * 10 + (uint64_t)(digits.data[i] - '0');
        if (!mil_is_digit(digits.data[i]) || number > MIL_MAX_MESSAGE_BYTES)
            return false;
    }
    *length = (size_t)number;
    return digits.length;
}

mil_frame_status mil_take_frame(mil_text *input, mil_text *body) {
    while (!may_start_field(*input))
        drop(input, 1);
    size_t name = strlen(length_field), header = header_size(*input), length;
    if (!header && input->length < MAX_HEADER_BYTES)
        return MIL_FRAME_INCOMPLETE;
    if (!header || !read_length((mil_text){input->data + name, header - name}, &length)) {
        drop(input, name);
        return MIL_FRAME_MALFORMED;
    }
    if (input->length - header < length)
        return MIL_FRAME_INCOMPLETE;
    *body = (mil_text){input->data + header, length};
    drop(input, header + length);
    return MIL_FRAME_READY;
}

void mil_put_frame(mil_buffer *out, mil_text body) {
    mil_putf(out, "Content-Length: %zu\r\n\r\n", body.length);
    mil_put_text(out, body);
}

// Whether an escaped surrogate is at the offset, with its second digit among these.
static bool is_surrogate(mil_text text, size_t at, const char *digits) {
    return at + 6 <= text.length && memcmp(text.data + at, "\\u", 2) == 0 &&
           mil_lower(text.data[at + 2]) == 'd' && text.data[at + 3] &&
           strchr(digits, mil_lower(text.data[at + 3]));
}

// An editor's buffer may hold what Unicode forbids. Each such unit becomes one U+FFFD, which
// keeps every position as the client counts it.
static void put_as_unicode(mil_buffer *out, mil_text text) {
    for (size_t at = 0, start = 0; at < text.length; start = at) {
        bool is_sound = true;
        if (is_surrogate(text, at, "89ab") && is_surrogate(text, at + 6, "cdef")) {
            at += 12;
        } else if (is_surrogate(text, at, "89abcdef")) {
            at += 6;
            is_sound = false;
        } else if (text.data[at] == '\\' && at + 1 < text.length) {
            at += 2;
        } else {
            is_sound = mil_utf8_next(text, &at) != MIL_BAD_CHARACTER;
        }
        mil_put_text(out, is_sound ? (mil_text){text.data + start, at - start}
                                   : mil_text_of("\xEF\xBF\xBD"));
    }
}

json_t *mil_decode_message(mil_arena *arena, mil_text body, json_error_t *error) {
    const size_t flags = JSON_ALLOW_NUL | JSON_DECODE_ANY;
    json_t *message = json_loadb(body.data, body.length, flags, error);
    if (message)
        return message;
    mil_buffer repaired = {.arena = arena};
    put_as_unicode(&repaired, body);
    return json_loadb(mil_buffer_string(&repaired), repaired.length, flags, error);
}

json_t *mil_member(const json_t *object, const char *path) {
    json_t *member = NULL;
    mil_text rest = mil_text_of(path);
    for (mil_text name; mil_text_split(&rest, '.', &name); object = member) {
        char key[64] = {0};
        memcpy(key, name.data, name.length < sizeof key ? name.length : sizeof key - 1);
        member = json_object_get(object, key);
    }
    return member;
}

bool mil_lists_string(const json_t *array, const char *string) {
    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *listed = json_string_value(json_array_get(array, i));
        if (listed && strcmp(listed, string) == 0)
            return true;
    }
    return false;
}
