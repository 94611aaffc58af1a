#include "model/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/path.h"

enum { STREAM_CHUNK = 64 << 10, LARGEST_TRANSFER = 1 << 30, TEMPORARY_NAMES = 1000 };

static size_t one_transfer(size_t bytes) {
    return bytes < LARGEST_TRANSFER ? bytes : LARGEST_TRANSFER;
}

int mil_read_stream(mil_arena *arena, int descriptor, size_t limit, mil_text *content) {
    struct stat status;
    if (fstat(descriptor, &status))
        return errno;
    bool has_size = S_ISREG(status.st_mode);
    if (has_size && (uint64_t)status.st_size > limit)
        return EFBIG;
    // One byte more than the size, so that the read which finds the end needs no growth.
    size_t capacity = has_size ? (size_t)status.st_size + 1 : STREAM_CHUNK, length = 0;
    char *data = mil_arena_resize(arena, NULL, capacity, 1);
    for (ssize_t got; (got = read(descriptor, data + length, one_transfer(capacity - length)));) {
        if (got < 0 && errno != EINTR)
            return errno;
        length += got < 0 ? 0 : (size_t)got;
        if (length > limit)
            return EFBIG;
        if (length == capacity) {
            capacity += capacity / 2 + STREAM_CHUNK;
            data = mil_arena_resize(arena, data, capacity, 1);
        }
    }
    data[length] = '\0';
    *content = (mil_text){data, length};
    return 0;
}

typedef struct {
    mil_arena *arena;
    int descriptor, error;
    size_t limit;
    mil_text *content;
} reading;

static void read_regular_file(void *context) {
    reading *job = context;
    struct stat status;
    if (fstat(job->descriptor, &status))
        job->error = errno;
    else if (!S_ISREG(status.st_mode))
        job->error = S_ISDIR(status.st_mode) ? EISDIR : ENOTSUP;
    else
        job->error = mil_read_stream(job->arena, job->descriptor, job->limit, job->content);
}

int mil_read_file(mil_arena *arena, const char *path, size_t limit, mil_text *content) {
    reading job = {arena, open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC), 0, limit, content};
    if (job.descriptor < 0)
        return errno;
    bool had_memory = mil_arena_run(arena, read_regular_file, &job);
    close(job.descriptor);
    if (!had_memory)
        mil_arena_fail(arena);
    return job.error;
}

int mil_write_all(int descriptor, mil_text content) {
    while (content.length) {
        ssize_t written = write(descriptor, content.data, one_transfer(content.length));
        if (written < 0 && errno != EINTR)
            return errno;
        if (written > 0)
            content = (mil_text){content.data + written, content.length - (size_t)written};
    }
    return 0;
}

static int write_and_rename(const char *folder, const char *path, mil_text content) {
    char temporary[PATH_MAX + 64];
    int descriptor = -1;
    for (int attempt = 0; descriptor < 0; attempt++) {
        snprintf(temporary, sizeof temporary, "%s/.milgate-%ld-%d", folder, (long)getpid(), attempt);
        descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor < 0 && (errno != EEXIST || attempt == TEMPORARY_NAMES))
            return errno;
    }
    struct stat status;
    if (stat(path, &status) == 0)
        fchmod(descriptor, status.st_mode & 07777); // some file systems have no modes
    int error = mil_write_all(descriptor, content);
    if (!error && fsync(descriptor))
        error = errno;
    if (close(descriptor) && !error)
        error = errno;
    if (!error && rename(temporary, path))
        error = errno;
    if (error)
        unlink(temporary);
    return error;
}

int mil_replace_file(mil_arena *arena, const char *path, mil_text content) {
    char resolved[PATH_MAX];
    if (realpath(path, resolved)) {
        path = resolved;
        if (!mil_is_file(path))
            return mil_is_folder(path) ? EISDIR : ENOTSUP;
        if (access(path, W_OK))
            return errno;
    }
    const char *folder = mil_path_folder(arena, path);

    // A signal waits until the temporary file is gone.
    sigset_t ending, before;
    sigemptyset(&ending);
    sigaddset(&ending, SIGINT);
    sigaddset(&ending, SIGTERM);
    sigaddset(&ending, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &ending, &before);
    int error = write_and_rename(folder, path, content);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

typedef struct {
    mil_arena *arena;
    DIR *folder;
    mil_strings *names;
} listing;

static void read_names(void *context) {
    listing *job = context;
    for (const struct dirent *entry; (entry = readdir(job->folder));) {
        const char *name = entry->d_name;
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            MIL_PUSH(job->arena, *job->names, mil_arena_string(job->arena, name, strlen(name)));
    }
}

static int compare_strings(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

int mil_list_folder(mil_arena *arena, const char *path, mil_strings *names) {
    listing job = {arena, opendir(path), names};
    if (!job.folder)
        return errno;
    size_t first = names->count;
    bool had_memory = mil_arena_run(arena, read_names, &job);
    closedir(job.folder);
    if (!had_memory)
        mil_arena_fail(arena);
    if (names->count > first)
        qsort(names->items + first, names->count - first, sizeof *names->items, compare_strings);
    return 0;
}

const char *mil_error_text(mil_arena *arena, int error) {
    if (error == ENOTSUP)
        return "not a regular file";
    char text[128];
    if (strerror_r(error, text, sizeof text))
        return mil_arena_printf(arena, "error %d", error);
    text[0] = mil_lower(text[0]);
    return mil_arena_string(arena, text, strlen(text));
}
