// The bytes behind a program's BLOBFILE values. They are read, not mapped, so a file that is
// rewritten meanwhile can neither crash the process nor change them. No file is held open. Start
// with `mil_blob_reader reader = {.arena = arena, .program = program}`.
#pragma once

#include <sys/stat.h>

#include "base/thread_pool.h"
#include "model/weight_file.h"

// A weight file as it was when a reader first met it.
typedef struct {
    mil_text written_path;
    const char *path;
    const mil_open_file *memory; // NULL for a file on disk, which the other two describe
    struct stat status;
    bool exists;
} mil_weight_version;

typedef struct {
    mil_arena *arena;
    const mil_program *program;
    mil_thread_pool *threads; // that share the reading of a large record, or NULL
    MIL_VECTOR(mil_weight_version *) files;
    mil_table files_by_path, blobs_by_offset;
    size_t blobs_counted;
} mil_blob_reader;

// Gives exactly the bytes that the blob's type needs: little-endian, sub-byte elements packed from
// the least significant bit, and aligned to 8. Each record is read once, into the reader's arena.
// Returns NULL, or why the file does not hold such a tensor there, or that it has changed since the
// reader first met it.
const char *mil_read_blob(mil_blob_reader *reader, const mil_blob *blob, mil_text *bytes);
// The same into the caller's memory, which has the size that the type needs. Nothing is kept.
const char *mil_copy_blob(mil_blob_reader *reader, const mil_blob *blob, char *bytes);
// Whether another of the program's blobs names the same record.
bool mil_blob_is_shared(mil_blob_reader *reader, const mil_blob *blob);

const mil_weight_version *mil_weight_version_of(mil_blob_reader *reader, const mil_blob *blob);
// These two read no data, and return what mil_read_blob would. A blob without a `type` may have any
// sound record.
const char *mil_read_header_of(mil_blob_reader *reader, const mil_weight_version *file,
                               mil_weight_header *header);
const char *mil_locate_blob(mil_blob_reader *reader, const mil_blob *blob,
                            const mil_weight_version **file, mil_weight_record *record);

static inline uint64_t mil_weight_version_size(const mil_weight_version *file) {
    return file->memory ? file->memory->size : (uint64_t)file->status.st_size;
}

// As mil_read_at, or MIL_FILE_CHANGED. It allocates nothing, so any thread may call it.
int mil_read_weights_at(const mil_weight_version *file, uint64_t offset, void *bytes,
                        size_t length);

// Meets all of the program's files now, so that any later change to them is noticed.
void mil_note_weight_versions(mil_blob_reader *reader);
// NULL, or a sentence that names a file that has changed since the reader met it.
const char *mil_find_changed_weights(const mil_blob_reader *reader);
