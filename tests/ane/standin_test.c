// What only the stand-in can show: its counts, its ceiling, and Apple's real attributes.
#include <milgate/builder.h>

#include "ane/attributes.h"
#include "ane/folder.h"
#include "ane/foundation.h"
#include "ane/library.h"
#include "file/creation.h"
#include "file/path.h"
#include "model/weight_writer.h"
#include "models.h"
#include "support/failing/memory.h"

enum { CEILING = 127 };

static void import(mil_arena *arena, const char *name, void *pointer) {
    assert_true(mil_import_from(MIL_LIBRARY_NEURAL_ENGINE, &(mil_import){name, pointer}, 1,
                                &(mil_outcome){.arena = arena}));
}

static long live_things(mil_arena *arena) {
    mil_objc objc;
    long (*count)(void);
    import(arena, "standin_live_things", &count);
    assert_true(mil_objc_open(&objc, &(mil_outcome){.arena = arena}));
    mil_id pool = mil_ns_pool(&objc);
    long things = count();
    mil_tell(&objc, pool, "drain");
    return things;
}

// Foundation makes some lasting objects on first use.
static long settled_count(mil_arena *arena, void (*work)(int times)) {
    live_things(arena);
    work(2);
    return live_things(arena);
}

static void a_thousand_cycles_leave_no_object(void **state) {
    long before = settled_count(*state, cycle);
    subject kept = checked(2, "y");
    assert_int_equal(go_through(&kept, 2), MIL_ANE_OK);
    assert_true(live_things(*state) > before);
    release(&kept);
    cycle(1000);
    assert_int_equal(live_things(*state), before);
}

static void fail_at_each_step(int times) {
    static const char *const faults[] = {"standin:compile:refuse", "standin:compile:nil",
                                         "standin:load:refuse",    "standin:load:nil",
                                         "standin:attributes:nil", "standin:port:image",
                                         "standin:run:inference",  "standin:run:nil"};
    for (size_t i = 0; i < (size_t)times * MIL_COUNT(faults); i++) {
        subject made = checked(2, faults[i % MIL_COUNT(faults)]);
        mil_ane_status status = go_through(&made, 2);
        assert_true(status == MIL_ANE_REFUSED || status == MIL_ANE_NO_VERDICT);
        release(&made);
    }
}

static void failures_leave_nothing(void **state) {
    long before = settled_count(*state, fail_at_each_step);
    fail_at_each_step(3);
    assert_int_equal(live_things(*state), before);
    assert_int_equal(temporary_folders(*state), 0);
}

static void failed_allocations_leave_nothing(void **state) {
    long before = settled_count(*state, cycle), limit = 0;
    int descriptors = open_descriptors();
    for (mil_ane_status status = MIL_ANE_NO_RESOURCE; status; limit++) {
        subject made = checked(2, "y");
        failure_lasts = true;
        allocations_until_failure = limit;
        status = go_through(&made, 2);
        assert_string_equal(mil_ane_error(made.model), status ? "out of memory" : "");
        release(&made);
        allocations_until_failure = -1;
    }
    assert_true(limit > 10);
    assert_int_equal(live_things(*state), before);
    assert_int_equal(open_descriptors(), descriptors);
    assert_int_equal(temporary_folders(*state), 0);
}

static void weights_in_memory_reach_the_compiler(void **state) {
    (void)state;
    mil_builder *b = mil_builder_new(NULL);
    mil_dims dims = MIL_DIMS(1, 2, 1, 3);
    mil_var *x = mil_build_input(b, "x", "fp16", dims);
    mil_var *bias = mil_build_input(b, "bias", "fp16", dims);
    mil_var *w = mil_build_weight(b, "w", "fp16", dims, "fp32", (float[]){5, 5, 5, 5, 5, 5});
    mil_var *product = MIL_BUILD(b, "mul", {"x", x}, {"y", w});
    mil_build_output(b, "y", MIL_BUILD(b, "sub", {"x", product}, {"y", bias}));
    subject made = {mil_builder_finish(b)};
    mil_builder_free(b);
    made.result = mil_check(made.program, NULL);
    if (go_through(&made, 5))
        fail_msg("%s", mil_ane_error(made.model));
    release(&made);
}

