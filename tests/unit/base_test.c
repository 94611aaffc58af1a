#include "support/support.h"

#include "base/json.h"
#include "base/nearest.h"

static void ask_for_too_much(void *arena) {
    mil_arena_alloc(mil_arena_child(arena), SIZE_MAX / 2, 4);
    fail_msg("the allocation returned");
}

static void a_failed_allocation_unwinds_to_the_run(void **state) {
    assert_false(mil_arena_run(*state, ask_for_too_much, *state));
    assert_int_equal(*MIL_NEW(*state, int, 1), 0);
}

static void equal_names_share_one_symbol(void **state) {
    mil_symbols symbols = {.arena = *state};
    mil_symbol *first = mil_intern(&symbols, mil_text_of("name_0"));
    for (int i = 0; i < 10000; i++)
        mil_intern(&symbols, mil_text_of(mil_arena_printf(*state, "name_%d", i)));
    assert_int_equal(symbols.table.count, 10000);
    assert_ptr_equal(mil_symbol_find(&symbols, mil_text_of("name_0")), first);
    assert_null(mil_symbol_find(&symbols, mil_text_of("name_")));
}

static void positions_count_characters_and_every_line_ending(void **state) {
    static const char *const pieces[] = {"a", "é", "\n", "\r\n", "\rb", "😀", "tensor"};
    static const uint32_t columns[] = {1, 1, 0, 0, 1, 1, 6};
    mil_buffer text = {.arena = *state};
    MIL_VECTOR(mil_position) expected = {0};
    MIL_VECTOR(uint32_t) offsets = {0};
    mil_position position = {1, 1};
    for (uint64_t seed = 1; text.length < 20000;) {
        size_t piece = random_below(&seed, MIL_COUNT(pieces));
        mil_put(&text, pieces[piece]);
        if (strpbrk(pieces[piece], "\r\n"))
            position = (mil_position){position.line + 1, 1};
        position.column += columns[piece];
        MIL_PUSH(*state, expected, position);
        MIL_PUSH(*state, offsets, (uint32_t)text.length);
    }
    mil_source source = {.text = mil_buffer_string(&text), .length = (uint32_t)text.length};
    mil_locator locator = {.arena = *state, .source = &source};
    for (size_t i = expected.count; i--;) {
        mil_position found = mil_locate(&locator, offsets.items[i]);
        assert_memory_equal(&found, &expected.items[i], sizeof found);
    }
}

static const char *nearest_to(const char *wanted) {
    static const char *const candidates[] = {"relu", "sigmoid_hard", "sigmoid", "reshape", "y"};
    mil_nearest nearest = mil_nearest_to(mil_text_of(wanted));
    for (size_t i = 0; i < MIL_COUNT(candidates); i++)
        mil_nearest_offer(&nearest, candidates[i]);
    return nearest.best;
}

static void suggestions_are_close_or_absent(void **state) {
    (void)state;
    assert_string_equal(nearest_to("rehsape"), "reshape");
    assert_string_equal(nearest_to("ReLU"), "relu");
    assert_string_equal(nearest_to("hard_sigmoid"), "sigmoid_hard");
    assert_string_equal(nearest_to("y_out"), "y");
    assert_null(nearest_to("x"));
    assert_null(nearest_to("convolution"));
}

static void users_text_stays_text(void **state) {
    const char *hostile = "\"\\\033[2J\xFF\xC2\x9B é";
    mil_buffer out = {.arena = *state};
    mil_put_printable(&out, mil_text_of(hostile));
    assert_string_equal(mil_buffer_string(&out), "\"\\\\x1b[2J\\xff\\u009b é");
    out.length = 0;
    mil_json_string(&(mil_json){.out = &out}, NULL, hostile);
    assert_string_equal(mil_buffer_string(&out), "\"\\\"\\\\\\u001b[2J\\ufffd\\u009b é\"");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_failed_allocation_unwinds_to_the_run),
        ARENA_TEST(equal_names_share_one_symbol),
        ARENA_TEST(positions_count_characters_and_every_line_ending),
        cmocka_unit_test(suggestions_are_close_or_absent),
        ARENA_TEST(users_text_stays_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
