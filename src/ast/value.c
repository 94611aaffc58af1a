#include "ast/value.h"

const mil_value *mil_attribute_named(mil_attributes attributes, const char *name) {
    mil_text wanted = mil_text_of(name);
    for (uint32_t i = 0; i < attributes.count; i++)
        if (mil_text_equal(mil_symbol_text(attributes.items[i].name), wanted))
            return &attributes.items[i].value;
    return NULL;
}

mil_cursor mil_value_cursor(const mil_value *value) {
    if (!value || value->form != MIL_VALUE_INLINE)
        return (mil_cursor){0};
    return (mil_cursor){value->literal, value->literal + value->literal_length};
}

// The parser has accepted the literal, so every comment and string in it is closed.
static const char *past_comment(const char *at) {
    if (at[1] == '/')
        return at + strcspn(at, "\r\n");
    for (at += 2; at[0] != '*' || at[1] != '/'; at++) {
    }
    return at + 2;
}

static const char *past_string(const char *at) {
    for (at++; *at != '"'; at++)
        at += *at == '\\';
    return at + 1;
}

static const char *past_call(const char *at) {
    for (size_t depth = 0;;) {
        char c = *at;
        at = c == '"' ? past_string(at) : c == '/' ? past_comment(at) : at + 1;
        depth += c == '(';
        if (c == ')' && !--depth)
            return at;
    }
}

static bool continues_word(char c) {
    return mil_is_digit(c) || (unsigned char)((c | 0x20) - 'a') < 26 || c == '.' || c == '+' ||
           c == '-';
}

mil_piece mil_cursor_next(mil_cursor *cursor) {
    const char *at = cursor->at;
    while (at != cursor->end && (*at == ',' || *at == '/' || mil_is_space(*at)))
        at = *at == '/' ? past_comment(at) : at + 1;
    if (at == cursor->end)
        return (mil_piece){MIL_PIECE_END, {"", 0}};

    const char *end = at + 1;
    mil_piece_kind kind = MIL_PIECE_ELEMENT;
    switch (*at) {
    case '[':
    case '(':
    case '{': kind = MIL_PIECE_OPEN; break;
    case ']':
    case ')':
    case '}': kind = MIL_PIECE_CLOSE; break;
    case '"': end = past_string(at); break;
    case 'B':
        kind = MIL_PIECE_BLOB;
        end = past_call(at);
        break;
    default:
        while (end != cursor->end && continues_word(*end))
            end++;
    }
    cursor->at = end;
    return (mil_piece){kind, {at, (size_t)(end - at)}};
}

bool mil_cursor_element(mil_cursor *cursor, mil_text *element) {
    for (;;) {
        mil_piece piece = mil_cursor_next(cursor);
        *element = piece.text;
        if (piece.kind == MIL_PIECE_ELEMENT || piece.kind == MIL_PIECE_END)
            return piece.kind == MIL_PIECE_ELEMENT;
    }
}

int64_t mil_element_int(mil_text element) {
    char first = element.data[0];
    return first == 't' || first == 'f' ? first == 't' : mil_parse_int64(element);
}

double mil_element_float(mil_text element, mil_dtype dtype) {
    if (dtype == MIL_BOOL)
        return (double)mil_element_int(element);
    double number = mil_parse_float(element);
    return mil_dtype_is_float(dtype) ? mil_round_float(mil_dtype_format(dtype), number) : number;
}

mil_text mil_element_string(mil_text element) {
    return (mil_text){element.data + 1, element.length - 2};
}

static bool is_inline_tensor(const mil_value *value) {
    return value && value->form == MIL_VALUE_INLINE && mil_type_is_tensor(value->type);
}

static bool only_element(const mil_value *value, mil_text *element) {
    if (!is_inline_tensor(value))
        return false;
    if (!value->type->rank) {
        *element = (mil_text){value->literal, value->literal_length};
        return true;
    }
    mil_cursor cursor = mil_value_cursor(value);
    mil_text second;
    return mil_cursor_element(&cursor, element) && !mil_cursor_element(&cursor, &second);
}

bool mil_value_int(const mil_value *value, int64_t *number) {
    mil_text element;
    if (!only_element(value, &element) || !mil_dtype_is_integer(value->type->dtype))
        return false;
    *number = mil_element_int(element);
    return true;
}

bool mil_value_float(const mil_value *value, double *number) {
    mil_text element;
    if (!only_element(value, &element) || value->type->dtype == MIL_BOOL ||
        value->type->dtype == MIL_STRING)
        return false;
    *number = mil_element_float(element, value->type->dtype);
    return true;
}

bool mil_value_bool(const mil_value *value, bool *truth) {
    mil_text element;
    if (!only_element(value, &element) || value->type->dtype != MIL_BOOL)
        return false;
    *truth = mil_element_int(element);
    return true;
}

bool mil_value_string(const mil_value *value, mil_text *string) {
    mil_text element;
    if (!only_element(value, &element) || value->type->dtype != MIL_STRING)
        return false;
    *string = mil_element_string(element);
    return true;
}

bool mil_value_ints(const mil_value *value, int64_t *numbers, size_t capacity, size_t *count) {
    if (!is_inline_tensor(value) ||
        (value->type->dtype != MIL_BOOL && !mil_dtype_is_integer(value->type->dtype)))
        return false;
    mil_cursor cursor = mil_value_cursor(value);
    *count = 0;
    for (mil_text element; mil_cursor_element(&cursor, &element);) {
        if (*count == capacity)
            return false;
        numbers[(*count)++] = mil_element_int(element);
    }
    return true;
}
