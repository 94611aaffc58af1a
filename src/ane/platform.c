#include "ane/platform.h"

#if defined(__APPLE__)

#include <sys/sysctl.h>

#define FRAMEWORK(folder, name) "/System/Library/" folder "/" name ".framework/" name

// These are in the dyld shared cache, not on disk.
const char *mil_platform_library(mil_library library) {
    static const char *const paths[] = {
        [MIL_LIBRARY_OBJC] = "/usr/lib/libobjc.A.dylib",
        [MIL_LIBRARY_FOUNDATION] = FRAMEWORK("Frameworks", "Foundation"),
        [MIL_LIBRARY_CORE_FOUNDATION] = FRAMEWORK("Frameworks", "CoreFoundation"),
        [MIL_LIBRARY_IOSURFACE] = FRAMEWORK("Frameworks", "IOSurface"),
        [MIL_LIBRARY_NEURAL_ENGINE] = FRAMEWORK("PrivateFrameworks", "AppleNeuralEngine"),
        [MIL_LIBRARY_COMPILER] = FRAMEWORK("PrivateFrameworks", "ANECompiler"),
    };
    return paths[library];
}

bool mil_platform_release(char *release, size_t capacity) {
    return sysctlbyname("kern.osproductversion", release, &capacity, NULL, 0) == 0;
}

#else

const char *mil_platform_library(mil_library library) {
    (void)library;
    return NULL;
}

bool mil_platform_release(char *release, size_t capacity) {
    (void)release;
    (void)capacity;
    return false;
}

#endif
