#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "model/npy.h"

static int make_arena(void **state) {
    *state = mil_arena_new();
    return *state == NULL;
}

static int free_arena(void **state) {
    mil_arena_free(*state);
    return 0;
}

static mil_text file_of(mil_arena *arena, const char *header, const void *data, size_t size) {
    mil_buffer out = {.arena = arena};
    mil_put_text(&out, (mil_text){"\x93NUMPY\2\0", 8});
    uint32_t length = (uint32_t)strlen(header);
    mil_put_text(&out, (mil_text){(const char *)&length, sizeof length});
    mil_put(&out, header);
    mil_put_text(&out, (mil_text){data, size});
    return mil_buffer_text(&out);
}

static void prints_what_numpy_saves(void **state) {
    int16_t numbers[] = {1, 2, 3};
    mil_buffer out = {.arena = *state};
    mil_npy_print(&out, &(mil_host_tensor){MIL_INT16, 1, (int64_t[]){3}, numbers, sizeof numbers});
    const char start[] =
        "\x93NUMPY\1\0v\0{'descr': '<i2', 'fortran_order': False, 'shape': (3,), }";
    assert_int_equal(out.length, 128 + sizeof numbers);
    assert_memory_equal(out.data, start, sizeof start - 1);
    assert_memory_equal(out.data + 126, " \n\1\0\2\0\3\0", 8);

    mil_host_tensor read;
    assert_null(mil_npy_parse(*state, mil_buffer_text(&out), &read));
    assert_int_equal(read.dtype, MIL_INT16);
    assert_memory_equal(read.data, numbers, sizeof numbers);
    for (size_t length = 0; length < out.length; length++) {
        mil_text cut = {mil_arena_string(*state, out.data, length), length};
        assert_non_null(mil_npy_parse(*state, cut, &read));
    }
}

static void converts_order_of_axes_and_bytes(void **state) {
    const char *header = "{\"shape\":(2,3),'fortran_order':True,'descr':'>u2'}";
    mil_host_tensor read;
    mil_text file = file_of(*state, header, "\0\1\0\4\0\2\0\5\0\3\1\6", 12);
    assert_null(mil_npy_parse(*state, file, &read));
    assert_memory_equal(read.dims, ((int64_t[]){2, 3}), 2 * sizeof(int64_t));
    assert_memory_equal(read.data, ((uint16_t[]){1, 2, 3, 4, 5, 262}), 12);
}

static void names_each_fault(void **state) {
    static const char *const cases[][3] = {
        {"'<f2'", "(2,)", "its shape needs 4 bytes of data, but it has 2"},
        {"'<f2'", "(0, 7)", "its shape needs 0 bytes of data, but it has 2"},
        {"'<c8'", "()", "its elements have the type `<c8`, which MIL lacks"},
        {"'|O'", "()", "its elements have the type `|O`, which MIL lacks"},
        {"[('a', '<f2')]", "()", "it holds records, not plain numbers"},
        {"'<f2'", "(-1,)", "its header is malformed"},
        {"'<f2'", "(99999999999999999999,)", "its header is malformed"},
        {"'<f2'", "(4294967296, 4294967296)", "its shape is too large for any file"},
    };
    for (size_t at = 0; at < MIL_COUNT(cases); at++) {
        const char *header =
            mil_arena_printf(*state, "{'descr': %s, 'fortran_order': False, 'shape': %s, }\n",
                             cases[at][0], cases[at][1]);
        mil_host_tensor read;
        assert_string_equal(mil_npy_parse(*state, file_of(*state, header, "ab", 2), &read),
                            cases[at][2]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(prints_what_numpy_saves),
        cmocka_unit_test(converts_order_of_axes_and_bytes),
        cmocka_unit_test(names_each_fault),
    };
    return cmocka_run_group_tests(tests, make_arena, free_arena);
}
