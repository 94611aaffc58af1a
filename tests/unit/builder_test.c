// What only C can do to a builder. tests/builder has the rest.
#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <milgate/builder.h>

#include "ops/signature.h"

static void assert_finishes_valid(mil_builder *b) {
    mil_program *program = mil_builder_finish(b);
    if (!program)
        fail_msg("%s", mil_builder_error(b));
    mil_result *result = mil_check(program, NULL);
    if (mil_result_verdict(result) > MIL_BLOCKED)
        fail_msg("%s", mil_result_render(result, "full"));
    mil_result_free(result);
    mil_program_free(program);
    mil_builder_free(b);
}

static void the_first_mistake_stays(void **state) {
    (void)state;
    mil_builder *b = mil_builder_new(NULL);
    mil_var *x = mil_build_input(b, "x", "fp16", MIL_DIMS(1, 4, 1, 8));
    mil_var *y = MIL_BUILD(b, "rleu", {"x", x});
    y = mil_build_swiglu(b, mil_build_rms_norm(b, y, NULL, 1, 1e-6), y, y, y);
    assert_false(mil_build_output(b, "y", y));
    assert_null(mil_build_int(b, 1));
    assert_null(mil_builder_finish(b));
    assert_non_null(strstr(mil_builder_error(b), "there is no op `rleu`"));

    mil_builder_clear_error(b);
    assert_true(mil_build_output(b, "y", MIL_BUILD(b, "relu", {NULL, x})));
    assert_finishes_valid(b);
}

static void expect_mistake(mil_builder *b, bool succeeded, const char *words) {
    assert_false(succeeded);
    assert_non_null(strstr(mil_builder_error(b), words));
    mil_builder_clear_error(b);
}

static void nulls_are_mistakes(void **state) {
    (void)state;
    mil_builder *b = mil_builder_new(NULL);
    mil_dims one = MIL_DIMS(1);
    expect_mistake(b, mil_build_input(b, NULL, "fp16", one), "is no name");
    expect_mistake(b, mil_build_input(b, "x", NULL, one), "no element type");
    expect_mistake(b, mil_build_output(b, "y", NULL), "a value is NULL");
    expect_mistake(b, mil_build_info(b, "key", NULL), "a string is NULL");
    expect_mistake(b, mil_build_literal(b, "fp16", one, NULL), "elements are NULL");
    expect_mistake(b, mil_build_op(b, NULL, NULL, 0), "is no name");
    expect_mistake(b, mil_build_several(b, NULL, 0), "cannot have 0 operands");
    expect_mistake(b, mil_build_rotary(b, NULL, NULL, NULL), "must be a tensor");
    expect_mistake(b, mil_build_weight(b, NULL, "fp16", one, "fp16", NULL), "data is NULL");
    expect_mistake(b, mil_build_quantized(b, NULL, "int4", MIL_DIMS(1, 1), "fp16", NULL, 0),
                   "data is NULL");
    expect_mistake(b, mil_build_dequantized(b, NULL, NULL, NULL), "a value is NULL");
    expect_mistake(b, mil_build_split_heads(b, NULL, 1), "must be [N, H * D, 1, S]");
    expect_mistake(b, mil_build_merge_heads(b, NULL), "must be [N, H, D, S]");
    mil_builder_free(b);
    expect_mistake(NULL, mil_build_linear(NULL, mil_build_int(NULL, 1), NULL, NULL), "memory");
}

static void packed_weights_are_written_as_given(void **state) {
    (void)state;
    char folder[] = "/tmp/milgate-test-XXXXXX", path[64];
    assert_non_null(mkdtemp(folder));
    mil_builder *b = mil_builder_new(folder);
    mil_var *data = mil_build_weight(b, "w", "int4", MIL_DIMS(1, 3), "int4", "\x21\x03");
    mil_var *scale = mil_build_literal(b, "fp16", MIL_DIMS(1, 1), (double[]){0.5});
    mil_build_output(
        b, "y", MIL_BUILD(b, "constexpr_blockwise_shift_scale", {"data", data}, {"scale", scale}));
    assert_finishes_valid(b);
    static const char *const made[] = {"model.mil", "weights/weight.bin", "weights", ""};
    for (size_t i = 0; i < MIL_COUNT(made); i++) {
        snprintf(path, sizeof path, "%s/%s", folder, made[i]);
        assert_int_equal(remove(path), 0);
    }
}

