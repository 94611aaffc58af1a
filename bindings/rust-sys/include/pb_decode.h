// The calls of nanopb that libmilgate makes, served by ../src/libraries/protobuf.rs.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint8_t pb_byte_t;
typedef enum { PB_WT_VARINT, PB_WT_64BIT, PB_WT_STRING, PB_WT_32BIT = 5 } pb_wire_type_t;

typedef struct {
    const pb_byte_t *next;
    size_t bytes_left;
} pb_istream_t;

bool milgate_read_varint(pb_istream_t *stream, uint64_t *number);
bool milgate_read_bytes(pb_istream_t *stream, void *bytes, size_t count);

#define pb_istream_from_buffer(bytes, length) ((pb_istream_t){bytes, length})
#define pb_decode_varint milgate_read_varint
// milgate runs only on little-endian machines.
#define pb_decode_fixed32(stream, number) milgate_read_bytes(stream, number, 4)
#define pb_decode_fixed64(stream, number) milgate_read_bytes(stream, number, 8)

static inline bool pb_decode_tag(pb_istream_t *stream, pb_wire_type_t *type, uint32_t *field,
                                 bool *at_end) {
    uint64_t tag;
    *at_end = !stream->bytes_left;
    if (!pb_decode_varint(stream, &tag) || tag > UINT32_MAX)
        return false;
    *type = (pb_wire_type_t)(tag & 7);
    *field = (uint32_t)(tag >> 3);
    return true;
}
