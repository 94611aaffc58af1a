// Fails each allocation in turn. The call that meets the failure says so, and succeeds when it is
// made again; the sanitizers see to crashes and leaks.
#include "support/failing/memory.h"
#include "support/support.h"

#include <milgate/eval.h>

// With x = [1, 2] the product is [5, 11], which the loop doubles twice.
static const char text[] =
    "program(1.3) { func main<ios18>(state<tensor<fp32, [2]>> s, tensor<fp32, [2]> x) {"
    "  tensor<fp32, [2, 2]> w = constexpr_blockwise_shift_scale("
    "    data = tensor<int8, [2, 2]>([[2, 4], [6, 8]]), scale = tensor<fp32, [1, 1]>([[0.5]]));"
    "  tensor<fp32, [2]> p = linear(x = x, weight = w);"
    "  int32 n, tensor<fp32, [2]> q = while_loop(loop_vars = (int32(0), p))"
    "    (int32 i, tensor<fp32, [2]> u) { bool go = less(x = i, y = int32(2)); } -> (go)"
    "    (int32 j, tensor<fp32, [2]> v) {"
    "      int32 k = add(x = j, y = int32(1));"
    "      tensor<fp32, [2]> d = add(x = v, y = v);"
    "    } -> (k, d);"
    "  list<tensor<fp32, [2]>, ?> none = make_list(elem_shape = int32(2));"
    "  list<tensor<fp32, [2]>, ?> one = list_write(ls = none, index = n, value = q);"
    "  tensor<fp32, [2]> r = list_read(ls = one, index = n);"
    "  tensor<fp32, [2]> old = read_state(input = s);"
    "  tensor<fp32, [2]> sum = add(x = old, y = r);"
    "  write_state(input = s, data = sum);"
    "  tensor<fp32, [1, 2]> y = expand_dims(x = sum, axes = tensor<int32, [1]>([0]));"
    "} -> (y); }";

#define PERSIST(call)                                                                              \
    do {                                                                                           \
        mil_eval_status status = (call);                                                           \
        if (status) {                                                                              \
            assert_string_equal(mil_eval_error(model), "out of memory");                           \
            assert_int_equal(status, MIL_EVAL_NO_RESOURCE);                                        \
            assert_int_equal(call, MIL_EVAL_OK);                                                   \
        }                                                                                          \
    } while (0)

static void evaluate(const mil_program *program) {
    mil_eval_model *model = NULL;
    float y[2];
    PERSIST((mil_eval_free(model), mil_eval_prepare(program, &model)));
    PERSIST(mil_eval_select(model, NULL, NULL, 0));
    PERSIST(mil_eval_set(model, "x", "fp32", (float[]){1, 2}, sizeof y));
    PERSIST(mil_eval_run(model));
    PERSIST(mil_eval_run(model));
    PERSIST(mil_eval_get(model, "y", "fp32", y, sizeof y));
    assert_true(y[0] == 40 && y[1] == 88);
    mil_eval_free(model);
}

static void every_failure_is_survived(void **state) {
    (void)state;
    mil_program *program = parse_text(text);
    long allowed = 0;
    do {
        allocations_until_failure = allowed++;
        evaluate(program);
    } while (allocations_until_failure < 0);
    allocations_until_failure = -1;
    assert_true(allowed > 100);
    mil_program_free(program);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_failure_is_survived)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
