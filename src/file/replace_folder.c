#include "file/replace_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#if !defined(__APPLE__)
#include <sys/syscall.h>
#endif

#include "file/creation.h"
#include "file/file.h"
#include "file/metadata.h"
#include "file/path.h"

static int join(char path[static PATH_MAX], mil_text folder, mil_text name) {
    int length = snprintf(path, PATH_MAX, "%.*s/%.*s", MIL_TEXT_ARGS(folder), MIL_TEXT_ARGS(name));
    return length < PATH_MAX ? 0 : ENAMETOOLONG;
}

static int join_name(char path[static PATH_MAX], const char *folder, const char *name) {
    return join(path, mil_text_of(folder), mil_text_of(name));
}

// What precedes the last component, with its slash.
static mil_text parent_of(const char *path) {
    size_t length = (size_t)(mil_path_name(path).data - path);
    return length ? (mil_text){path, length} : mil_text_of("./");
}

static int resolve(char real[static PATH_MAX], const char *path) {
    char given[PATH_MAX], parent[PATH_MAX];
    if (realpath(path, real))
        return 0;
    if (errno != ENOENT || !*path)
        return errno;
    int error = join(given, parent_of(path), mil_text_of("."));
    if (!error && !realpath(given, parent))
        error = errno;
    if (!error)
        error = join(real, mil_text_of(parent), mil_path_name(path));
    return !error && mil_is_link(real) ? MIL_FILE_DANGLING_LINK : error;
}

static bool is_empty(const char *path) {
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    int entries = 0;
    while (entries <= 2 && readdir(folder)) // past `.` and `..`
        entries++;
    closedir(folder);
    return entries <= 2;
}

// ENOENT if there is nothing to replace.
static int require_replaceable(const mil_folder_replacement *folder) {
    struct stat status;
    char marker[PATH_MAX];
    int error =
        lstat(folder->path, &status) ? errno : join_name(marker, folder->path, folder->marker);
    if (error)
        return error;
    if (!S_ISDIR(status.st_mode) || !(mil_is_file(marker) || is_empty(folder->path)))
        return MIL_FILE_OF_OTHER_KIND;
    return status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH) ? 0 : EACCES;
}

int mil_folder_replacement_plan(mil_folder_replacement *folder, const char *path,
                                const char *marker) {
    *folder = (mil_folder_replacement){.marker = marker};
    int error = resolve(folder->path, path);
    if (error)
        return error;
    error = require_replaceable(folder);
    return error == ENOENT ? 0 : error;
}

// The holder is private, so nobody sees the new folder before it has its mode.
int mil_folder_replacement_open(mil_folder_replacement *folder) {
    int error = join(folder->holder, parent_of(folder->path), mil_text_of(".milgate-XXXXXX"));
    if (!error && !mkdtemp(folder->holder))
        error = errno;
    if (error) {
        *folder->holder = '\0';
        return error;
    }
    error = join_name(folder->temporary, folder->holder, "new");
    return !error && mkdir(folder->temporary, 0777) ? errno : error;
}

static int synchronise(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status;
    (void)place;
    if (kind != FTW_F)
        return 0;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return errno;
    int error = fsync(descriptor) ? errno : 0;
    close(descriptor);
    return error;
}

static int copy_metadata(const char *from, const char *to) {
    int source = open(from, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (source < 0)
        return errno;
    int target = open(to, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    int error = target < 0 ? errno : mil_copy_metadata(source, target);
    if (target >= 0)
        close(target);
    close(source);
    return error;
}

static int exchange(const char *a, const char *b) {
#if defined(__APPLE__)
    return renamex_np(a, b, RENAME_SWAP) ? errno : 0;
#else
    enum { EXCHANGE = 1 << 1 }; // musl has neither renameat2 nor its flags
    return syscall(SYS_renameat2, AT_FDCWD, a, AT_FDCWD, b, EXCHANGE) ? errno : 0;
#endif
}

// For a file system that cannot exchange, such as NFS or exFAT. For a moment nothing has the name.
static int move_old_away_first(mil_folder_replacement *folder) {
    char old[PATH_MAX];
    int error = join_name(old, folder->holder, "old");
    if (error || rename(folder->path, old))
        return error ? error : errno;
    error = rename(folder->temporary, folder->path) ? errno : 0;
    if (error && rename(old, folder->path))
        *folder->holder = '\0'; // it has the only copy, so it stays
    return error;
}

// A folder cannot be renamed over another that has files.
static int replace_old(mil_folder_replacement *folder) {
    int error = nftw(folder->temporary, synchronise, MIL_OPEN_FOLDERS, FTW_PHYS);
    if (error)
        return error < 0 ? errno : error;
    error = copy_metadata(folder->path, folder->temporary);
    if (error)
        return error;
    return exchange(folder->temporary, folder->path) ? move_old_away_first(folder) : 0;
}

int mil_folder_replacement_commit(mil_folder_replacement *folder) {
    int error = require_replaceable(folder);
    if (error == ENOENT)
        return rename(folder->temporary, folder->path) ? errno : 0;
    return error ? error : replace_old(folder);
}

void mil_folder_replacement_discard(mil_folder_replacement *folder) {
    if (*folder->holder)
        mil_remove_tree(folder->holder);
    *folder->holder = '\0';
}
