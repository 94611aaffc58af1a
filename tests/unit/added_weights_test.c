// Weights that are not on disk: those that rewrites add, and how they are gathered into one file.
#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "ast/packed.h"
#include "ast/printer.h"
#include "file/creation.h"
#include "file/file.h"
#include "file/path.h"
#include "fix/relocation.h"
#include "graph/edit.h"
#include "graph/weight.h"
#include "model/blob_data.h"
#include "model/weight_additions.h"
#include "model/weight_writer.h"

#define OWN_PATH "@model_path/w.bin"

enum { ROWS = 10, COLUMNS = 27, COUNT = ROWS * COLUMNS };

// A folder with one weight file: a record that nothing uses, and then `weight`.
typedef struct {
    mil_arena *arena;
    const char *folder, *file;
    mil_dtype dtype;
    mil_weight_store *store;
    mil_program *program;
    mil_graph *graph;
    mil_operand weight;
} fixture;

static double element(size_t index) {
    return (double)(index * 5 % 7);
}

static const uint8_t *read_weight(void *context, mil_arena *arena, const mil_blob *blob) {
    mil_blob_reader reader = {.arena = arena, .program = ((fixture *)context)->program};
    mil_text bytes;
    return mil_read_blob(&reader, blob, &bytes) ? NULL : (const uint8_t *)bytes.data;
}

static const char *add_weight(void *context, mil_arena *arena, const mil_new_weight *weight,
                              uint64_t *offset) {
    *offset = mil_add_weight(arena, ((fixture *)context)->program, weight);
    return *offset ? MIL_ADDED_WEIGHTS_PATH : NULL;
}

static mil_program *parse_beside(const fixture *it, const char *text) {
    mil_program *program =
        mil_program_parse(mil_path_join(it->arena, it->folder, "model.mil"), text, strlen(text));
    assert_true(mil_program_is_whole(program));
    return program;
}

// A program that returns each of the constants.
static mil_program *program_of(const fixture *it, const mil_operand *constants, size_t count) {
    mil_buffer text = {.arena = it->arena}, outputs = {.arena = it->arena};
    mil_put(&text, "program(1.3) { func main<ios18>() {\n");
    for (size_t i = 0; i < count; i++) {
        mil_putf(&text, "%s c%zu = const()[val = ",
                 mil_type_string(it->arena, constants[i].value->type, MIL_VERSION_LATEST), i);
        mil_print_value(&text, constants[i].value, MIL_VERSION_LATEST);
        mil_put(&text, "];\n");
        mil_putf(&outputs, "%sc%zu", i ? ", " : "", i);
    }
    mil_putf(&text, "} -> (%s); }", mil_buffer_string(&outputs));
    mil_program *program = parse_beside(it, mil_buffer_string(&text));
    program->weight_store = it->store;
    return program;
}

static fixture *start(mil_arena *arena, mil_dtype dtype) {
    const char *parent = getenv("TMPDIR");
    fixture *it = MIL_NEW(arena, fixture, 1);
    *it = (fixture){
        arena, mkdtemp(mil_arena_printf(arena, "%s/milgate-XXXXXX", parent ? parent : "/tmp"))};
    assert_non_null(it->folder);
    it->file = mil_path_join(arena, it->folder, "w.bin");
    it->dtype = dtype;
    uint8_t *bytes = MIL_NEW(arena, uint8_t, mil_packed_size(dtype, COUNT));
    for (size_t i = 0; i < COUNT; i++)
        mil_pack(dtype, bytes, i, element(i));
    mil_weight_writer writer;
    uint64_t offset = 0;
    assert_false(mil_weight_writer_open(&writer, it->file) ||
                 mil_weight_writer_add(&writer, MIL_UINT8, 5, "spare", &offset) ||
                 mil_weight_writer_add(&writer, dtype, COUNT, bytes, &offset) ||
                 mil_weight_writer_commit(&writer));
    const char *type =
        mil_arena_printf(arena, "tensor<%s, [%d, %d]>", mil_dtype_name(dtype), ROWS, COLUMNS);
    it->program = parse_beside(
        it, mil_arena_printf(arena,
                             "program(1.3) { func main<ios18>() { %s w = const()[val = %s(BLOBFILE("
                             "path = string(\"" OWN_PATH "\"), offset = uint64(%d)))]; } -> (w); }",
                             type, type, (int)offset));
    it->program->weight_store = it->store = mil_store_for_additions(arena, it->program);
    it->graph = mil_graph_of(arena, it->program, it->program->functions.items,
                             &(mil_weight_source){read_weight, add_weight, it});
    it->weight = (mil_operand){.variable = mil_graph_first_op(it->graph)->results};
    return it;
}