enum { POOL = 20 };

static void fill_pool(mil_builder *b, mil_var *pool[POOL]) {
    mil_var *x = mil_build_input(b, "x", "fp16", MIL_DIMS(1, 2, 4, 4));
    mil_var *const all[POOL] = {
        x,
        x,
        x,
        mil_build_input(b, "flexible", "fp16", MIL_DIMS(1, 2, -1, -1)),
        mil_build_input(b, "matrix", "fp32", MIL_DIMS(4, 4)),
        mil_build_input(b, "indices", "int32", MIL_DIMS(4)),
        mil_build_input(b, "truth", "bool", MIL_DIMS(4)),
        mil_build_literal(b, "float", MIL_DIMS(2, 2), (double[]){1, 2, 3, 4}),
        mil_build_literal(b, "int8", MIL_DIMS(2, 1), (double[]){1, -1}),
        mil_build_ints(b, MIL_DIMS(0, 1, 3, 2)),
        mil_build_ints(b, MIL_DIMS(2, 2)),
        mil_build_ints(b, (mil_dims){0}),
        mil_build_int(b, 1),
        mil_build_int(b, 2),
        mil_build_int(b, -1),
        mil_build_float(b, 0.5),
        mil_build_bool(b, true),
        mil_build_string(b, "valid"),
        mil_build_string(b, "fp32"),
        mil_build_several(b, (mil_var *[]){x, x}, 2),
    };
    memcpy(pool, all, sizeof all);
}

static mil_var *random_call(mil_builder *b, mil_op_kind kind, mil_var *const *pool,
                            uint64_t *seed) {
    mil_arg args[5];
    for (size_t i = 0; i < MIL_COUNT(args); i++)
        args[i] = (mil_arg){NULL, pool[random_below(seed, POOL)]};
    mil_var *p = args[0].var, *q = args[1].var, *r = args[2].var;
    switch (kind ? 5 : random_below(seed, 5)) {
    case 0: return mil_build_rms_norm(b, p, q, (int)random_below(seed, 9) - 4, 1e-6);
    case 1: return mil_build_linear(b, p, q, r);
    case 2: return mil_build_rotary(b, p, q, r);
    case 3: return mil_build_attention(b, p, q, r, NULL, 0);
    case 4: return mil_build_cache_update(b, p, q, r);
    default: return mil_build_op(b, mil_op_kind_text(kind), args, 1 + random_below(seed, 5));
    }
}

// Every op, and in place of the unknown one the layers, on random arguments.
static void whatever_is_accepted_is_valid(void **state) {
    (void)state;
    uint64_t seed = 1;
    size_t kinds_built = 0;
    for (unsigned kind = 0; kind < MIL_OP_COUNT; kind++) {
        mil_builder *b = mil_builder_new(NULL);
        mil_var *pool[POOL];
        fill_pool(b, pool);
        size_t built = 0;
        for (int attempt = 0; attempt < (kind ? 500 : 5000); attempt++) {
            char name[32];
            snprintf(name, sizeof name, "y%d", attempt);
            built += mil_build_output(b, name, random_call(b, kind, pool, &seed));
            mil_builder_clear_error(b);
        }
        kinds_built += built > 0;
        mil_build_output(b, "y", pool[0]);
        assert_finishes_valid(b);
    }
    assert_true(kinds_built > MIL_OP_COUNT / 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_mistake_stays),
        cmocka_unit_test(nulls_are_mistakes),
        cmocka_unit_test(packed_weights_are_written_as_given),
        cmocka_unit_test(whatever_is_accepted_is_valid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
