// What the fuzz targets share.
#pragma once

#include <stdint.h>
#include <stdlib.h>

#include "base/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// A property that must hold, whatever the build does with assert.
#define REQUIRE(condition) ((condition) ? (void)0 : abort())

// Writes a file of this name in a folder that is removed at exit. The path lasts until the next
// call.
const char *scratch_file(const char *name, const uint8_t *data, size_t size);
