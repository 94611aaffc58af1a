#include "model/blob_data.h"

#include <inttypes.h>
#include <unistd.h>

#include "ast/printer.h"
#include "base/hash.h"
#include "file/file.h"
#include "file/metadata.h"
#include "model/weight_store.h"

enum { PIECE = 128 << 10 }; // of a record, that one thread reads

// Paths are compared as text, so that one reader can serve the revisions of a program.
const mil_weight_version *mil_weight_version_of(mil_blob_reader *reader, const mil_blob *blob) {
    mil_text written = mil_symbol_text(blob->path);
    uint32_t hash = mil_hash_text(written);
    mil_weight_version *file;
    for (size_t at = hash; (file = mil_table_next(&reader->files_by_path, hash, &at));)
        if (mil_text_equal(file->written_path, written))
            return file;
    file = MIL_NEW(reader->arena, mil_weight_version, 1);
    file->written_path =
        (mil_text){mil_arena_string(reader->arena, written.data, written.length), written.length};
    file->path = mil_blob_file(reader->arena, reader->program, blob);
    file->memory = mil_weights_in_memory(reader->program, file->path);
    file->exists = !file->memory && stat(file->path, &file->status) == 0;
    MIL_PUSH(reader->arena, reader->files, file);
    mil_table_add(reader->arena, &reader->files_by_path, hash, file);
    return file;
}

int mil_read_weights_at(const mil_weight_version *file, uint64_t offset, void *bytes,
                        size_t length) {
    if (file->memory)
        return mil_read_at(file->memory, offset, bytes, length);
    mil_open_file open;
    int error = mil_open_regular_file(file->path, &open);
    if (error)
        return error;
    error = mil_read_at(&open, offset, bytes, length);
    struct stat now;
    if (fstat(open.descriptor, &now) || !mil_is_same_content(&file->status, &now))
        error = MIL_FILE_CHANGED;
    close(open.descriptor);
    return error;
}

void mil_note_weight_versions(mil_blob_reader *reader) {
    for (size_t i = 0; i < reader->program->blobs.count; i++)
        mil_weight_version_of(reader, reader->program->blobs.items[i]);
}

static const char *change_to(mil_arena *arena, const mil_weight_version *file) {
    if (file->memory)
        return NULL;
    struct stat now;
    bool exists = stat(file->path, &now) == 0;
    if (exists == file->exists && (!exists || mil_is_same_version(&file->status, &now)))
        return NULL;
    return mil_arena_printf(arena, "the weight file `%s` changed while it was in use", file->path);
}

const char *mil_find_changed_weights(const mil_blob_reader *reader) {
    const char *change = NULL;
    for (size_t i = 0; !change && i < reader->files.count; i++)
        change = change_to(reader->arena, reader->files.items[i]);
    return change;
}

// A check only warns of these, but to compute with such a record would be to guess.
static bool describes(const mil_weight_record *record, const mil_type *type) {
    int64_t elements = mil_type_elements(type);
    return record->type_code && record->type_code == mil_weight_type_code(type->dtype) &&
           record->data_offset >= record->offset + MIL_WEIGHT_BLOCK && elements >= 0 &&
           record->size == mil_weight_bytes(type->dtype, (uint64_t)elements);
}

typedef struct {
    const mil_weight_version *file;
    uint64_t offset;
    size_t references; // in the program, once they have been counted
    mil_weight_record record;
    char *bytes; // NULL until it has been read
} stored_blob;

static stored_blob *entry_for(mil_blob_reader *reader, const mil_blob *blob) {
    const mil_weight_version *file = mil_weight_version_of(reader, blob);
    uint32_t hash = (uint32_t)mil_hash_word(mil_hash_word(0, (uintptr_t)file), blob->offset);
    stored_blob *stored;
    for (size_t at = hash; (stored = mil_table_next(&reader->blobs_by_offset, hash, &at));)
        if (stored->file == file && stored->offset == blob->offset)
            return stored;
    stored = mil_arena_copy(reader->arena, &(stored_blob){file, blob->offset}, 1, sizeof *stored);
    mil_table_add(reader->arena, &reader->blobs_by_offset, hash, stored);
    return stored;
}

bool mil_blob_is_shared(mil_blob_reader *reader, const mil_blob *blob) {
    for (; reader->blobs_counted < reader->program->blobs.count; reader->blobs_counted++)
        entry_for(reader, reader->program->blobs.items[reader->blobs_counted])->references++;
    return entry_for(reader, blob)->references > 1;
}

