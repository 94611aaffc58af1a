// Fails each of a build's allocations in turn. It must end in the right program or in "out of
// memory"; the sanitizers see to crashes and leaks.
#include "support/failing/memory.h"
#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>

#include <milgate/builder.h>

static mil_program *build(const char *folder) {
    mil_builder *b = mil_builder_new(folder);
    mil_var *x = mil_build_input(b, "x", "fp16", MIL_DIMS(1, 2, 1, -1));
    mil_build_shapes(b, &(mil_input_dims){"x", MIL_DIMS(1, 2, 1, 32)}, 1);
    mil_var *w = mil_build_weight(b, "w", "fp16", MIL_DIMS(2, 2), "fp32", (float[]){1, 2, 3, 4});
    mil_var *q =
        mil_build_quantized(b, "q", "int4", MIL_DIMS(2, 2), "fp32", (float[]){1, 2, 3, 4}, 0);
    mil_build_output(b, "y", mil_build_swiglu(b, mil_build_rms_norm(b, x, NULL, 1, 1e-6), w, q, w));
    mil_program *program = mil_builder_finish(b);
    if (!program)
        assert_string_equal(mil_builder_error(b), "out of memory");
    mil_builder_free(b);
    return program;
}

static char *text_of(mil_program *program) {
    char *text = mil_program_print(program, MIL_PRINT_CANONICAL);
    mil_program_free(program);
    return text;
}

static void fail_each_allocation(const char *folder) {
    char *right = text_of(build(folder));
    assert_non_null(right);
    long failures = 0;
    for (bool has_failed = true; has_failed; failures += has_failed) {
        allocations_until_failure = failures;
        mil_program *program = build(folder);
        has_failed = allocations_until_failure < 0;
        allocations_until_failure = -1;
        char *text = text_of(program);
        assert_true(text ? strcmp(text, right) == 0 : has_failed);
        mil_string_free(text);
    }
    mil_string_free(right);
    assert_true(failures > 10);
}

static void a_build_survives(void **state) {
    (void)state;
    fail_each_allocation(NULL);
    fail_each_allocation("built");
    // A folder with a temporary file left in it could not be removed.
    assert_false(remove("built/weights/weight.bin") || remove("built/weights") ||
                 remove("built/model.mil") || remove("built"));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_build_survives)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
