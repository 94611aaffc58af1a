#include "file/file.h"

#include <dirent.h>
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { STREAM_CHUNK = 64 << 10 };

// A parent process may hand over a pipe that does not block, on which the waiting is ours to do.
static bool may_retry(int descriptor, short event) {
    if (errno == EAGAIN && poll(&(struct pollfd){descriptor, event}, 1, -1) >= 0)
        return true;
    return errno == EINTR;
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
    char *data = mil_arena_block_to_fill(arena, capacity);
    for (ssize_t got;
         (got = read(descriptor, data + length, mil_one_transfer(capacity - length)));) {
        if (got < 0 && !may_retry(descriptor, POLLIN))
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
    size_t limit;
    mil_text *content;
    int error;
} reading;

static void read_whole(void *context, const mil_open_file *file) {
    reading *job = context;
    job->error = mil_read_stream(job->arena, file->descriptor, job->limit, job->content);
}

int mil_read_file(mil_arena *arena, const char *path, size_t limit, mil_text *content) {
    reading job = {arena, limit, content};
    int error = mil_with_file(arena, path, read_whole, &job);
    return error ? error : job.error;
}

int mil_write_all(int descriptor, mil_text content) {
    while (content.length) {
        ssize_t written = write(descriptor, content.data, mil_one_transfer(content.length));
        if (written < 0 && !may_retry(descriptor, POLLOUT))
            return errno;
        if (written > 0)
            content = (mil_text){content.data + written, content.length - (size_t)written};
    }
    return 0;
}

int mil_write_copy(int descriptor, const mil_open_file *source) {
    char chunk[STREAM_CHUNK];
    int error = 0;
    for (uint64_t at = 0; !error && at < source->size; at += sizeof chunk) {
        size_t length = source->size - at < sizeof chunk ? source->size - at : sizeof chunk;
        error = mil_read_at(source, at, chunk, length);
        if (!error)
            error = mil_write_all(descriptor, (mil_text){chunk, length});
    }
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
            MIL_PUSH(job->arena, *job->names, mil_arena_strdup(job->arena, name));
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
    switch (error) {
    case ENOTSUP: return "not a regular file";
    case MIL_FILE_CHANGED: return "it changed while milgate was working, and is left as it is";
    case MIL_FILE_OF_OTHER_KIND:
        return "it is a file of another kind, and is not overwritten; remove it or name another";
    case MIL_FILE_OF_OTHER_OWNER: return "its owner and group could not be kept";
    case MIL_FILE_DANGLING_LINK: return "it is a symbolic link whose target is gone";
    case MIL_FILE_LOCKED: return "another process keeps its folder locked";
    default: break;
    }
    char text[128];
    if (strerror_r(error, text, sizeof text))
        return mil_arena_printf(arena, "error %d", error);
    text[0] = mil_lower(text[0]);
    return mil_arena_strdup(arena, text);
}
