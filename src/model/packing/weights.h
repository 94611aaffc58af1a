// The weight files of a package that is to be written. A file stays as it is, and where it is,
// unless blobs have left it or joined it. Blobs from memory or from elsewhere go to `weight.bin`.
#pragma once

#include "ast/program.h"
#include "file/open_file.h"
#include "model/protobuf/wire.h"

#define MIL_WEIGHTS_FOLDER "weights"

// With neither `source` nor `content`, it is a file of the original that nothing needs any more.
typedef struct {
    const char *name;             // its path from the model's folder
    const char *source;           // the file on disk to copy; it may be missing
    const mil_open_file *content; // what to write otherwise
} mil_packed_weight_file;

typedef struct {
    MIL_VECTOR(mil_packed_weight_file) files;
    mil_strings read; // every file on disk that these come from
} mil_packed_weights;

typedef struct {
    const mil_program *original, *revised;
    mil_description *packed;
} mil_packed_stage;

// Points the program of each `packed` at the files. No data is read yet. Faults go to the wire.
mil_packed_weights mil_pack_weights(mil_wire *wire, const mil_packed_stage *stages, size_t count);
