// Finding programs in a tree of folders.
#pragma once

#include "base/vector.h"

// Appends what `path` stands for: itself, or for a plain folder every .mil, .mlmodelc, .mlpackage
// and .mlmodel below it, in byte order. A folder that has none, or cannot be listed, is appended
// itself, so that loading it reports the fault.
void mil_discover(mil_arena *arena, const char *path, mil_strings *found);
