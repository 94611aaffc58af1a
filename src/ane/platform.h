// Where Apple's libraries are. Tests link their own file in place of platform.c; nothing at run
// time can change what is loaded.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    MIL_LIBRARY_OBJC,
    MIL_LIBRARY_FOUNDATION,
    MIL_LIBRARY_CORE_FOUNDATION,
    MIL_LIBRARY_IOSURFACE,
    MIL_LIBRARY_NEURAL_ENGINE,
    MIL_LIBRARY_COMPILER,
} mil_library;

// NULL unless this is a Mac.
const char *mil_platform_library(mil_library library);
// The macOS release, such as "26.1". False if there is none.
bool mil_platform_release(char *release, size_t capacity);
