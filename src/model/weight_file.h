// The layout of a weight file: a header, then for each blob a record and its data. A BLOBFILE's
// offset is that of the record.
#pragma once

#include "ast/program.h"
#include "file/open_file.h"
#include "model/near_miss.h"

enum {
    MIL_WEIGHT_VERSION = 2,
    MIL_WEIGHT_BLOCK = 64, // the size of the header and of a record, and their alignment
};

typedef struct {
    uint32_t count, version;
    const mil_near_miss *instead; // for MIL_WEIGHT_OTHER_FILE
} mil_weight_header;

typedef struct {
    uint64_t offset;
    uint32_t type_code;
    uint64_t size, data_offset;
    uint64_t padding_bits; // old writers left junk here, so it counts only for sub-byte types
} mil_weight_record;

typedef enum {
    MIL_WEIGHT_OK,
    MIL_WEIGHT_READ_FAILED,
    // Of a file.
    MIL_WEIGHT_LFS_POINTER,
    MIL_WEIGHT_OTHER_FILE,
    MIL_WEIGHT_NO_HEADER,
    MIL_WEIGHT_WRONG_VERSION,
    // Of a record.
    MIL_WEIGHT_RECORD_OUTSIDE,
    MIL_WEIGHT_NO_SENTINEL,
    MIL_WEIGHT_DATA_OUTSIDE,
} mil_weight_status;

bool mil_is_weight_file(mil_text start);

mil_weight_status mil_read_weight_header(const mil_open_file *file, mil_weight_header *header);
mil_weight_status mil_read_weight_record(const mil_open_file *file, uint64_t offset,
                                         mil_weight_record *record);
// What is wrong, as a sentence about the file called `name`.
const char *mil_weight_header_fault(mil_arena *arena, const char *name, const mil_open_file *file,
                                    mil_weight_status status, const mil_weight_header *header);
const char *mil_weight_record_fault(mil_arena *arena, const char *name, const mil_open_file *file,
                                    mil_weight_status status, const mil_weight_record *record);

// Steps from the record at hand, or from a zeroed one, to the one after its data. False at the end
// of the file; and if no sound record is there, with *status set.
bool mil_next_weight_record(const mil_open_file *file, mil_weight_record *record,
                            mil_weight_status *status);

// Counts what looks like a record, without trusting any size. It reads the whole file.
uint64_t mil_count_weight_sentinels(const mil_open_file *file);

// Hand-made files get the data offset wrong, but still put the data after its record.
static inline uint64_t mil_weight_data_start(const mil_weight_record *record) {
    uint64_t usual = record->offset + MIL_WEIGHT_BLOCK;
    return record->data_offset > usual ? record->data_offset : usual;
}

void mil_encode_weight_header(uint32_t count, char block[static MIL_WEIGHT_BLOCK]);
void mil_encode_weight_record(const mil_weight_record *record, char block[static MIL_WEIGHT_BLOCK]);

// 0 for the types that a weight file cannot hold: bool, string and those of 64 bits.
uint32_t mil_weight_type_code(mil_dtype dtype);
bool mil_weight_dtype(uint32_t type_code, mil_dtype *dtype);
// The bytes that the elements fill, saturating at UINT64_MAX, and the bits left over in the last.
uint64_t mil_weight_bytes(mil_dtype dtype, uint64_t elements);
unsigned mil_weight_padding(mil_dtype dtype, uint64_t elements);
// The record for so many elements, but for its offsets.
mil_weight_record mil_weight_record_for(mil_dtype dtype, uint64_t elements);
// Of a record that lies within its file. Negative for an unknown type or a partial element.
int64_t mil_weight_elements(const mil_weight_record *record);

static inline uint64_t mil_weight_align(uint64_t offset) {
    return (offset + MIL_WEIGHT_BLOCK - 1) & ~(uint64_t)(MIL_WEIGHT_BLOCK - 1);
}

// The file that a path in a program stands for. A relative one without `@model_path` is sought
// there too.
const char *mil_weight_path(mil_arena *arena, const mil_program *program, const char *path);
// The same for a BLOBFILE's path, which may have escapes.
const char *mil_blob_file(mil_arena *arena, const mil_program *program, const mil_blob *blob);