static void finish(fixture *it) {
    mil_program_free(it->program);
    assert_false(unlink(it->file) || rmdir(it->folder));
}

// Rows and columns from the first of each, of the weight times a factor.
static void expect_part(fixture *it, const uint8_t *bytes, const mil_type *type, int64_t row,
                        int64_t column, double factor) {
    assert_non_null(bytes);
    size_t index = 0;
    for (int64_t r = row; r < row + type->dims[0]; r++)
        for (int64_t c = column; c < column + type->dims[1]; c++)
            assert_true(mil_packed_float(it->dtype, bytes, index++) ==
                        element((size_t)(r * COLUMNS + c)) * factor);
}

static void expect_constant(fixture *it, mil_operand constant, int64_t row, int64_t column,
                            double factor) {
    expect_part(it, mil_graph_bytes(it->graph, it->arena, &constant), constant.value->type, row,
                column, factor);
}

static const mil_open_file *added_file(const fixture *it) {
    return MIL_LAST(it->store->files).file;
}

static void every_slice_has_the_right_elements(void **state) {
    static const mil_dtype dtypes[] = {MIL_FP16, MIL_FP32,  MIL_INT8,
                                       MIL_INT4, MIL_UINT3, MIL_UINT6};
    uint64_t seed = 1;
    for (size_t d = 0; d < MIL_COUNT(dtypes); d++) {
        fixture *it = start(*state, dtypes[d]);
        for (int trial = 0; trial < 60; trial++) {
            int64_t row = (int64_t)random_below(&seed, ROWS);
            int64_t column = (int64_t)random_below(&seed, COLUMNS);
            int64_t end = row + 1 + (int64_t)random_below(&seed, (size_t)(ROWS - row));
            mil_operand rows = mil_graph_slice(it->graph, &it->weight, 0, row, end);
            expect_constant(it, rows, row, 0, 1);
            expect_constant(it, mil_graph_slice(it->graph, &rows, 1, column, COLUMNS), row, column,
                            1);
        }
        finish(it);
    }
}

static void the_same_weight_gets_the_same_place(void **state) {
    fixture *it = start(*state, MIL_FP16);
    uint64_t sizes[2];
    for (size_t round = 0; round < MIL_COUNT(sizes); round++) {
        mil_graph_slice(it->graph, &it->weight, 0, 1, 9);
        mil_graph_slice(it->graph, &it->weight, 1, 1, 20);
        mil_graph_scaled(it->graph, &it->weight, 0.25);
        sizes[round] = added_file(it)->size;
    }
    assert_true(sizes[0] > 4 * MIL_WEIGHT_BLOCK && sizes[1] == sizes[0]);
    finish(it);
}

static void overflow(void *context) {
    fixture *it = context;
    mil_graph_scaled(it->graph, &it->weight, 1e38);
}

