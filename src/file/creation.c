#include "file/creation.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#if defined(__APPLE__)
#include <sys/clonefile.h>
#endif

#include "file/file.h"
#include "file/path.h"

// Recording needs memory, so it comes first, and is taken back if nothing gets made.
static const char *record(mil_creations *made, const char *path, size_t length) {
    const char *copy = mil_arena_string(made->arena, path, length);
    MIL_PUSH(made->arena, made->paths, copy);
    return copy;
}

static int take_back(mil_creations *made) {
    made->paths.count--;
    return errno;
}

int mil_create_folder(mil_creations *made, const char *path) {
    for (size_t length = 0; path[length];) {
        length += 1 + strcspn(path + length + 1, "/");
        const char *folder = record(made, path, length);
        int error = mkdir(folder, 0777) ? take_back(made) : 0;
        if (error && !mil_is_folder(folder))
            return error == EEXIST ? ENOTDIR : error;
    }
    return *path ? 0 : ENOENT;
}

static int open_new(const char *path) {
    return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
}

static int finish(int descriptor, int error) {
    return close(descriptor) && !error ? errno : error;
}

int mil_create_file(mil_creations *made, const char *path, mil_text content) {
    int descriptor = open_new(record(made, path, strlen(path)));
    return descriptor < 0 ? take_back(made)
                          : finish(descriptor, mil_write_all(descriptor, content));
}

int mil_create_copy(mil_creations *made, const char *path, const mil_open_file *source) {
    record(made, path, strlen(path));
#if defined(__APPLE__)
    // A clone keeps the flags, and one that is locked could not be removed.
    struct stat status;
    if (fstat(source->descriptor, &status) == 0 &&
        !(status.st_flags & (UF_IMMUTABLE | UF_APPEND | SF_IMMUTABLE | SF_APPEND)) &&
        fclonefileat(source->descriptor, AT_FDCWD, path, CLONE_NOOWNERCOPY) == 0)
        return 0;
#endif
    int descriptor = open_new(path);
    return descriptor < 0 ? take_back(made)
                          : finish(descriptor, mil_write_copy(descriptor, source));
}

void mil_undo_creations(mil_creations *made) {
    while (made->paths.count)
        remove(made->paths.items[--made->paths.count]);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status;
    (void)kind;
    (void)place;
    remove(path);
    return 0;
}

void mil_remove_tree(const char *path) {
    nftw(path, remove_entry, MIL_OPEN_FOLDERS, FTW_PHYS | FTW_DEPTH | FTW_MOUNT);
}
