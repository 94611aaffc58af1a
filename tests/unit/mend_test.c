// Mending takes as many checks for many findings as for few, whatever their kind.
#include "mend/rounds.h"

#include "base/limits.h"
#include "support/support.h"

#define ROW "tensor<fp16, [1, 32]>"
#define WIDE "tensor<fp16, [1, 64]>"
#define PAIR "tensor<fp16, [1, 2]>"

enum { FEW = 20, MANY = 2 * MIL_MAX_FINDINGS_PER_RULE + 500, MOST_CHECKS = 10 };

typedef enum { ON_LINES, ON_ONE_LINE, IN_FUNCTIONS } layout;

// In the text, `#` stands for the number of the repeat, and `@` for that of the one before.
typedef struct {
    const char *name;
    const char *statements; // from v@ to v#
    size_t fixed, rejected; // in each repeat
    mil_fix_safety allowed;
} fault;

static const fault faults[] = {
    {"bare literal", ROW " v# = softmax(axis = 1, x = v@);", 1},
    {"two bare literals", ROW " v# = clip(alpha = 0, beta = 6, x = v@);", 2},
    {"missing argument", ROW " v# = softmax(x = v@);", 1, 0, MIL_FIX_UNSAFE},
    {"missing `;`", ROW " v# = relu(x = v@) " ROW " w# = relu(x = v#);", 1},
    {"missing `>`", "tensor<fp16, [1, 32] v# = relu(x = v@);", 1},
    {"prefix", ROW " v# = mb.relu(x = v@);", 1},
    {"flat list", PAIR " c# = const()[val = " PAIR "([1, 2])]; " ROW " v# = relu(x = v@);", 1},
    {"rewrite", ROW " v# = softplus(x = v@);", 1, 0, MIL_FIX_UNSAFE},
    {"repair, then rewrite", ROW " v# = mb.softplus(x = v@);", 2, 0, MIL_FIX_UNSAFE},
    {"misspelt name", ROW " value_# = abs(x = v@); " ROW " v# = relu(x = vlaue_#);", 1, 0,
     MIL_FIX_UNSAFE},
    {"unknown op", ROW " v# = rleu(x = v@);", 1, 0, MIL_FIX_UNSAFE},
    {"result type",
     WIDE " a# = relu(x = v@); " WIDE " b# = relu(x = a#); " ROW " v# = abs(x = v@);", 1, 0,
     MIL_FIX_UNSAFE},
    {"follow-up", WIDE " a# = rleu(x = v@); " ROW " v# = abs(x = v@);", 2, 0, MIL_FIX_UNSAFE},
    {"rejected", WIDE " a# = softmax(axis = 1, x = v@); " ROW " v# = relu(x = v@);", 0, 1},
    {"rejected beside kept",
     ROW " v# = softmax(axis = 1, x = v@); " WIDE " a# = softmax(axis = 1, x = v#);", 1, 1},
    // The corrected type of a# does not fit b#, which the misspelt neighbour does not explain.
    {"rejected for its user",
     WIDE " a# = relu(x = v@); " ROW " v# = rleu(x = v@); " WIDE
          " b# = reshape(shape = tensor<int32, [2]>([1, 64]), x = a#);",
     1, 1, MIL_FIX_UNSAFE},
    {"rejected for a user that has a fix",
     WIDE " a# = relu(x = v@); " ROW " v# = rleu(x = v@); tensor<fp16, [1, 64]> c# = "
          "tile(reps = tensor<int32, [2]>([1, 2]), x = v#); " WIDE " b# = addd(x = a#, y = c#);",
     2, 1, MIL_FIX_UNSAFE},
};

static void put_numbered(mil_buffer *out, const char *text, size_t number) {
    for (; *text; text++) {
        if (*text == '#' || *text == '@')
            mil_putf(out, "%zu", number - (*text == '@'));
        else
            mil_put_char(out, *text);
    }
}

static const char *repeated(mil_arena *arena, const char *statements, size_t count, layout form) {
    mil_buffer out = {.arena = arena};
    mil_put(&out, "program(1.3) {");
    for (size_t i = 1; i <= count; i++) {
        if (i == 1 || form == IN_FUNCTIONS)
            put_numbered(&out, "func f#<ios18>(" ROW " v@) {", i);
        put_numbered(&out, statements, i);
        mil_put(&out, form == ON_ONE_LINE ? "" : "\n");
        if (i == count || form == IN_FUNCTIONS)
            put_numbered(&out, "} -> (v#);", i);
    }
    mil_put(&out, "}");
    return mil_buffer_string(&out);
}

static mil_fixed_text mend_text(mil_arena *arena, const char *text, mil_fix_safety allowed) {
    mil_program *program = parse_text(text);
    mil_fixed_text fixed = mil_apply_fixes(
        arena, program, &(mil_fix_policy){&(mil_options){.no_weights = true}, allowed});
    fixed.text.data = mil_arena_string(arena, fixed.text.data, fixed.text.length);
    mil_program_free(program);
    return fixed;
}

