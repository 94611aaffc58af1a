// Reading JSON, through jansson.
#pragma once

#include <jansson.h>

#include "base/arena.h"
#include "base/text.h"

// Parses an object, and keeps it for the time of `work` even if the arena fails meanwhile. Returns
// NULL, or what is wrong with the text.
const char *mil_with_json(mil_arena *arena, mil_text text,
                          void (*work)(void *context, json_t *root), void *context);
