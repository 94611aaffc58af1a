// A weight file that is put together as it is read. Its header and records are made on demand, and
// the data of each blob stays where it is: in memory, or in another weight file.
#pragma once

#include "model/blob_data.h"

typedef struct {
    mil_weight_record record; // whose offsets mil_append_virtual_blob sets
    // The data is `bytes`, or else what starts at byte `start` of `source`.
    const uint8_t *bytes;
    const mil_weight_version *source;
    uint64_t start;
    const uint16_t *map; // replaces each 16-bit element of the source; or NULL
} mil_virtual_blob;

typedef struct {
    // For mil_read_at, on any number of threads. MIL_FILE_CHANGED if a source has changed.
    mil_open_file file;
    mil_arena *arena;
    mil_virtual_blob base; // the file that this one starts as, if any
    uint32_t count;        // of records, those of the base included
    MIL_VECTOR(mil_virtual_blob) blobs;
} mil_virtual_weights;

mil_virtual_weights *mil_virtual_weights_new(mil_arena *arena);
// Makes one that is still empty start as a copy of a file with this size and count of records.
void mil_set_virtual_base(mil_virtual_weights *weights, const mil_weight_version *base,
                          uint64_t size, uint32_t count);
// Gives the offset for BLOBFILE.
uint64_t mil_append_virtual_blob(mil_virtual_weights *weights, mil_virtual_blob blob);
