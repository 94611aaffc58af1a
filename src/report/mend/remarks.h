// What mending a program changed and what it left, in brief, as for each file of a folder.
#pragma once

#include "mend/mending.h"

// Lines for stderr: the fixes counted by rule, what each unsafe one assumes, and after rewrites the
// before and after. Nothing if no fix was tried.
void mil_put_mending_remarks(mil_buffer *out, const mil_mending *mending, bool is_written);

// The file of a text; or else the path, with the stage.
const char *mil_text_name(mil_arena *arena, const mil_program *program);
// One such line.
void mil_put_remark(mil_buffer *out, const char *name, const char *text);
