#include "file/path.h"

#include <fnmatch.h>
#include <sys/stat.h>

const char *mil_path_join(mil_arena *arena, const char *folder, const char *name) {
    bool has_slash = !*folder || folder[strlen(folder) - 1] == '/';
    return mil_arena_printf(arena, "%s%s%s", folder, has_slash ? "" : "/", name);
}

mil_text mil_path_name(const char *path) {
    size_t end = strlen(path);
    while (end && path[end - 1] == '/')
        end--;
    size_t start = end;
    while (start && path[start - 1] != '/')
        start--;
    return (mil_text){path + start, end - start};
}

const char *mil_path_folder(mil_arena *arena, const char *path) {
    size_t length = (size_t)(mil_path_name(path).data - path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    return length ? mil_arena_string(arena, path, length) : *path == '/' ? "/" : ".";
}

bool mil_path_has_extension(const char *path, const char *extension) {
    return mil_text_ends_with_any_case(mil_path_name(path), extension);
}

bool mil_path_stays_inside(const char *path) {
    for (mil_text rest = mil_text_of(path), part; mil_text_split(&rest, '/', &part);)
        if (mil_text_is(part, ".."))
            return false;
    return *path != '/';
}

bool mil_path_lies_in(const char *path, const char *folder) {
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/');
}

bool mil_path_matches(mil_strings patterns, const char *path) {
    for (const char *tail = path; tail && *tail && patterns.count; tail = strchr(tail + 1, '/'))
        for (size_t i = 0; i < patterns.count; i++)
            if (fnmatch(patterns.items[i], tail + (*tail == '/'), FNM_PATHNAME) == 0)
                return true;
    return false;
}

bool mil_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool mil_is_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool mil_is_link(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}
