// The metadata.json of a compiled bundle, as far as running or packing needs it. A check does not
// read it.
#pragma once

#include "ast/program.h"

// Either may be NULL, as both are if the file is missing or malformed.
typedef struct {
    const mil_description *description; // all but the types and shapes of arrays
    mil_classifier *classifier;         // without `scores`, which the file does not name
} mil_bundle_metadata;

mil_bundle_metadata mil_read_bundle_metadata(mil_arena *arena, const mil_program *program);
// Sets `scores` to the output that has an element for each class. False unless just one has.
bool mil_find_scores(mil_classifier *classifier, const mil_block *block);
