// The references to weight files in a Program message, wherever they are: also in the blocks for
// other opsets, which no text shows.
#pragma once

#include "base/buffer.h"
#include "model/protobuf/wire.h"

typedef struct {
    mil_text type; // the message
    mil_text path;
    uint64_t offset;
} mil_blob_reference;

// Calls `visit` for each. Unless `out` is NULL, it also copies the message there, with each path
// and offset as `visit` has left them.
void mil_visit_blobs(mil_buffer *out, mil_wire *wire, mil_text program,
                     void (*visit)(void *context, mil_blob_reference *reference), void *context);
