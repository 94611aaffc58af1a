#include "ane/folder.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h> // has mkdtemp on macOS

#include "file/file.h"

bool mil_make_temporary_folder(mil_arena *arena, const char **folder, mil_outcome *outcome) {
    const char *parent = getenv("TMPDIR");
    if (!parent || !*parent)
        parent = "/tmp";
    char absolute[PATH_MAX];
    if (realpath(parent, absolute)) {
        char *made = mkdtemp(mil_arena_printf(arena, "%s/milgate-XXXXXX", absolute));
        if (made) {
            *folder = made;
            return true;
        }
    }
    return mil_fail(outcome, MIL_ANE_NO_RESOURCE, "cannot make a temporary folder in `%s`: %s",
                    parent, mil_error_text(outcome->arena, errno));
}
