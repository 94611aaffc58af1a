// Reading parts of a large file. Each function returns 0 or an errno value.
#pragma once

#include "base/arena.h"
#include "base/text.h"

typedef struct {
    uint64_t size;
    int descriptor; // -1 for a file that is not on disk, which has the other two instead
    int (*read)(const void *content, uint64_t offset, void *bytes, size_t length);
    const void *content;
} mil_open_file;

// The bytes are not copied.
mil_open_file mil_file_in_memory(mil_text bytes);

// ENOTSUP for a pipe, device or socket, which is never waited on. The caller closes the descriptor.
int mil_open_regular_file(const char *path, mil_open_file *file);
// Opens the file for the time of `work`, and closes it even if the arena or a child of it
// fails meanwhile. `work` must allocate from no other.
int mil_with_file(mil_arena *arena, const char *path,
                  void (*work)(void *context, const mil_open_file *file), void *context);

static inline bool mil_file_holds(const mil_open_file *file, uint64_t offset, uint64_t length) {
    return offset <= file->size && length <= file->size - offset;
}

// EIO if the file ends first.
int mil_read_at(const mil_open_file *file, uint64_t offset, void *bytes, size_t length);

// An unsigned number of up to 8 bytes.
static inline uint64_t mil_little_endian(const void *bytes, size_t length) {
    uint64_t number = 0;
    while (length--)
        number = number << 8 | ((const unsigned char *)bytes)[length];
    return number;
}

// One read or write asks for no more than this, since macOS refuses 2 GiB.
static inline size_t mil_one_transfer(size_t bytes) {
    return bytes < 1U << 30 ? bytes : 1U << 30;
}
