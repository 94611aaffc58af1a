// Keeps a text in step with its weights, when those move to another file.
#pragma once

#include "fix/changes.h"
#include "model/weight_gather.h"

// The edits, in the order of the text, that point the program's moved blobs at the new file. `path`
// is as it stands between the quotes: `@model_path/weights/weight.bin`.
mil_edits mil_relocation_edits(mil_arena *arena, const mil_gathering *gathered,
                               const mil_program *program, const char *path);
