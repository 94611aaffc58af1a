// Fails the allocations of a mending in turn; the sanitizers see to crashes and leaks.
#include "support/failing/memory.h"
#include "support/support.h"

#include <milgate/mend.h>

enum { STRIDE = 7 }; // a mending is some thirty checks and runs, whose allocations repeat

// The state becomes ports. The product's rewrite underflows on the input, and is left out.
static const char text[] =
    "program(1.3) { func main<ios18>(state<tensor<fp16, [4]>> s, tensor<fp16, [4]> x) {"
    "  tensor<fp16, [4]> old = read_state(input = s);"
    "  write_state(input = s, data = x);"
    "  tensor<fp16, [1]> y = reduce_prod(x = x, axes = tensor<int32, [1]>([0]), keep_dims = true);"
    "} -> (y, old); }";

static void check_outcome(mil_mending *mending) {
    assert_false(mil_mending_ok(mending));
    assert_string_equal(mil_mending_fixed(mending, 0)->rule, "syntax/bare-literal");
    assert_string_equal(mil_mending_fixed(mending, 1)->rule, "ane/state");
    assert_null(mil_mending_fixed(mending, 2));
    assert_string_equal(mil_mending_left(mending, 0)->rule, "ane/op");
    assert_non_null(strstr(mil_mending_interface_change(mending, 0), "`s_out`"));
    assert_true(mil_mending_after(mending)->error == 0);
    assert_true(mil_mending_before(mending)->crossings < 0);
    mil_mended_text mended;
    if (mil_mending_text(mending, &mended))
        assert_non_null(strstr(mended.text, "bool(true)"));
    mil_string_free(mil_mending_render(mending, "text"));
}

static void every_failure_is_survived(void **state) {
    (void)state;
    mil_program *program = parse_text(text);
    mil_array x = {"x", "fp32", (const int64_t[]){4}, 1,
                   (const float[]){0x1p-13F, 128, 0x1p-13F, 128}};
    mil_mend_request request = {.unsafe_fixes = true, .inputs = &x, .input_count = 1, .threads = 1};
    long allowed = 0;
    do {
        allocations_until_failure = allowed;
        allowed += STRIDE;
        mil_mending *mending;
        if (mil_mend(program, &request, &mending))
            assert_string_equal(mil_mending_error(mending), "out of memory");
        else
            check_outcome(mending);
        mil_mending_free(mending);
    } while (allocations_until_failure < 0);
    allocations_until_failure = -1;
    assert_true(allowed > 100);
    mil_program_free(program);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_failure_is_survived)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
