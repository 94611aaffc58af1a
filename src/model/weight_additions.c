#include "model/weight_additions.h"

#include "ast/packed.h"
#include "base/hash.h"
#include "model/weight_virtual.h"

enum { FP16_VALUES = 1 << 16, FP16_EXPONENT = 0x7C00 };

// Each fp16 number times a factor.
typedef struct {
    double factor;
    uint16_t products[FP16_VALUES];
} scaling;

typedef struct {
    mil_virtual_blob blob;
    uint64_t offset; // 0 for one that overflows
} addition;

typedef struct mil_weight_additions {
    mil_arena *arena;
    mil_virtual_weights *file;
    mil_blob_reader sources;
    mil_table by_content, scalings;
} additions;

mil_weight_store *mil_store_for_additions(mil_arena *arena, const mil_program *program) {
    mil_weight_store *store = MIL_NEW(arena, mil_weight_store, 1);
    const mil_weight_store *own = program->weight_store;
    for (size_t i = 0; own && i < own->files.count; i++)
        MIL_PUSH(arena, store->files, own->files.items[i]);
    const char *path = mil_weight_path(arena, program, MIL_ADDED_WEIGHTS_PATH);
    mil_blob_reader files = {.arena = arena, .program = program};
    mil_note_weight_versions(&files);
    for (size_t i = 0; i < files.files.count; i++)
        if (strcmp(files.files.items[i]->path, path) == 0)
            return store; // the name is taken
    additions *added = store->additions = MIL_NEW(arena, additions, 1);
    *added = (additions){arena, mil_virtual_weights_new(arena), files};
    MIL_PUSH(arena, store->files, (mil_memory_file){path, &added->file->file});
    return store;
}

static const uint16_t *products_of(additions *added, double factor) {
    uint32_t hash = mil_hash_text((mil_text){(const char *)&factor, sizeof factor});
    scaling *table;
    for (size_t at = hash; (table = mil_table_next(&added->scalings, hash, &at));)
        if (table->factor == factor)
            return table->products;
    table = MIL_NEW(added->arena, scaling, 1);
    table->factor = factor;
    for (uint32_t bits = 0; bits < FP16_VALUES; bits++) {
        uint8_t element[2] = {(uint8_t)bits, (uint8_t)(bits >> 8)}, product[2] = {0};
        mil_pack(MIL_FP16, product, 0, mil_packed_float(MIL_FP16, element, 0) * factor);
        table->products[bits] = (uint16_t)mil_little_endian(product, sizeof product);
    }
    mil_table_add(added->arena, &added->scalings, hash, table);
    return table->products;
}

static bool is_finite(uint64_t bits) {
    return (bits & FP16_EXPONENT) != FP16_EXPONENT;
}

static bool stays_finite(const mil_virtual_blob *blob) {
    char chunk[32 << 10];
    for (uint64_t at = 0, size = blob->record.size; at < size; at += sizeof chunk) {
        size_t length = size - at < sizeof chunk ? (size_t)(size - at) : sizeof chunk;
        if (mil_read_weights_at(blob->source, blob->start + at, chunk, length))
            return false;
        for (size_t i = 0; i < length; i += 2) {
            uint64_t bits = mil_little_endian(chunk + i, 2);
            if (!is_finite(blob->map[bits]) && is_finite(bits))
                return false;
        }
    }
    return true;
}

static uint32_t hash_of(const mil_virtual_blob *blob) {
    if (blob->bytes)
        return mil_hash_text((mil_text){(const char *)blob->bytes, blob->record.size});
    return (uint32_t)mil_hash_word(mil_hash_word(mil_hash_pointer(blob->map), blob->start),
                                   blob->record.size);
}

static bool is_same(const mil_virtual_blob *a, const mil_virtual_blob *b) {
    return a->record.type_code == b->record.type_code && a->record.size == b->record.size &&
           a->record.padding_bits == b->record.padding_bits && a->source == b->source &&
           (a->source ? a->start == b->start && a->map == b->map
                      : memcmp(a->bytes, b->bytes, a->record.size) == 0);
}

static uint64_t place(additions *added, mil_virtual_blob blob) {
    uint32_t hash = hash_of(&blob);
    addition *entry;
    for (size_t at = hash; (entry = mil_table_next(&added->by_content, hash, &at));)
        if (is_same(&entry->blob, &blob))
            return entry->offset;
    if (blob.bytes)
        blob.bytes = mil_arena_copy(added->arena, blob.bytes, blob.record.size, 1);
    entry = mil_arena_copy(added->arena, &(addition){blob}, 1, sizeof *entry);
    if (!blob.map || stays_finite(&blob))
        entry->offset = mil_append_virtual_blob(added->file, blob);
    mil_table_add(added->arena, &added->by_content, hash, entry);
    return entry->offset;
}

typedef struct {
    additions *added;
    const mil_new_weight *weight;
    uint64_t offset;
} adding;

static void add(void *context) {
    adding *job = context;
    const mil_new_weight *weight = job->weight;
    mil_virtual_blob blob = {
        mil_weight_record_for(weight->type->dtype, (uint64_t)mil_type_elements(weight->type)),
        weight->bytes};
    if (!weight->bytes) {
        mil_weight_record source;
        if (mil_locate_blob(&job->added->sources, weight->source, &blob.source, &source))
            return;
        blob.start = source.data_offset + weight->start;
        blob.map = weight->factor == 1 ? NULL : products_of(job->added, weight->factor);
    }
    job->offset = place(job->added, blob);
}

// The store outlasts the check that adds to it, so its arena is of another family.
uint64_t mil_add_weight(mil_arena *arena, const mil_program *program,
                        const mil_new_weight *weight) {
    adding job = {program->weight_store->additions, weight};
    job.added->sources.program = program;
    if (!mil_arena_run(job.added->arena, add, &job))
        mil_arena_fail(arena);
    return job.offset;
}