static const char *mismatch(mil_arena *arena, const stored_blob *stored, const mil_blob *blob) {
    if (!blob->type || describes(&stored->record, blob->type))
        return NULL;
    return mil_arena_printf(arena, "the record at %" PRIu64 " in `%s` does not describe a `%s`",
                            blob->offset, stored->file->path,
                            mil_type_string(arena, blob->type, MIL_VERSION_LATEST));
}

typedef struct {
    const mil_open_file *file;
    const stored_blob *stored;
    atomic_int *error;
} transfer;

static void read_piece(const void *context, int64_t index, unsigned thread) {
    (void)thread;
    const transfer *job = context;
    const mil_weight_record *record = &job->stored->record;
    size_t at = (size_t)index * PIECE, left = record->size - at;
    int error = mil_read_at(job->file, record->data_offset + at, job->stored->bytes + at,
                            left < PIECE ? left : PIECE);
    if (error)
        *job->error = error;
}

static int read_data(mil_thread_pool *threads, const mil_open_file *file,
                     const stored_blob *stored) {
    if (!threads)
        return mil_read_at(file, stored->record.data_offset, stored->bytes, stored->record.size);
    atomic_int error = 0;
    mil_run_tasks(threads, (int64_t)((stored->record.size + PIECE - 1) / PIECE), read_piece,
                  &(transfer){file, stored, &error});
    return error;
}

typedef struct {
    mil_blob_reader *reader;
    const mil_blob *blob; // NULL for the header alone
    stored_blob stored;
    bool wants_data;
    mil_weight_header header;
    int error;
    const char *fault;
} reading;

// Data goes into the job's bytes, or if it has none, into the reader's.
static void read_record(void *context, const mil_open_file *file) {
    reading *job = context;
    mil_arena *arena = job->reader->arena;
    stored_blob *stored = &job->stored;
    mil_weight_record *record = &stored->record;
    mil_weight_status status = mil_read_weight_header(file, &job->header);
    if (status)
        job->fault = mil_weight_header_fault(arena, stored->file->path, file, status, &job->header);
    if (status || !job->blob)
        return;
    status = mil_read_weight_record(file, job->blob->offset, record);
    job->fault = status ? mil_weight_record_fault(arena, stored->file->path, file, status, record)
                        : mismatch(arena, stored, job->blob);
    if (job->fault || !job->wants_data)
        return;
    if (!stored->bytes)
        stored->bytes = mil_arena_alloc(arena, record->size, 1);
    job->error = read_data(job->reader->threads, file, stored);
}

// A change comes before any other fault, which it may be the cause of.
static const char *read_from_file(reading *job) {
    mil_arena *arena = job->reader->arena;
    const mil_weight_version *file = job->stored.file;
    int error = mil_with_weight_file(arena, job->reader->program, file->path, read_record, job);
    const char *change = change_to(arena, file);
    if (change)
        return change;
    if (!error && !job->error)
        return job->fault;
    return mil_arena_printf(arena, "cannot read `%s`: %s", file->path,
                            mil_error_text(arena, error ? error : job->error));
}

const char *mil_read_blob(mil_blob_reader *reader, const mil_blob *blob, mil_text *bytes) {
    stored_blob *stored = entry_for(reader, blob);
    reading job = {reader, blob, *stored, .wants_data = true};
    const char *fault =
        stored->bytes ? mismatch(reader->arena, stored, blob) : read_from_file(&job);
    if (fault)
        return fault;
    *stored = job.stored;
    *bytes = (mil_text){stored->bytes, stored->record.size};
    return NULL;
}

const char *mil_copy_blob(mil_blob_reader *reader, const mil_blob *blob, char *bytes) {
    stored_blob stored = {mil_weight_version_of(reader, blob), .bytes = bytes};
    return read_from_file(&(reading){reader, blob, stored, .wants_data = true});
}

const char *mil_read_header_of(mil_blob_reader *reader, const mil_weight_version *file,
                               mil_weight_header *header) {
    reading job = {reader, .stored.file = file};
    const char *fault = read_from_file(&job);
    *header = job.header;
    return fault;
}

const char *mil_locate_blob(mil_blob_reader *reader, const mil_blob *blob,
                            const mil_weight_version **file, mil_weight_record *record) {
    *file = mil_weight_version_of(reader, blob);
    reading job = {reader, blob, {*file}};
    const char *fault = read_from_file(&job);
    *record = job.stored.record;
    return fault;
}
