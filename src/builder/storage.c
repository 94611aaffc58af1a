// The builder's weight file: on disk beside its text, or in memory if it was given no path.
#include "builder/builder.h"
#include "file/file.h"
#include "file/path.h"

static void expect_written(mil_builder *b, const char *name, int error) {
    if (error)
        mil_builder_stop(b, "cannot write `%s` beside `%s`: %s", name, b->file,
                         mil_error_text(b->arena, error));
}

// Programs that share a folder must not share a weight file.
static void open_weight_file(mil_builder *b) {
    const char *name = "weights/weight.bin";
    if (b->file && !mil_text_is(mil_path_name(b->file), "model.mil"))
        name = mil_builder_string(b, mil_arena_printf(b->arena, "weights/%.*s.bin",
                                                      MIL_TEXT_ARGS(mil_path_name(b->file))));
    if (b->file) {
        const char *path = mil_path_join(b->arena, mil_path_folder(b->arena, b->file), name);
        mil_builder_make_folders(b, path);
        expect_written(b, name, mil_weight_writer_open(&b->weights, path));
    } else {
        b->memory = (mil_buffer){.arena = mil_arena_child(b->arena)};
        mil_put_repeated(&b->memory, 0, MIL_WEIGHT_BLOCK);
    }
    b->weight_name = name;
}

static uint64_t reserve_in_memory(mil_builder *b, mil_weight_record record) {
    mil_buffer *file = &b->memory;
    if (record.size > SIZE_MAX / 4)
        mil_arena_fail(b->arena);
    record.offset = mil_weight_align(file->length);
    record.data_offset = record.offset + MIL_WEIGHT_BLOCK;
    mil_put_repeated(file, 0, (size_t)(record.data_offset + record.size) - file->length);
    mil_encode_weight_record(&record, file->data + record.offset);
    mil_encode_weight_header(++b->records_in_memory, file->data);
    return record.offset;
}

mil_var *mil_builder_reserve_weight(mil_builder *b, const char *name, const mil_type *type) {
    if (!b->weight_name)
        open_weight_file(b);
    const char *path = mil_arena_printf(b->arena, "@model_path/%s", b->weight_name);
    mil_blob *blob = MIL_NEW(b->arena, mil_blob, 1);
    *blob = (mil_blob){.type = type, .path = mil_intern(&b->program->symbols, mil_text_of(path))};
    uint64_t count = (uint64_t)mil_type_elements(type);
    if (b->file)
        expect_written(b, b->weight_name,
                       mil_weight_writer_add(&b->weights, type->dtype, count, NULL, &blob->offset));
    else
        blob->offset = reserve_in_memory(b, mil_weight_record_for(type->dtype, count));
    return mil_builder_var(
        b, (mil_var){.kind = MIL_VAR_CONSTANT,
                     .type = type,
                     .stem = mil_builder_stem(b, mil_text_of(name)),
                     .value = {.type = type, .blob = blob, .form = MIL_VALUE_BLOB}});
}

void mil_builder_fill_weight(mil_builder *b, const mil_var *weight, uint64_t at, mil_text bytes) {
    uint64_t offset = weight->value.blob->offset;
    if (b->file)
        expect_written(b, b->weight_name, mil_weight_writer_fill(&b->weights, offset, at, bytes));
    else if (bytes.length)
        memcpy(b->memory.data + offset + MIL_WEIGHT_BLOCK + at, bytes.data, bytes.length);
}

typedef struct {
    const mil_builder *builder;
    mil_program *program;
} handover;

static void copy_weights(void *context) {
    const handover *job = context;
    const mil_buffer *file = &job->builder->memory;
    const void *copy = mil_arena_copy(job->program->arena, file->data, file->length, 1);
    if (!mil_program_set_weights(job->program, job->builder->weight_name, copy, file->length))
        mil_arena_fail(job->program->arena);
}

bool mil_builder_hand_over_weights(mil_builder *b, mil_program *program) {
    if (b->file || !b->weight_name)
        return true;
    bool is_done = mil_arena_run(program->arena, copy_weights, &(handover){b, program});
    mil_arena_free(b->memory.arena);
    b->memory = (mil_buffer){0};
    return is_done;
}
