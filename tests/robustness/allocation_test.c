// Fails each allocation in turn. The library must give NULL or the right answer; the sanitizers
// see to crashes and leaks.
#include "support/failing/memory.h"
#include "support/support.h"

#include <fcntl.h>
#include <milgate/plan.h>
#include <unistd.h>

#include "mend/rounds.h"

enum { TEXTS = 6 };

static void work(const char *path, const char *route, const char *evidence, char *texts[TEXTS]) {
    mil_options *options = mil_options_new();
    mil_program *program = mil_program_load(path);
    mil_result *result = NULL;
    if (options && mil_options_set(options, "route", route) &&
        (!evidence || mil_options_set(options, "evidence", evidence)))
        result = mil_check(program, options);
    mil_options_free(options); // the result does not need them
    texts[0] = mil_result_render(result, "full");
    texts[1] = mil_result_render(result, "json");
    texts[2] = mil_program_print(program, MIL_PRINT_CANONICAL);
    texts[3] = mil_program_print(program, MIL_PRINT_FORMATTED);
    texts[4] = mil_program_print(program, MIL_PRINT_JSON);
    texts[5] = mil_result_render_plan(result, "html");
    mil_result_free(result);
    mil_program_free(program);
}

static int lowest_free_descriptor(void) {
    int descriptor = open(".", O_RDONLY);
    close(descriptor);
    return descriptor;
}

static void survives_with(const char *path, const char *route, const char *evidence) {
    char *right[TEXTS], *texts[TEXTS];
    work(path, route, evidence, right);
    int descriptor = lowest_free_descriptor();
    long failures = 0;
    for (bool has_failed = true; has_failed; failures += has_failed) {
        allocations_until_failure = failures;
        work(path, route, evidence, texts);
        has_failed = allocations_until_failure < 0;
        allocations_until_failure = -1;
        for (size_t i = 0; i < TEXTS; i++) {
            if (texts[i])
                assert_string_equal(texts[i], right[i]);
            mil_string_free(texts[i]);
        }
    }
    assert_true(failures > 10);
    assert_int_equal(lowest_free_descriptor(), descriptor);
    for (size_t i = 0; i < TEXTS; i++)
        mil_string_free(right[i]);
}

static void survives(const char *path, const char *route) {
    survives_with(path, route, NULL);
}

static void own_evidence(void **state) {
    (void)state;
    survives_with("corpus/ane/ops.mil", "direct", "tests/fuzz/cases/evidence/sound.tsv");
}

static void valid_programs(void **state) {
    (void)state;
    survives("corpus/language/blocks.mil", "coreml");
    survives("corpus/language/values.mil", "direct");
    survives("corpus/language/flexible-shapes.mil", "direct");
}

static void faulty_programs(void **state) {
    (void)state;
    survives("corpus/syntax/arguments.mil", "direct");
    survives("corpus/names/undefined.mil", "coreml");
}

static void unreadable_input(void **state) {
    (void)state;
    survives("grammar", "direct");
}

static void other_kinds_of_file(void **state) {
    (void)state;
    survives("tests/robustness/samples/relu.mlpackage", "coreml");
    survives("tests/robustness/samples/fixable.mil", "direct"); // UTF-16, with a weight file
    survives("tests/robustness/samples/fenced.md", "direct");
}

typedef struct {
    mil_arena *arena;
    const mil_program *program;
    mil_text text;
} mending;

static void mend(void *context) {
    mending *job = context;
    mil_options options = {.no_weights = true};
    job->text =
        mil_apply_fixes(job->arena, job->program, &(mil_fix_policy){&options, MIL_FIX_UNSAFE}).text;
}

static void fixing(void **state) {
    mil_program *program = mil_program_load("tests/robustness/samples/fixable.mil");
    mending right = {*state, program};
    assert_true(mil_arena_run(right.arena, mend, &right));
    assert_non_null(strstr(right.text.data, "int32(-1)"));
    long failures = 0;
    for (bool has_failed = true; has_failed; failures += has_failed) {
        mending job = {mil_arena_new(), program};
        allocations_until_failure = failures;
        bool has_finished = mil_arena_run(job.arena, mend, &job);
        has_failed = allocations_until_failure < 0;
        allocations_until_failure = -1;
        assert_true(has_finished ? mil_text_equal(job.text, right.text) : has_failed);
        mil_arena_free(job.arena);
    }
    assert_true(failures > 10);
    mil_program_free(program);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(valid_programs),      cmocka_unit_test(faulty_programs),
        cmocka_unit_test(own_evidence),        cmocka_unit_test(unreadable_input),
        cmocka_unit_test(other_kinds_of_file), ARENA_TEST(fixing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
