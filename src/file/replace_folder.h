// Writes a user's folder as replace.h does a file: beside its place, and then renamed. The new one
// has the owner, mode and attributes of the old. A symbolic link is written through.
//
// Each function returns 0, or an error for mil_error_text. None uses an arena. Putting off Ctrl-C
// until commit or discard is up to the caller.
#pragma once

#include <limits.h>
#include <stdbool.h>

typedef struct {
    char path[PATH_MAX];      // the real one
    char holder[PATH_MAX];    // a hidden folder beside it, for the new folder and then the old
    char temporary[PATH_MAX]; // the new folder, to be filled
    const char *marker;
} mil_folder_replacement;

// Works out `path` and makes nothing. MIL_FILE_OF_OTHER_KIND if something is there other than a
// folder that is empty or has a file named `marker`.
int mil_folder_replacement_plan(mil_folder_replacement *folder, const char *path,
                                const char *marker);
// Makes `temporary`. Discard must follow, also after a commit or a failure.
int mil_folder_replacement_open(mil_folder_replacement *folder);
int mil_folder_replacement_commit(mil_folder_replacement *folder);
void mil_folder_replacement_discard(mil_folder_replacement *folder);
