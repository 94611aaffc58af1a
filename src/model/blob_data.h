// The bytes behind a program's BLOBFILE values, mapped rather than copied. Start with
// `mil_blob_reader reader = {.arena = arena, .program = program}`, and close it even if the arena
// fails, before the arena is freed.
#pragma once

#include "ast/program.h"

typedef struct mil_mapped_weights mil_mapped_weights;

typedef struct {
    mil_arena *arena;
    const mil_program *program;
    mil_table by_path;
    mil_mapped_weights *newest;
} mil_blob_reader;

// Gives exactly the bytes that the blob's type needs: little-endian, sub-byte elements packed from
// the least significant bit, and aligned to 8. They last until the reader is closed. Returns NULL,
// or why the file does not hold such a tensor there.
const char *mil_read_blob(mil_blob_reader *reader, const mil_blob *blob, mil_text *bytes);
void mil_blob_reader_close(mil_blob_reader *reader);
