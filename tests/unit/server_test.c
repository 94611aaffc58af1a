// The language server's answers do not depend on how its input is cut.
#include "lsp/server.h"
#include "lsp/wire.h"
#include "support/support.h"

#define DOCUMENT "\"textDocument\": {\"uri\": \"file:///k.mil\""

static const char *const messages[] = {
    "{\"id\": 1, \"method\": \"initialize\"}",
    "{\"method\": \"textDocument/didOpen\", \"params\": {" DOCUMENT ", \"text\": \"program(1.3) "
    "{ func f<ios18>(fp16 x) { fp16 y = rleu(x = x); } -> (y); }\"}}}",
    "not JSON",
    "{\"id\": 2, \"method\": \"textDocument/documentSymbol\", \"params\": {" DOCUMENT "}}}",
    "{\"id\": 3, \"method\": \"shutdown\"}",
    "{\"method\": \"exit\"}",
};

// Each message is cut into pieces of `step` bytes.
static const char *converse(mil_arena *arena, size_t step) {
    mil_server *server = mil_server_new(false);
    mil_server_state state = MIL_SERVER_RUNNING;
    mil_buffer heard = {.arena = arena};
    for (size_t i = 0; i < MIL_COUNT(messages); i++) {
        mil_buffer said = {.arena = arena};
        mil_put(&said, "junk Content-Len");
        mil_put_frame(&said, mil_text_of(messages[i]));
        for (size_t at = 0; at < said.length; at += step) {
            size_t left = said.length - at;
            mil_text output;
            state = mil_server_receive(
                server, (mil_text){said.data + at, left < step ? left : step}, &output);
            mil_put_text(&heard, output);
        }
    }
    assert_int_equal(state, MIL_SERVER_FINISHED);
    mil_server_free(server);
    return mil_buffer_string(&heard);
}

static void any_cut_gives_the_same_answers(void **state) {
    const char *whole = converse(*state, 4096);
    assert_non_null(strstr(whole, "mil/unknown-op"));
    assert_non_null(strstr(whole, "-32700"));
    for (size_t step = 1; step < 64; step++)
        assert_string_equal(converse(*state, step), whole);
}

int main(void) {
    const struct CMUnitTest tests[] = {ARENA_TEST(any_cut_gives_the_same_answers)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
