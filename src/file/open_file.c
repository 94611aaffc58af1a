#include "file/open_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static int read_memory(const void *content, uint64_t offset, void *bytes, size_t length) {
    memcpy(bytes, (const char *)content + offset, length);
    return 0;
}

mil_open_file mil_file_in_memory(mil_text bytes) {
    return (mil_open_file){bytes.length, -1, read_memory, bytes.data};
}

static int refusal(const struct stat *status) {
    return S_ISREG(status->st_mode) ? 0 : S_ISDIR(status->st_mode) ? EISDIR : ENOTSUP;
}

int mil_open_regular_file(const char *path, mil_open_file *file) {
    // Merely opening a device can have effects, so the kind is tested before as well as after.
    struct stat status;
    int error = stat(path, &status) ? errno : refusal(&status);
    if (error)
        return error;
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return errno;
    error = fstat(descriptor, &status) ? errno : refusal(&status);
    if (error)
        close(descriptor);
    else
        *file = (mil_open_file){.size = (uint64_t)status.st_size, .descriptor = descriptor};
    return error;
}

typedef struct {
    void (*work)(void *context, const mil_open_file *file);
    void *context;
    mil_open_file file;
} guarded_work;

static void run_guarded(void *context) {
    const guarded_work *job = context;
    job->work(job->context, &job->file);
}

int mil_with_file(mil_arena *arena, const char *path,
                  void (*work)(void *context, const mil_open_file *file), void *context) {
    guarded_work job = {work, context};
    int error = mil_open_regular_file(path, &job.file);
    if (error)
        return error;
    bool had_memory = mil_arena_run(arena, run_guarded, &job);
    close(job.file.descriptor);
    if (!had_memory)
        mil_arena_fail(arena);
    return 0;
}

int mil_read_at(const mil_open_file *file, uint64_t offset, void *bytes, size_t length) {
    if (!mil_file_holds(file, offset, length))
        return EIO;
    if (file->read && length)
        return file->read(file->content, offset, bytes, length);
    for (size_t done = 0; done < length;) {
        ssize_t got = pread(file->descriptor, (char *)bytes + done, mil_one_transfer(length - done),
                            (off_t)(offset + done));
        if (got > 0)
            done += (size_t)got;
        else if (!got || errno != EINTR)
            return got ? errno : EIO;
    }
    return 0;
}
