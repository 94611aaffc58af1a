#include "model/weight_writer.h"

#include <errno.h>
#include <unistd.h>

// Far above any disk, and low enough that no offset overflows.
#define LARGEST_FILE (UINT64_C(1) << 60)

int mil_weight_writer_open(mil_weight_writer *writer, const char *path) {
    writer->end = MIL_WEIGHT_BLOCK;
    writer->count = 0;
    return mil_replacement_open(&writer->file, path,
                                (mil_replaceable){.is_kind = mil_is_weight_file});
}

int mil_weight_writer_add(mil_weight_writer *writer, mil_dtype dtype, uint64_t elements,
                          const void *data, uint64_t *offset) {
    mil_weight_record record = mil_weight_record_for(dtype, elements);
    record.offset = *offset = mil_weight_align(writer->end);
    record.data_offset = record.offset + MIL_WEIGHT_BLOCK;
    if (!record.type_code)
        return EINVAL;
    if (record.size > LARGEST_FILE || writer->end > LARGEST_FILE || writer->count == UINT32_MAX)
        return EFBIG;
    char block[MIL_WEIGHT_BLOCK];
    mil_encode_weight_record(&record, block);
    int error = mil_replacement_write(&writer->file, *offset, (mil_text){block, sizeof block});
    if (!error && data)
        error = mil_weight_writer_fill(writer, *offset, 0, (mil_text){data, (size_t)record.size});
    if (error)
        return error;
    writer->end = record.data_offset + record.size;
    writer->count++;
    return 0;
}

int mil_weight_writer_fill(const mil_weight_writer *writer, uint64_t offset, uint64_t at,
                           mil_text bytes) {
    return mil_replacement_write(&writer->file, offset + MIL_WEIGHT_BLOCK + at, bytes);
}

int mil_weight_writer_finish(mil_weight_writer *writer) {
    char block[MIL_WEIGHT_BLOCK];
    mil_encode_weight_header(writer->count, block);
    int error = mil_replacement_write(&writer->file, 0, (mil_text){block, sizeof block});
    if (!error && ftruncate(writer->file.descriptor, (off_t)writer->end))
        error = errno;
    return error;
}

int mil_weight_writer_commit(mil_weight_writer *writer) {
    mil_replacement *file = &writer->file;
    int error = mil_weight_writer_finish(writer);
    if (!error)
        return mil_replacement_commit(&file, 1, NULL);
    mil_weight_writer_discard(writer);
    return error;
}

void mil_weight_writer_discard(mil_weight_writer *writer) {
    mil_replacement_discard(&writer->file);
}
