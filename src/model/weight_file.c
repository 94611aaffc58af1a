#include "model/weight_file.h"

#include <inttypes.h>

#include "file/path.h"

#define SENTINEL 0xDEADBEEFU

typedef struct {
    size_t at, length;
} field;

static const field count_field = {0, 4}, version_field = {4, 4};
static const field sentinel_field = {0, 4}, type_field = {4, 4}, size_field = {8, 8},
                   data_field = {16, 8}, padding_field = {24, 8};

// By type code, from 1.
static const mil_dtype stored_types[] = {
    MIL_FP16,   MIL_FP32,  MIL_UINT8,  MIL_INT8,      MIL_BF16,    MIL_INT16,
    MIL_UINT16, MIL_INT4,  MIL_UINT1,  MIL_UINT2,     MIL_UINT4,   MIL_UINT3,
    MIL_UINT6,  MIL_INT32, MIL_UINT32, MIL_FP8E4M3FN, MIL_FP8E5M2,
};

static uint64_t get(const char *block, field place) {
    return mil_little_endian(block + place.at, place.length);
}

static void set(char *block, field place, uint64_t number) {
    for (size_t i = 0; i < place.length; i++)
        block[place.at + i] = (char)(number >> 8 * i & 0xFF);
}

bool mil_is_weight_file(mil_text start) {
    if (start.length < MIL_WEIGHT_BLOCK || get(start.data, version_field) != MIL_WEIGHT_VERSION)
        return false;
    return start.length < MIL_WEIGHT_BLOCK + sentinel_field.length ||
           get(start.data + MIL_WEIGHT_BLOCK, sentinel_field) == SENTINEL;
}

mil_weight_status mil_read_weight_header(const mil_open_file *file, mil_weight_header *header) {
    char block[MIL_WEIGHT_BLOCK] = {0};
    size_t length = file->size < sizeof block ? (size_t)file->size : sizeof block;
    if (mil_read_at(file, 0, block, length))
        return MIL_WEIGHT_READ_FAILED;
    header->count = (uint32_t)get(block, count_field);
    header->version = (uint32_t)get(block, version_field);
    if (header->version == MIL_WEIGHT_VERSION && length == sizeof block)
        return MIL_WEIGHT_OK;
    if (mil_is_lfs_pointer((mil_text){block, length}))
        return MIL_WEIGHT_LFS_POINTER;
    header->instead = mil_near_miss_of((mil_text){block, length}, MIL_WANT_BINARY);
    if (header->instead && header->version != MIL_WEIGHT_VERSION)
        return MIL_WEIGHT_OTHER_FILE;
    return length < sizeof block ? MIL_WEIGHT_NO_HEADER : MIL_WEIGHT_WRONG_VERSION;
}

mil_weight_status mil_read_weight_record(const mil_open_file *file, uint64_t offset,
                                         mil_weight_record *record) {
    char block[MIL_WEIGHT_BLOCK];
    *record = (mil_weight_record){.offset = offset};
    if (!mil_file_holds(file, offset, sizeof block))
        return MIL_WEIGHT_RECORD_OUTSIDE;
    if (mil_read_at(file, offset, block, sizeof block))
        return MIL_WEIGHT_READ_FAILED;
    if (get(block, sentinel_field) != SENTINEL)
        return MIL_WEIGHT_NO_SENTINEL;
    *record = (mil_weight_record){offset, (uint32_t)get(block, type_field), get(block, size_field),
                                  get(block, data_field), get(block, padding_field)};
    return mil_file_holds(file, record->data_offset, record->size) ? MIL_WEIGHT_OK
                                                                   : MIL_WEIGHT_DATA_OUTSIDE;
}

bool mil_next_weight_record(const mil_open_file *file, mil_weight_record *record,
                            mil_weight_status *status) {
    uint64_t end = mil_weight_data_start(record) + record->size;
    uint64_t next = mil_weight_align(end);
    *status = MIL_WEIGHT_OK;
    if (next >= file->size)
        return false;
    *status = mil_read_weight_record(file, next, record);
    mil_weight_record unaligned;
    if (*status && next != end && !mil_read_weight_record(file, end, &unaligned)) {
        *record = unaligned;
        *status = MIL_WEIGHT_OK;
    }
    return !*status;
}

uint64_t mil_count_weight_sentinels(const mil_open_file *file) {
    char chunk[256 * MIL_WEIGHT_BLOCK];
    uint64_t count = 0;
    for (uint64_t start = 0; start < file->size; start += sizeof chunk) {
        size_t length =
            file->size - start < sizeof chunk ? (size_t)(file->size - start) : sizeof chunk;
        if (mil_read_at(file, start, chunk, length))
            break;
        for (size_t at = 0; at + MIL_WEIGHT_BLOCK <= length; at += MIL_WEIGHT_BLOCK)
            count += get(chunk + at, sentinel_field) == SENTINEL;
    }
    return count;
}

