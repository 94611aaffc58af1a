#include "model/weight_gather.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/hash.h"
#include "model/weight_store.h"
#include "model/weight_virtual.h"

// Where a blob was. Each stage of a pipeline may have a file of its own in memory at one path.
typedef struct {
    const char *path;
    const mil_open_file *memory;
    uint64_t offset;
} origin;

typedef struct {
    origin from;
    uint64_t to;
} move;

struct mil_gathering {
    mil_arena *arena;
    mil_virtual_weights *file;
    mil_blob_reader reader; // of the program at hand
    mil_table moves;
};

mil_gathering *mil_gathering_new(mil_arena *arena) {
    mil_gathering gathered = {arena, mil_virtual_weights_new(arena)};
    return mil_arena_copy(arena, &gathered, 1, sizeof gathered);
}

static mil_blob_reader *reader_of(mil_gathering *gathered, const mil_program *program) {
    if (gathered->reader.program != program)
        gathered->reader = (mil_blob_reader){.arena = gathered->arena, .program = program};
    return &gathered->reader;
}

static uint32_t hash_of(origin from) {
    return (uint32_t)mil_hash_word(mil_hash_text(mil_text_of(from.path)), from.offset);
}

static uint64_t new_offset(const mil_gathering *gathered, origin from) {
    uint32_t hash = hash_of(from);
    const move *moved;
    for (size_t at = hash; (moved = mil_table_next(&gathered->moves, hash, &at));)
        if (moved->from.offset == from.offset && moved->from.memory == from.memory &&
            strcmp(moved->from.path, from.path) == 0)
            return moved->to;
    return 0;
}

const char *mil_gather_blob(mil_gathering *gathered, const mil_program *program,
                            const mil_blob *blob) {
    const mil_weight_version *file;
    mil_weight_record record;
    const char *fault = mil_locate_blob(reader_of(gathered, program), blob, &file, &record);
    origin from = {file->path, file->memory, blob->offset};
    if (fault || new_offset(gathered, from))
        return fault;
    mil_virtual_blob copy = {record, .source = file, .start = mil_weight_data_start(&record)};
    if (blob->type)
        copy.record =
            mil_weight_record_for(blob->type->dtype, (uint64_t)mil_type_elements(blob->type));
    move moved = {from, mil_append_virtual_blob(gathered->file, copy)};
    mil_table_add(gathered->arena, &gathered->moves, hash_of(from),
                  mil_arena_copy(gathered->arena, &moved, 1, sizeof moved));
    return NULL;
}

static int compare_places(const void *left, const void *right) {
    const mil_blob *a = *(const mil_blob *const *)left, *b = *(const mil_blob *const *)right;
    if (a->path != b->path)
        return strcmp(a->path->text, b->path->text);
    return (a->offset > b->offset) - (a->offset < b->offset);
}

// In the order of the text, since their order in the store depends on the fixes that were tried.
static const char *gather_added(mil_gathering *gathered, const mil_program *program) {
    const char *fault = NULL;
    for (size_t i = 0; !fault && i < program->blobs.count; i++)
        if (mil_blob_is_added(program, program->blobs.items[i]))
            fault = mil_gather_blob(gathered, program, program->blobs.items[i]);
    return fault;
}

const char *mil_gather_weights(mil_gathering *gathered, const mil_program *program) {
    size_t count = program->blobs.count;
    const mil_blob **blobs = MIL_COPY(gathered->arena, program->blobs, 0);
    if (count)
        qsort(blobs, count, sizeof *blobs, compare_places);
    const char *fault = NULL;
    for (size_t i = 0; !fault && i < count; i++)
        if (!mil_blob_is_added(program, blobs[i]))
            fault = mil_gather_blob(gathered, program, blobs[i]);
    return fault ? fault : gather_added(gathered, program);
}

// A blob that lies past the end of the file would come to name one of the new records.
static const char *find_overhang(mil_blob_reader *reader, const mil_weight_version *file) {
    for (size_t i = 0; i < reader->program->blobs.count; i++) {
        const mil_blob *blob = reader->program->blobs.items[i];
        int64_t elements = mil_type_elements(blob->type);
        uint64_t size = mil_weight_bytes(blob->type->dtype, elements < 0 ? 0 : (uint64_t)elements);
        mil_open_file extent = {.size = mil_weight_version_size(file) - MIL_WEIGHT_BLOCK};
        if (strcmp(mil_weight_version_of(reader, blob)->path, file->path) == 0 &&
            !mil_file_holds(&extent, blob->offset, size))
            return mil_arena_printf(reader->arena, "`%s` ends before its blob at %" PRIu64 " does",
                                    file->path, blob->offset);
    }
    return NULL;
}

const char *mil_extend_weights(mil_gathering *gathered, const mil_program *program,
                               const mil_blob *kept) {
    mil_blob_reader *reader = reader_of(gathered, program);
    const mil_weight_version *file = mil_weight_version_of(reader, kept);
    mil_weight_header header;
    const char *fault = mil_read_header_of(reader, file, &header);
    if (!fault)
        fault = find_overhang(reader, file);
    if (fault)
        return fault;
    mil_set_virtual_base(gathered->file, file, mil_weight_version_size(file), header.count);
    return gather_added(gathered, program);
}

uint64_t mil_gathered_offset(const mil_gathering *gathered, const mil_program *program,
                             const mil_blob *blob) {
    const char *path = mil_blob_file(gathered->arena, program, blob);
    return new_offset(gathered, (origin){path, mil_weights_in_memory(program, path), blob->offset});
}

size_t mil_gathered_count(const mil_gathering *gathered) {
    return gathered->moves.count;
}

const mil_open_file *mil_gathered_file(const mil_gathering *gathered) {
    return &gathered->file->file;
}
