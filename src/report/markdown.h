// Our own prose, for the generated pages of the manual.
#pragma once

#include "base/buffer.h"

// Keeps `code` as it is, and escapes what Markdown would take for markup elsewhere.
void mil_put_prose(mil_buffer *out, const char *text);
// The same inside a table, where `|` needs escaping even in code.
void mil_put_prose_cell(mil_buffer *out, const char *text);
// The title, and a note that says how the page is made.
void mil_put_generated_title(mil_buffer *out, const char *title);