const char *mil_weight_header_fault(mil_arena *arena, const char *name, const mil_open_file *file,
                                    mil_weight_status status, const mil_weight_header *header) {
    switch (status) {
    case MIL_WEIGHT_LFS_POINTER:
        return mil_arena_printf(
            arena, "`%s` is a Git LFS pointer, not the weights that it stands for", name);
    case MIL_WEIGHT_OTHER_FILE:
        return mil_arena_printf(arena, "`%s` holds no weights: it is %s", name,
                                header->instead->what);
    case MIL_WEIGHT_NO_HEADER:
        if (!file->size)
            return mil_arena_printf(arena, "`%s` is empty", name);
        return mil_arena_printf(arena, "`%s` ends at byte %" PRIu64 ", within its %d-byte header",
                                name, file->size, MIL_WEIGHT_BLOCK);
    case MIL_WEIGHT_WRONG_VERSION:
        return mil_arena_printf(arena, "`%s` has format version %" PRIu32 ", but must have %d",
                                name, header->version, MIL_WEIGHT_VERSION);
    default: return mil_arena_printf(arena, "reading `%s` failed", name);
    }
}

const char *mil_weight_record_fault(mil_arena *arena, const char *name, const mil_open_file *file,
                                    mil_weight_status status, const mil_weight_record *record) {
    switch (status) {
    case MIL_WEIGHT_RECORD_OUTSIDE:
        return mil_arena_printf(
            arena, "`%s` has %" PRIu64 " bytes, too few for a record at offset %" PRIu64, name,
            file->size, record->offset);
    case MIL_WEIGHT_NO_SENTINEL:
        return mil_arena_printf(arena, "`%s` has no record (0x%X) at offset %" PRIu64, name,
                                SENTINEL, record->offset);
    case MIL_WEIGHT_DATA_OUTSIDE:
        return mil_arena_printf(arena,
                                "`%s` has %" PRIu64 " bytes, but its record at %" PRIu64
                                " describes %" PRIu64 " bytes of data at %" PRIu64,
                                name, file->size, record->offset, record->size,
                                record->data_offset);
    default: return mil_arena_printf(arena, "reading `%s` failed", name);
    }
}

void mil_encode_weight_header(uint32_t count, char block[static MIL_WEIGHT_BLOCK]) {
    memset(block, 0, MIL_WEIGHT_BLOCK);
    set(block, count_field, count);
    set(block, version_field, MIL_WEIGHT_VERSION);
}

void mil_encode_weight_record(const mil_weight_record *record,
                              char block[static MIL_WEIGHT_BLOCK]) {
    memset(block, 0, MIL_WEIGHT_BLOCK);
    set(block, sentinel_field, SENTINEL);
    set(block, type_field, record->type_code);
    set(block, size_field, record->size);
    set(block, data_field, record->data_offset);
    set(block, padding_field, record->padding_bits);
}

uint32_t mil_weight_type_code(mil_dtype dtype) {
    for (uint32_t i = 0; i < MIL_COUNT(stored_types); i++)
        if (stored_types[i] == dtype)
            return i + 1;
    return 0;
}

bool mil_weight_dtype(uint32_t type_code, mil_dtype *dtype) {
    if (!type_code || type_code > MIL_COUNT(stored_types))
        return false;
    *dtype = stored_types[type_code - 1];
    return true;
}

uint64_t mil_weight_bytes(mil_dtype dtype, uint64_t elements) {
    uint64_t bits;
    if (__builtin_mul_overflow(elements, (uint64_t)mil_dtype_bits(dtype), &bits))
        return UINT64_MAX;
    return bits / 8 + (bits % 8 != 0);
}

unsigned mil_weight_padding(mil_dtype dtype, uint64_t elements) {
    return (unsigned)((0 - elements * mil_dtype_bits(dtype)) % 8);
}

mil_weight_record mil_weight_record_for(mil_dtype dtype, uint64_t elements) {
    return (mil_weight_record){.type_code = mil_weight_type_code(dtype),
                               .size = mil_weight_bytes(dtype, elements),
                               .padding_bits = mil_weight_padding(dtype, elements)};
}

int64_t mil_weight_elements(const mil_weight_record *record) {
    mil_dtype dtype;
    if (!mil_weight_dtype(record->type_code, &dtype) || record->size > INT64_MAX / 8)
        return -1;
    uint64_t width = mil_dtype_bits(dtype), bits = record->size * 8;
    uint64_t padding = width < 8 ? record->padding_bits : 0;
    if (padding >= 8 || padding > bits || (bits - padding) % width)
        return -1;
    return (int64_t)((bits - padding) / width);
}

const char *mil_weight_path(mil_arena *arena, const mil_program *program, const char *path) {
    static const char prefix[] = "@model_path";
    if (mil_text_starts_with(mil_text_of(path), prefix))
        return mil_arena_printf(arena, "%s%s", program->model_path, path + strlen(prefix));
    return *path == '/' ? mil_arena_strdup(arena, path)
                        : mil_path_join(arena, program->model_path, path);
}

const char *mil_blob_file(mil_arena *arena, const mil_program *program, const mil_blob *blob) {
    char *path = MIL_NEW(arena, char, blob->path->length + 1), *end = path;
    for (const char *at = blob->path->text; *at; at++) {
        at += at[0] == '\\' && at[1];
        *end++ = *at;
    }
    return mil_weight_path(arena, program, path);
}
