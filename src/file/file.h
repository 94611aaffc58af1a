// Whole files and folders. Each function returns 0 or an errno value.
#pragma once

#include "base/text.h"
#include "base/vector.h"
#include "file/open_file.h"

// The content is followed by a NUL. EFBIG past `limit`; ENOTSUP for a pipe, device or socket,
// which is never waited on. It is read, not mapped, so a file that shrinks meanwhile does no harm.
int mil_read_file(mil_arena *arena, const char *path, size_t limit, mil_text *content);
// The same for a descriptor of any kind, to its end.
int mil_read_stream(mil_arena *arena, int descriptor, size_t limit, mil_text *content);

int mil_write_all(int descriptor, mil_text content);
// The same for the content of another file, in bounded memory.
int mil_write_copy(int descriptor, const mil_open_file *source);

// Appends the names in a folder, in byte order.
int mil_list_folder(mil_arena *arena, const char *path, mil_strings *names);

// The errors that errno has no value for.
enum {
    MIL_FILE_CHANGED = -1,
    MIL_FILE_OF_OTHER_KIND = -2,
    MIL_FILE_OF_OTHER_OWNER = -3,
    MIL_FILE_DANGLING_LINK = -4,
    MIL_FILE_LOCKED = -5,
};

// One of those or an errno value, in lower case, to follow "cannot write `path`: ".
const char *mil_error_text(mil_arena *arena, int error);
