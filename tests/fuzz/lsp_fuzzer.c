// The language server: the input as a document to ask about, as a message, and as the raw stream.
// seeds: *.mil
#include "base/hash.h"
#include "base/json.h"
#include "fuzzer.h"
#include "lsp/server.h"
#include "lsp/wire.h"

typedef struct {
    mil_arena *arena;
    mil_text input;
    mil_server *server;
} session;

static void say(session *s, mil_text body) {
    mil_buffer frame = {.arena = s->arena};
    mil_put_frame(&frame, body);
    mil_text output, answer;
    mil_server_receive(s->server, mil_buffer_text(&frame), &output);
    while (mil_take_frame(&output, &answer) == MIL_FRAME_READY) {
        json_t *parsed = json_loadb(answer.data, answer.length, JSON_ALLOW_NUL, NULL);
        REQUIRE(parsed);
        json_decref(parsed);
    }
    REQUIRE(!output.length);
}

static void ask(session *s, const char *method, const char *members) {
    say(s, mil_text_of(mil_arena_printf(s->arena,
                                        "{\"id\": 1, \"method\": \"textDocument/%s\", \"params\": "
                                        "{\"textDocument\": {\"uri\": \"k\", \"text\": \"\"}, %s}}",
                                        method, members)));
}

static void converse(void *context) {
    static const char *const methods[] = {
        "completion", "hover",      "signatureHelp", "definition",     "references",
        "rename",     "codeAction", "formatting",    "documentSymbol", "didChange"};
    session *s = context;
    mil_buffer change = {.arena = s->arena};
    mil_put(&change, "\"contentChanges\": [{\"text\": ");
    mil_json_text(&(mil_json){.out = &change}, NULL, s->input);
    mil_put(&change, "}]");
    say(s, mil_text_of("{\"id\": 0, \"method\": \"initialize\"}"));
    ask(s, "didOpen", "\"\": 0");
    ask(s, "didChange", mil_buffer_string(&change));

    uint64_t choice = mil_hash_text(s->input);
    for (size_t i = 0; i < 2 * MIL_COUNT(methods); i++) {
        choice = mil_hash_word(choice, i);
        const char *place =
            mil_arena_printf(s->arena, "{\"line\": %u, \"character\": %u}", (unsigned)(choice % 12),
                             (unsigned)(choice >> 8) % 120);
        const char *range =
            mil_arena_printf(s->arena, "\"range\": {\"start\": %s, \"end\": %s}", place, place);
        ask(s, methods[i % MIL_COUNT(methods)],
            mil_arena_printf(s->arena,
                             "\"position\": %s, %s, \"newName\": \"n\", "
                             "\"contentChanges\": [{%s, \"text\": \"(\"}]",
                             place, range, range));
    }
    say(s, s->input);
    mil_server_receive(s->server, s->input, &(mil_text){0});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    session s = {mil_arena_new(), {(const char *)data, size}, mil_server_new(false)};
    REQUIRE(mil_arena_run(s.arena, converse, &s));
    mil_server_free(s.server);
    mil_arena_free(s.arena);
    return 0;
}
