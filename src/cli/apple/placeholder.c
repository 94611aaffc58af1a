#include "cli/apple/placeholder.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "model/weight_file.h"

// The rest of a larger blob is a hole in the file.
enum { FILLED_BYTES = 16 << 10 };
static const uint64_t LARGEST_PART = (uint64_t)1 << 36;

typedef MIL_VECTOR(mil_weight_record) records;

static records records_for(mil_arena *arena, const mil_program *program, const mil_symbol *path) {
    records all = {0};
    for (size_t i = 0; i < program->blobs.count; i++) {
        const mil_blob *blob = program->blobs.items[i];
        int64_t elements = blob->path == path ? mil_type_elements(blob->type) : -1;
        if (elements < 0)
            continue;
        mil_dtype dtype = blob->type->dtype;
        MIL_PUSH(arena, all,
                 (mil_weight_record){blob->offset, mil_weight_type_code(dtype),
                                     mil_weight_bytes(dtype, (uint64_t)elements),
                                     blob->offset + MIL_WEIGHT_BLOCK,
                                     mil_weight_padding(dtype, (uint64_t)elements)});
    }
    return all;
}

static bool write_at(int descriptor, const char *bytes, uint64_t length, uint64_t offset) {
    errno = ENOSPC; // what a short write means
    return pwrite(descriptor, bytes, (size_t)length, (off_t)offset) == (ssize_t)length;
}

// Records go in last, since the text's offsets may leave too little room for the data.
static int fill(int descriptor, records all) {
    char data[FILLED_BYTES], block[MIL_WEIGHT_BLOCK];
    for (size_t at = 0; at < sizeof data; at++)
        data[at] = (char)(0x28 + at % 7); // small, finite and uneven in every type
    uint64_t end = MIL_WEIGHT_BLOCK;
    for (size_t i = 0; i < all.count; i++) {
        const mil_weight_record *record = &all.items[i];
        if (record->offset > LARGEST_PART || record->size > LARGEST_PART)
            return EFBIG;
        if (!write_at(descriptor, data, record->size < sizeof data ? record->size : sizeof data,
                      record->data_offset))
            return errno;
        if (record->data_offset + record->size > end)
            end = record->data_offset + record->size;
    }
    for (size_t i = 0; i < all.count; i++) {
        mil_encode_weight_record(&all.items[i], block);
        if (!write_at(descriptor, block, sizeof block, all.items[i].offset))
            return errno;
    }
    mil_encode_weight_header((uint32_t)all.count, block);
    return write_at(descriptor, block, sizeof block, 0) && !ftruncate(descriptor, (off_t)end)
               ? 0
               : errno;
}

int cli_make_placeholder_weights(mil_arena *arena, const mil_program *program, const mil_blob *blob,
                                 const char *file) {
    records all = records_for(arena, program, blob->path);
    int descriptor = open(file, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return errno;
    int error = fill(descriptor, all);
    close(descriptor);
    return error;
}
