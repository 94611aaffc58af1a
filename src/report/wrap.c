#include "report/wrap.h"

enum { WIDTH = 100 };

size_t mil_column(const mil_buffer *out) {
    mil_text text = mil_buffer_text(out);
    size_t start = text.length;
    while (start && text.data[start - 1] != '\n')
        start--;
    return mil_utf8_count((mil_text){text.data + start, text.length - start});
}

void mil_put_tab(mil_buffer *out, size_t column) {
    size_t now = mil_column(out);
    mil_put_repeated(out, ' ', now < column ? column - now : now > 0);
}

void mil_put_wrapped_within(mil_buffer *out, const char *text, size_t indent, size_t width) {
    mil_text rest = mil_text_of(text);
    bool is_first = true;
    for (mil_text word; mil_text_split(&rest, ' ', &word); is_first = false) {
        // At the start of a line of a CI log, `::` would open a workflow command.
        bool may_lead = !is_first && word.length && !mil_text_starts_with(word, "::");
        if (may_lead && mil_column(out) + 1 + mil_utf8_count(word) > width) {
            mil_put_char(out, '\n');
            mil_put_repeated(out, ' ', indent);
        } else if (!is_first) {
            mil_put_char(out, ' ');
        }
        mil_put_printable(out, word);
    }
    mil_put_char(out, '\n');
}

void mil_put_wrapped(mil_buffer *out, const char *text, size_t indent) {
    mil_put_wrapped_within(out, text, indent, WIDTH);
}