static void scaling_rounds_and_never_overflows(void **state) {
    for (int wide = 0; wide < 2; wide++) {
        fixture *it = start(*state, wide ? MIL_FP32 : MIL_FP16);
        mil_operand scaled = mil_graph_scaled(it->graph, &it->weight, -3);
        mil_operand rows = mil_graph_slice(it->graph, &scaled, 0, 3, 8);
        expect_constant(it, mil_graph_scaled(it->graph, &rows, 0.125), 3, 0, -0.375);
        assert_false(mil_graph_edit(it->graph, it->arena, overflow, it));
        finish(it);
    }
}

static void any_part_of_the_file_reads_as_the_whole_does(void **state) {
    fixture *it = start(*state, MIL_FP16);
    mil_graph_slice(it->graph, &it->weight, 1, 1, 20);
    mil_graph_scaled(it->graph, &it->weight, 0.3);
    mil_graph_slice(it->graph, &it->weight, 0, 1, 4);
    const mil_open_file *file = added_file(it);
    char *whole = MIL_NEW(it->arena, char, file->size),
         *part = MIL_NEW(it->arena, char, file->size);
    assert_false(mil_read_at(file, 0, whole, file->size));
    uint64_t seed = 1;
    for (size_t at = 0; at < file->size; at++) {
        size_t length = 1 + random_below(&seed, file->size - at);
        assert_false(mil_read_at(file, at, part, length));
        assert_memory_equal(part, whole + at, length);
    }
    finish(it);
}

static void expect_no_findings(const mil_program *program) {
    mil_options *options = mil_options_new();
    mil_options_set(options, "route", "none");
    mil_result *result = mil_check(program, options);
    if (mil_result_count(result))
        fail_msg("%s", mil_result_render(result, "full"));
    mil_result_free(result);
    mil_options_free(options);
}

// Gives the offset that the weight of the original has in the new file.
static uint64_t write_out(fixture *it, bool keeps_offsets) {
    mil_graph_scaled(it->graph, &it->weight, 7); // for a fix that is not kept
    mil_operand rows = mil_graph_slice(it->graph, &it->weight, 0, 2, 9);
    mil_operand constants[] = {
        mil_graph_scaled(it->graph, &rows, 2),
        mil_graph_slice(it->graph, &it->weight, 0, 0, ROWS),
        mil_graph_slice(it->graph, &it->weight, 1, 4, 20),
        mil_graph_scaled(it->graph, &rows, 2),
    };
    mil_program *mended = program_of(it, constants, MIL_COUNT(constants));
    expect_no_findings(mended);

    mil_gathering *gathered = mil_gathering_new(it->arena);
    assert_null(keeps_offsets ? mil_extend_weights(gathered, mended, it->program->blobs.items[0])
                              : mil_gather_weights(gathered, mended));
    assert_int_equal(mil_gathered_count(gathered), keeps_offsets ? 2 : 3);
    const char *copy = mil_path_join(it->arena, it->folder, "copy");
    assert_false(mil_create_copy(&(mil_creations){it->arena}, copy, mil_gathered_file(gathered)));
    assert_false(rename(copy, it->file));
    mil_buffer text = {.arena = it->arena};
    mil_edits edits = mil_relocation_edits(it->arena, gathered, mended, OWN_PATH);
    mil_apply_edits(&text, &mended->source, &edits);
    mil_program_free(mended);

    mil_program_free(it->program);
    it->program = parse_beside(it, mil_buffer_string(&text));
    expect_no_findings(it->program);
    const mil_blob *const *blobs = it->program->blobs.items;
    expect_part(it, read_weight(it, it->arena, blobs[0]), blobs[0]->type, 2, 0, 2);
    expect_part(it, read_weight(it, it->arena, blobs[1]), blobs[1]->type, 0, 0, 1);
    expect_part(it, read_weight(it, it->arena, blobs[2]), blobs[2]->type, 0, 4, 1);
    assert_int_equal(blobs[3]->offset, blobs[0]->offset);
    return blobs[1]->offset;
}

