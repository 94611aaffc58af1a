// A package's Manifest.json, which lists the items below Data/.
#pragma once

#include "base/arena.h"
#include "base/text.h"

#define MIL_MANIFEST "Manifest.json"
#define MIL_USUAL_MODEL "com.apple.CoreML/model.mlmodel"

// For a model at MIL_USUAL_MODEL. `weights` is the path of their folder.
mil_text mil_new_manifest(mil_arena *arena, const char *weights);
// A sound manifest with that folder among its items: the same bytes, if it is there already.
mil_text mil_manifest_with_weights(mil_arena *arena, mil_text manifest, const char *weights);
