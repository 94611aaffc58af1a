// Prose for a terminal.
#pragma once

#include "base/buffer.h"

// The characters since the last line feed.
size_t mil_column(const mil_buffer *out);
// Spaces up to a column; at least one, unless the line is empty and the column is 0.
void mil_put_tab(mil_buffer *out, size_t column);
// Continues the line with printable words, indents further lines, and ends the last.
void mil_put_wrapped_within(mil_buffer *out, const char *text, size_t indent, size_t width);
// The same, at the width of reports.
void mil_put_wrapped(mil_buffer *out, const char *text, size_t indent);