static void a_new_file_has_only_what_is_used(void **state) {
    fixture *it = start(*state, MIL_FP16);
    assert_int_equal(write_out(it, false), MIL_WEIGHT_BLOCK);
    finish(it);
}

static void an_extended_file_keeps_its_records(void **state) {
    fixture *it = start(*state, MIL_FP16);
    mil_text before, after;
    assert_false(mil_read_file(it->arena, it->file, SIZE_MAX, &before));
    assert_int_equal(write_out(it, true), 3 * MIL_WEIGHT_BLOCK);
    assert_false(mil_read_file(it->arena, it->file, SIZE_MAX, &after));
    assert_memory_equal(after.data + MIL_WEIGHT_BLOCK, before.data + MIL_WEIGHT_BLOCK,
                        before.length - MIL_WEIGHT_BLOCK);
    finish(it);
}

static void stages_keep_their_additions_apart(void **state) {
    fixture *it = start(*state, MIL_FP16);
    mil_gathering *gathered = mil_gathering_new(it->arena);
    mil_program *stages[2];
    for (int i = 0; i < 2; i++) {
        it->program->weight_store = NULL;
        it->program->weight_store = it->store = mil_store_for_additions(it->arena, it->program);
        stages[i] =
            program_of(it, (mil_operand[]){mil_graph_scaled(it->graph, &it->weight, i + 2)}, 1);
        assert_null(mil_gather_weights(gathered, stages[i]));
    }
    assert_int_equal(stages[0]->blobs.items[0]->offset, stages[1]->blobs.items[0]->offset);
    assert_true(mil_gathered_offset(gathered, stages[0], stages[0]->blobs.items[0]) <
                mil_gathered_offset(gathered, stages[1], stages[1]->blobs.items[0]));
    mil_program_free(stages[0]);
    mil_program_free(stages[1]);
    finish(it);
}

static void a_file_that_is_cut_short_is_noticed(void **state) {
    fixture *it = start(*state, MIL_FP16);
    mil_graph_slice(it->graph, &it->weight, 0, 0, 2);
    assert_false(truncate(it->file, 7 * MIL_WEIGHT_BLOCK));
    char byte;
    assert_int_equal(mil_read_at(added_file(it), 2 * MIL_WEIGHT_BLOCK, &byte, 1), MIL_FILE_CHANGED);
    const char *fault =
        mil_extend_weights(mil_gathering_new(it->arena), it->program, it->program->blobs.items[0]);
    assert_non_null(strstr(fault, "ends before its blob at 192"));
    assert_non_null(mil_gather_weights(mil_gathering_new(it->arena), it->program));
    finish(it);
}

static void files_are_listed_unless_they_are_in_memory(void **state) {
    fixture *it = start(*state, MIL_FP16);
    it->program->weight_store = NULL;
    char *path = mil_program_weight_file(it->program, 0);
    assert_string_equal(path, it->file);
    mil_string_free(path);
    assert_null(mil_program_weight_file(it->program, 1));
    size_t size;
    assert_null(mil_program_weights(it->program, OWN_PATH, &size));
    assert_true(mil_program_set_weights(it->program, "w.bin", "bytes", 5));
    assert_null(mil_program_weight_file(it->program, 0));
    assert_string_equal(mil_program_weights(it->program, OWN_PATH, &size), "bytes");
    assert_int_equal(size, 5);
    finish(it);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(every_slice_has_the_right_elements),
        ARENA_TEST(the_same_weight_gets_the_same_place),
        ARENA_TEST(scaling_rounds_and_never_overflows),
        ARENA_TEST(any_part_of_the_file_reads_as_the_whole_does),
        ARENA_TEST(a_new_file_has_only_what_is_used),
        ARENA_TEST(an_extended_file_keeps_its_records),
        ARENA_TEST(stages_keep_their_additions_apart),
        ARENA_TEST(a_file_that_is_cut_short_is_noticed),
        ARENA_TEST(files_are_listed_unless_they_are_in_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