static void weights_that_changed_since_the_check_are_not_sent(void **state) {
    const char *folder;
    assert_true(mil_make_temporary_folder(*state, &folder, &(mil_outcome){*state}));
    const char *file = mil_path_join(*state, folder, "w.bin");
    mil_weight_writer writer;
    uint64_t offset;
    assert_int_equal(mil_weight_writer_open(&writer, file), 0);
    assert_int_equal(mil_weight_writer_add(&writer, MIL_FP16, 2, "abcd", &offset), 0);
    assert_int_equal(mil_weight_writer_commit(&writer), 0);
    mil_program *program =
        parse_text(mil_arena_printf(*state,
                                    "program(1.3) { func main<ios18>(tensor<fp16, [2]> x) {"
                                    "  tensor<fp16, [2]> w = const()[val = tensor<fp16, [2]>("
                                    "      BLOBFILE(path = string(\"%s\"), offset = uint64(64)))];"
                                    "  tensor<fp16, [2]> y = add(x = x, y = w); } -> (y); }",
                                    file));
    mil_result *result = mil_check(program, NULL);
    const struct {
        off_t length;
        const char *words;
    } cuts[] = {{130, "not those that were checked"}, {8, "no weight file is there"}};
    for (size_t i = 0; i < MIL_COUNT(cuts); i++) {
        mil_ane_model *model;
        assert_int_equal(truncate(file, cuts[i].length), 0);
        assert_int_equal(mil_ane_compile(mil_result_pass(result), &model), MIL_ANE_NO_RESOURCE);
        assert_non_null(strstr(mil_ane_error(model), cuts[i].words));
        mil_ane_free(model);
    }
    mil_result_free(result);
    mil_program_free(program);
    mil_remove_tree(folder);
}

static void the_ceiling_is_no_verdict_and_lifts(void **state) {
    (void)state;
    subject all[CEILING + 1];
    for (int i = 0; i <= CEILING; i++) {
        all[i] = checked(2, "y");
        assert_int_equal(go_through(&all[i], 2), i < CEILING ? MIL_ANE_OK : MIL_ANE_NO_VERDICT);
    }
    assert_string_equal(mil_ane_error(all[CEILING].model),
                        "Apple failed to load the program: too many programs, or too large ones, "
                        "are loaded on this Mac\n"
                        "com.apple.appleneuralengine 6: Program load failure (0x50004)");
    release(&all[0]);
    assert_int_equal(mil_ane_load(all[CEILING].model), MIL_ANE_OK);
    for (int i = 1; i <= CEILING; i++)
        release(&all[i]);
}

static void reads_the_attributes_of_a_real_model(void **state) {
    const char *data = getenv("MILGATE_DATA") ? getenv("MILGATE_DATA") : "../shared/data";
    const char *file =
        mil_path_join(*state, data, "model-attributes/two_procedures_image.attrs.txt");
    if (!mil_is_file(file))
        skip();
    mil_id (*read_dump)(const char *file);
    import(*state, "standin_read_attributes", &read_dump);
    mil_objc objc;
    mil_outcome outcome = {.arena = *state};
    mil_procedures procedures = {0};
    assert_true(mil_objc_open(&objc, &outcome));
    mil_id pool = mil_ns_pool(&objc);
    assert_true(mil_read_attributes(&objc, read_dump(file), *state, &procedures, &outcome));
    mil_tell(&objc, pool, "drain");

    assert_int_equal(procedures.count, 2);
    for (size_t i = 0; i < procedures.count; i++) {
        const mil_procedure *procedure = &procedures.items[i];
        assert_string_equal(procedure->name, procedure->id == 1 ? "0@default" : "0@res_320x320");
        assert_true(procedure->inputs.count == 1 && procedure->outputs.count == 1);
        assert_string_equal(procedure->inputs.items->symbol, "input_tensor");
        assert_string_equal(procedure->outputs.items->symbol, "output_tensor@output");
        assert_int_equal(procedure->inputs.items->index, procedure->id);
        assert_int_equal(procedure->outputs.items->index, procedure->id);
        assert_string_equal(procedure->inputs.items->unsupported, "is an image");
    }
}

// The strides recorded for an fp16 [1, 4, 1, 4] on real hardware.
static void copies_through_padded_rows(void **state) {
    (void)state;
    const mil_layout layout = {{1, 1, 4, 1, 4}, {256, 256, 64, 64, 2}};
    const char dense[] = "aaaaaaaabbbbbbbbccccccccdddddddd";
    char surface[256] = {0}, back[sizeof dense] = {0};
    assert_int_equal(mil_layout_surface_size(&layout), 16384);
    mil_layout_write(&layout, surface, dense);
    assert_string_equal(surface + 64, "bbbbbbbb");
    assert_string_equal(surface + 192, "dddddddd");
    mil_layout_read(&layout, surface, back);
    assert_string_equal(back, dense);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_thousand_cycles_leave_no_object),
        ARENA_TEST(failures_leave_nothing),
        ARENA_TEST(failed_allocations_leave_nothing),
        ARENA_TEST(weights_in_memory_reach_the_compiler),
        ARENA_TEST(weights_that_changed_since_the_check_are_not_sent),
        ARENA_TEST(the_ceiling_is_no_verdict_and_lifts),
        ARENA_TEST(reads_the_attributes_of_a_real_model),
        ARENA_TEST(copies_through_padded_rows),
    };
    return cmocka_run_group_tests(tests, enter_own_tmpdir, leave_own_tmpdir);
}
