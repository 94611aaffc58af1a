// The temporary folder that Apple's compiler works in.
#pragma once

#include "ane/outcome.h"

// A new private folder under TMPDIR, with an absolute path. *folder is set once it exists.
bool mil_make_temporary_folder(mil_arena *arena, const char **folder, mil_outcome *outcome);
