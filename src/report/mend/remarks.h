// What mending a program changed and what it left, in brief, as for each file of a folder.
#pragma once

#include "mend/mending.h"

// Lines for stderr: those of each stage, and then those of the model. Nothing if no fix was tried.
void mil_put_mending_remarks(mil_buffer *out, const mil_mending *mending, bool is_written);
// The fixes counted by rule, and what each unsafe one assumes.
void mil_put_stage_remarks(mil_buffer *out, const mil_mending *mending, size_t stage,
                           bool is_written);
// After rewrites: what was left out, what the caller must change, and the before and after.
void mil_put_model_remarks(mil_buffer *out, const mil_mending *mending);

// The file of a text; or else the path, with the stage.
const char *mil_text_name(mil_arena *arena, const mil_program *program);
// One such line.
void mil_put_remark(mil_buffer *out, const char *name, const char *text);
