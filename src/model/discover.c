#include "model/discover.h"

#include <sys/stat.h>

#include "base/hash.h"
#include "base/table.h"
#include "model/file.h"
#include "model/path.h"

typedef struct {
    dev_t device;
    ino_t inode;
} identity;

// Links can lead to one folder twice, or round in a loop.
static bool is_first_visit(mil_arena *arena, mil_table *visited, const struct stat *status) {
    identity folder = {status->st_dev, status->st_ino};
    uint32_t hash = (uint32_t)mil_hash_word((uint64_t)folder.device, folder.inode);
    const identity *known;
    for (size_t at = hash; (known = mil_table_next(visited, hash, &at));)
        if (known->device == folder.device && known->inode == folder.inode)
            return false;
    mil_table_add(arena, visited, hash, mil_arena_copy(arena, &folder, 1, sizeof folder));
    return true;
}

static bool is_model_folder(const char *path) {
    return mil_path_has_extension(path, ".mlmodelc") || mil_path_has_extension(path, ".mlpackage");
}

static bool is_model_file(const char *path) {
    return mil_path_has_extension(path, ".mil") || mil_path_has_extension(path, ".mlmodel");
}

// Pushes in reverse, so that the stack gives them back in order.
static bool push_children(mil_arena *arena, const char *folder, mil_strings *pending) {
    mil_strings names = {0};
    if (mil_list_folder(arena, folder, &names))
        return false;
    for (size_t i = names.count; i--;) {
        bool is_apple_double = strncmp(names.items[i], "._", 2) == 0;
        if (!is_apple_double && strcmp(names.items[i], ".git") != 0)
            MIL_PUSH(arena, *pending, mil_path_join(arena, folder, names.items[i]));
    }
    mil_arena_release((void *)names.items);
    return true;
}

void mil_discover(mil_arena *arena, const char *path, mil_strings *found) {
    size_t before = found->count;
    mil_table visited = {0};
    mil_strings pending = {0};
    MIL_PUSH(arena, pending, path);
    while (pending.count) {
        const char *next = pending.items[--pending.count];
        struct stat status;
        bool is_wanted;
        if (stat(next, &status) || !S_ISDIR(status.st_mode))
            is_wanted = is_model_file(next);
        else
            is_wanted = is_first_visit(arena, &visited, &status) &&
                        (is_model_folder(next) || !push_children(arena, next, &pending));
        if (is_wanted)
            MIL_PUSH(arena, *found, next);
    }
    if (found->count == before)
        MIL_PUSH(arena, *found, path);
}
