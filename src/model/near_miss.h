// Files that turn up in place of a model.
#pragma once

#include "ast/program.h"

// If the text is plainly not MIL, reports what it is instead and returns true.
bool mil_report_near_miss(mil_program *program, mil_text text);
// The same for a file that should be binary: only what a failed download leaves is recognised.
bool mil_report_failed_download(mil_program *program, mil_text bytes);

bool mil_is_lfs_pointer(mil_text bytes);
