// Takes the place of src/ane/platform.c: every library is the stand-in.
#include "ane/platform.h"

#include <stdio.h>
#include <stdlib.h>

const char *mil_platform_library(mil_library library) {
    (void)library;
    return STANDIN;
}

bool mil_platform_release(char *release, size_t capacity) {
    const char *chosen = getenv("STANDIN_RELEASE");
    snprintf(release, capacity, "%s", chosen ? chosen : "26.1");
    return true;
}

#if defined(MIL_ADDRESS_SANITIZER)
#include <sanitizer/lsan_interface.h>

#include "cli/apple/child.h"

static bool is_worker;

__attribute__((constructor)) static void note_worker(int count, char **arguments) {
    is_worker = count == 2 && strcmp(arguments[1], CLI_WORKER_COMMAND) == 0;
}

// Nobody hears of a worker's leaks, and naming the runtime's takes longer than its job.
__attribute__((visibility("default"))) int __lsan_is_turned_off(void) {
    return is_worker;
}

// The runtime keeps allocations of its own. Objects are counted by the stand-in instead.
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void) {
    return "leak:libobjc\nleak:libgnustep-base\n";
}
#endif
