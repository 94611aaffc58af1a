#include "model/path_list.h"

#include <unistd.h>

#include "model/plain_text.h"

static bool is_octal(char c) {
    return c >= '0' && c <= '7';
}

static bool is_quote(char c) {
    return c == '"' || c == '\'';
}

// Reads what follows a backslash. An escape that means nothing stays as it is.
static char take_escape(const char **at) {
    static const char letters[] = "abtnvfr\"\\", meanings[] = "\a\b\t\n\v\f\r\"\\";
    const char *c = *at, *letter = *c ? strchr(letters, *c) : NULL;
    if (letter) {
        *at += 1;
        return meanings[letter - letters];
    }
    if (c[0] > '3' || !is_octal(c[0]) || !is_octal(c[1]) || !is_octal(c[2]) ||
        strncmp(c, "000", 3) == 0)
        return '\\';
    *at += 3;
    return (char)((c[0] - '0') << 6 | (c[1] - '0') << 3 | (c[2] - '0'));
}

static const char *unquoted(mil_arena *arena, mil_text text) {
    if (text.length < 3 || !is_quote(*text.data) || text.data[text.length - 1] != *text.data)
        return mil_arena_string(arena, text.data, text.length);
    char *path = mil_arena_string(arena, text.data + 1, text.length - 2), *end = path;
    if (*text.data == '\'')
        return path;
    for (const char *at = path; *at;) {
        char c = *at++;
        *end++ = c == '\\' ? take_escape(&at) : c;
    }
    *end = '\0';
    return path;
}

const char *mil_parse_path_list(mil_arena *arena, mil_text bytes, mil_strings *paths) {
    mil_text text, line;
    const char *fault = mil_decode_plain_text(arena, bytes, &text);
    while (!fault && mil_take_line(&text, &line)) {
        mil_text trimmed = mil_text_trim(line);
        if (!trimmed.length)
            continue;
        const char *path = mil_arena_string(arena, line.data, line.length);
        bool is_plain = trimmed.length == line.length && *path != '#' && !is_quote(*path);
        if (is_plain || access(path, F_OK) == 0)
            MIL_PUSH(arena, *paths, path);
        else if (*trimmed.data != '#')
            MIL_PUSH(arena, *paths, unquoted(arena, trimmed));
    }
    return fault;
}

void mil_put_listed_path(mil_buffer *out, const char *path) {
    size_t start = out->length;
    mil_put_printable(out, mil_text_of(path));
    // In the log of a GitHub workflow, a line that starts with `::` is a command.
    bool is_command = strncmp(path + strspn(path, " "), "::", 2) == 0;
    if (out->length - start != strlen(path) || is_command) {
        out->length = start;
        mil_put_char(out, '"');
        for (const unsigned char *c = (const unsigned char *)path; *c; c++) {
            if (*c < ' ' || *c > '~')
                mil_putf(out, "\\%03o", *c);
            else
                mil_putf(out, *c == '"' || *c == '\\' ? "\\%c" : "%c", *c);
        }
        mil_put_char(out, '"');
    }
    mil_put_char(out, '\n');
}
