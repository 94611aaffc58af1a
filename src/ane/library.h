// Apple's libraries, opened at run time and never closed.
#pragma once

#include "ane/outcome.h"
#include "ane/platform.h"

typedef struct {
    const char *name;
    void *pointer; // of a data or function pointer, which receives the symbol's address
    bool optional;
} mil_import;

// Fails on any other system. Loads nothing.
bool mil_require_mac(mil_outcome *outcome);
// Opens the library, and fills in the imports.
bool mil_import_from(mil_library library, const mil_import *imports, size_t count,
                     mil_outcome *outcome);
