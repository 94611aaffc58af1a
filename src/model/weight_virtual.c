#include "model/weight_virtual.h"

// What a read has yet to fill.
typedef struct {
    uint64_t offset;
    char *bytes;
    size_t length;
} request;

// Takes the part of the request that lies before `end`, which may be none.
static request take_until(request *rest, uint64_t end) {
    uint64_t available = end > rest->offset ? end - rest->offset : 0;
    request part = *rest;
    part.length = available < rest->length ? (size_t)available : rest->length;
    *rest = (request){rest->offset + part.length, rest->bytes + part.length,
                      rest->length - part.length};
    return part;
}

static void take_block(request *rest, uint64_t start, const char block[static MIL_WEIGHT_BLOCK]) {
    request part = take_until(rest, start + MIL_WEIGHT_BLOCK);
    if (part.length)
        memcpy(part.bytes, block + (part.offset - start), part.length);
}

// `at` and `length` are even.
static int read_mapped(const mil_virtual_blob *blob, uint64_t at, char *bytes, size_t length) {
    int error = mil_read_weights_at(blob->source, blob->start + at, bytes, length);
    for (size_t i = 0; !error && i < length; i += 2) {
        uint16_t element = blob->map[mil_little_endian(bytes + i, 2)];
        bytes[i] = (char)(element & 0xFF);
        bytes[i + 1] = (char)(element >> 8);
    }
    return error;
}

static int read_mapped_byte(const mil_virtual_blob *blob, uint64_t at, char *byte) {
    char element[2] = {0};
    int error = read_mapped(blob, at - at % 2, element, sizeof element);
    *byte = element[at % 2];
    return error;
}

static int read_data(const mil_virtual_blob *blob, uint64_t at, char *bytes, size_t length) {
    if (blob->bytes) {
        memcpy(bytes, blob->bytes + at, length);
        return 0;
    }
    if (!blob->map)
        return mil_read_weights_at(blob->source, blob->start + at, bytes, length);
    size_t head = at % 2, middle = (length - head) & ~(size_t)1;
    int error = head ? read_mapped_byte(blob, at, bytes) : 0;
    if (!error)
        error = read_mapped(blob, at + head, bytes + head, middle);
    if (!error && head + middle < length)
        error = read_mapped_byte(blob, at + length - 1, bytes + length - 1);
    return error;
}

static int take_data(request *rest, const mil_virtual_blob *blob) {
    uint64_t start = blob->record.data_offset;
    request part = take_until(rest, start + blob->record.size);
    return part.length ? read_data(blob, part.offset - start, part.bytes, part.length) : 0;
}

// With the padding before it.
static int take_blob(request *rest, const mil_virtual_blob *blob) {
    request padding = take_until(rest, blob->record.offset);
    memset(padding.bytes, 0, padding.length);
    char block[MIL_WEIGHT_BLOCK];
    mil_encode_weight_record(&blob->record, block);
    take_block(rest, blob->record.offset, block);
    return take_data(rest, blob);
}

static size_t first_blob_past(const mil_virtual_weights *weights, uint64_t offset) {
    size_t low = 0, high = weights->blobs.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const mil_weight_record *record = &weights->blobs.items[middle].record;
        if (record->data_offset + record->size <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static int read_file(const void *content, uint64_t offset, void *bytes, size_t length) {
    const mil_virtual_weights *weights = content;
    request rest = {offset, bytes, length};
    char header[MIL_WEIGHT_BLOCK];
    mil_encode_weight_header(weights->count, header);
    take_block(&rest, 0, header);
    int error = take_data(&rest, &weights->base);
    for (size_t i = first_blob_past(weights, rest.offset); !error && rest.length; i++)
        error = take_blob(&rest, &weights->blobs.items[i]);
    return error;
}

mil_virtual_weights *mil_virtual_weights_new(mil_arena *arena) {
    mil_virtual_weights *weights = MIL_NEW(arena, mil_virtual_weights, 1);
    weights->file = (mil_open_file){MIL_WEIGHT_BLOCK, -1, read_file, weights};
    weights->arena = arena;
    return weights;
}

void mil_set_virtual_base(mil_virtual_weights *weights, const mil_weight_version *base,
                          uint64_t size, uint32_t count) {
    weights->base = (mil_virtual_blob){{.size = size}, .source = base};
    weights->file.size = size;
    weights->count = count;
}

uint64_t mil_append_virtual_blob(mil_virtual_weights *weights, mil_virtual_blob blob) {
    blob.record.offset = mil_weight_align(weights->file.size);
    blob.record.data_offset = blob.record.offset + MIL_WEIGHT_BLOCK;
    MIL_PUSH(weights->arena, weights->blobs, blob);
    weights->file.size = blob.record.data_offset + blob.record.size;
    weights->count++;
    return blob.record.offset;
}
