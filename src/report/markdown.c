#include "report/markdown.h"

static void put_escaped(mil_buffer *out, const char *text, bool is_in_table) {
    bool is_code = false;
    for (; *text; text++) {
        is_code ^= *text == '`';
        if ((is_in_table && *text == '|') || (!is_code && strchr("*<[\\$", *text)) ||
            (!is_code && text[0] == '_' && text[1] == '_'))
            mil_put_char(out, '\\');
        mil_put_char(out, *text);
    }
}

void mil_put_prose(mil_buffer *out, const char *text) {
    put_escaped(out, text, false);
}

void mil_put_prose_cell(mil_buffer *out, const char *text) {
    put_escaped(out, text, true);
}

void mil_put_generated_title(mil_buffer *out, const char *title) {
    mil_putf(out, "<!-- Written by `./dev docs`; edit the tables in src/. -->\n\n# %s\n\n", title);
}
