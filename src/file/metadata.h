// What a file has besides its content.
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

// Gives one open file the owner, group, mode, ACL and extended attributes of another. Returns 0, or
// an error for mil_error_text.
int mil_copy_metadata(int from, int to);

// Whether two paths lead to one file or folder.
bool mil_is_same_file(const char *path, const char *other);
// Whether two looks at a path saw one file, which was not written to in between.
bool mil_is_same_content(const struct stat *a, const struct stat *b);
// The same, and nothing else was done to it either.
bool mil_is_same_version(const struct stat *a, const struct stat *b);
