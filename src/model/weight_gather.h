// Gathers the blobs that programs use, from disk and from memory, into one weight file:
//
//     mil_gathering *gathered = mil_gathering_new(arena);
//     const char *fault = mil_gather_weights(gathered, program);
//     int error = fault ? 0 : mil_create_copy(&made, path, mil_gathered_file(gathered));
//
// No data is read until that file is, so it can be copied in bounded memory. Each function that
// returns a string gives NULL, or a sentence about what could not be read.
#pragma once

#include "ast/program.h"
#include "file/open_file.h"

typedef struct mil_gathering mil_gathering;

// The files that programs have in memory must outlast it.
mil_gathering *mil_gathering_new(mil_arena *arena);

// Adds each blob of the program that is not there yet. The blobs of a file keep their order.
const char *mil_gather_weights(mil_gathering *gathered, const mil_program *program);
// Adds one, unless it is there. If its `type` is NULL, the record is taken as it is.
const char *mil_gather_blob(mil_gathering *gathered, const mil_program *program,
                            const mil_blob *blob);
// For a new gathering, in place of those two: takes the whole of the file that `kept` names, so
// that its records keep their offsets, and then the blobs that rewrites added to the program.
// `kept` may be a blob of an earlier revision.
const char *mil_extend_weights(mil_gathering *gathered, const mil_program *program,
                               const mil_blob *kept);

// The blob's offset in the new file; 0 if it was not moved there.
uint64_t mil_gathered_offset(const mil_gathering *gathered, const mil_program *program,
                             const mil_blob *blob);
// Of the blobs that were moved.
size_t mil_gathered_count(const mil_gathering *gathered);

// For mil_read_at, mil_write_copy and mil_create_copy, which give MIL_FILE_CHANGED if a file has
// changed since its blobs were gathered.
const mil_open_file *mil_gathered_file(const mil_gathering *gathered);