static size_t checks_to_mend(mil_arena *parent, const fault *f, size_t count, layout form) {
    mil_arena *arena = mil_arena_child(parent);
    mil_fixed_text once = mend_text(arena, repeated(arena, f->statements, count, form), f->allowed);
    if (once.applied.count != count * f->fixed ||
        mil_count_unfixed(&once, MIL_FIX_FAILED) != count * f->rejected)
        fail_msg("%s, %zu times in layout %d: %zu fixed, %zu rejected", f->name, count, form,
                 once.applied.count, mil_count_unfixed(&once, MIL_FIX_FAILED));
    assert_int_equal(mend_text(arena, once.text.data, f->allowed).changes.count, 0);
    mil_arena_free(arena);
    return once.checks;
}

static void expect_fixed_checks(mil_arena *arena, const fault *f, layout form) {
    size_t few = checks_to_mend(arena, f, FEW, form), many = checks_to_mend(arena, f, MANY, form);
    if (many != few || many > MOST_CHECKS)
        fail_msg("%s in layout %d: %zu checks for few, %zu for many", f->name, form, few, many);
}

static void checks_do_not_grow_with_the_findings(void **state) {
    for (size_t i = 0; i < MIL_COUNT(faults); i++)
        for (layout form = ON_LINES; form <= IN_FUNCTIONS; form++)
            expect_fixed_checks(*state, &faults[i], form);
}

static void a_reserved_name_is_fixed_in_every_function_at_once(void **state) {
    const fault f = {"reserved name", ROW " list = abs(x = v@); " ROW " v# = relu(x = list);", 1};
    expect_fixed_checks(*state, &f, IN_FUNCTIONS);
}

static void a_chain_of_wrong_types_is_fixed_at_once(void **state) {
    const char *right =
        ROW " a# = abs(x = v@); " ROW " b# = abs(x = a#); " ROW " v# = abs(x = b#);";
    const char *wrong[] = {
        WIDE " a# = abs(x = v@); " WIDE " b# = abs(x = a#); " WIDE " v# = abs(x = b#);",
        WIDE " a# = abs(x = v@); " WIDE " b# = abs(x = a#); " ROW " v# = abs(x = b#);",
        WIDE " a# = abs(x = v@); " PAIR " b# = abs(x = a#); fp32 v# = abs(x = b#);",
    };
    for (size_t i = 0; i < MIL_COUNT(wrong); i++) {
        mil_fixed_text fixed =
            mend_text(*state, repeated(*state, wrong[i], MANY, ON_LINES), MIL_FIX_UNSAFE);
        assert_true(strcmp(fixed.text.data, repeated(*state, right, MANY, ON_LINES)) == 0);
        assert_int_equal(fixed.checks, 2);
    }
}

static void a_misspelt_name_is_fixed_at_every_use_at_once(void **state) {
    const char *texts[2];
    for (size_t i = 0; i < MIL_COUNT(texts); i++) {
        mil_buffer text = {.arena = *state};
        mil_put(&text, "program(1.3) { func f<ios18>(fp16 input) {");
        for (size_t use = 0; use < MANY; use++)
            mil_putf(&text, "fp16 y%zu = relu(x = %s);", use, i ? "input" : "inptu");
        mil_put(&text, "} -> (y0); }");
        texts[i] = mil_buffer_string(&text);
    }
    mil_fixed_text fixed = mend_text(*state, texts[0], MIL_FIX_UNSAFE);
    assert_true(strcmp(fixed.text.data, texts[1]) == 0);
    assert_int_equal(fixed.checks, 2);
}

// Only the last fix of the statement shows that its type is wrong, so no one of them is to blame.
static void suspects_that_cannot_be_told_apart_are_halved(void **state) {
    mil_buffer text = {.arena = *state};
    mil_put(&text, "program(1.3) { func f<ios18>(fp16 x) { " ROW
                   " y = stack(axis = int32(0), values = (x");
    for (size_t i = 0; i < MANY; i++)
        mil_put(&text, ", 1");
    mil_put(&text, ")); } -> (y); }");
    mil_fixed_text fixed = mend_text(*state, mil_buffer_string(&text), MIL_FIX_SAFE);
    assert_int_equal(fixed.applied.count, MANY - 1);
    assert_int_equal(mil_count_unfixed(&fixed, MIL_FIX_FAILED), 1);
    assert_in_range(fixed.checks, 1, 4 * MOST_CHECKS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(checks_do_not_grow_with_the_findings),
        ARENA_TEST(a_reserved_name_is_fixed_in_every_function_at_once),
        ARENA_TEST(a_chain_of_wrong_types_is_fixed_at_once),
        ARENA_TEST(a_misspelt_name_is_fixed_at_every_use_at_once),
        ARENA_TEST(suspects_that_cannot_be_told_apart_are_halved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
