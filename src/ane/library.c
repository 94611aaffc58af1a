#include "ane/library.h"

#include <dlfcn.h>

bool mil_require_mac(mil_outcome *outcome) {
    return mil_platform_library(MIL_LIBRARY_OBJC) ||
           mil_fail(outcome, MIL_ANE_ABSENT,
                    "Apple's compiler and the Neural Engine need a Mac, and this is not one");
}

bool mil_import_from(mil_library library, const mil_import *imports, size_t count,
                     mil_outcome *outcome) {
    if (!mil_require_mac(outcome))
        return false;
    const char *path = mil_platform_library(library);
    void *handle = dlopen(path, RTLD_NOW);
    if (!handle)
        return mil_fail(outcome, MIL_ANE_ABSENT, "cannot load `%s`: %s", path, dlerror());
    for (size_t i = 0; i < count; i++) {
        void *address = dlsym(handle, imports[i].name);
        if (!address && !imports[i].optional)
            return mil_fail_unexpected(outcome, "`%s` has no symbol `%s`", path, imports[i].name);
        memcpy(imports[i].pointer, &address, sizeof address);
    }
    return true;
}
