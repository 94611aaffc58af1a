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
                                        "{\"textDocument\": {\"uri\": \"k\"}, %s}}",
                                        method, members)));
}

static void open_document(session *s) {
    mil_buffer body = {.arena = s->arena};
    mil_put(&body, "{\"method\": \"textDocument/didOpen\", "
                   "\"params\": {\"textDocument\": {\"uri\": \"k\", \"text\": ");
    mil_json_text(&(mil_json){.out = &body}, NULL, s->input);
    mil_put(&body, "}}}");
    say(s, mil_buffer_text(&body));
}

// The steps that change the document come last, so that a replay asks what one turn asked.
static void converse(void *context) {
    static const char *const methods[] = {
        "completion", "hover",      "signatureHelp", "definition",     "references",
        "rename",     "codeAction", "formatting",    "documentSymbol", "didChange"};
    enum { STEPS = MIL_COUNT(methods) + 1 };
    session *s = context;
    say(s, mil_text_of("{\"id\": 0, \"method\": \"initialize\"}"));
    open_document(s);
    uint64_t choice = mil_hash_text(s->input);
    for (size_t i = 0; i < MIL_COUNT(methods); i++) {
        choice = mil_hash_word(choice, i);
        if (!has_turn(s->input.length, i, STEPS))
            continue;
        const char *place = mil_arena_printf(s->arena, "{\"line\": %u, \"character\": %u}",
                                             (unsigned)(choice % 7), (unsigned)(choice >> 8) % 120);
        const char *range =
            mil_arena_printf(s->arena, "\"range\": {\"start\": %s, \"end\": %s}", place, place);
        ask(s, methods[i],
            mil_arena_printf(s->arena,
                             "\"position\": %s, %s, \"newName\": \"n\", "
                             "\"contentChanges\": [{%s, \"text\": \"(\"}]",
                             place, range, range));
    }
    if (has_turn(s->input.length, STEPS - 1, STEPS) || !mil_text_starts_with(s->input, "program")) {
        say(s, s->input);
        mil_server_receive(s->server, s->input, &(mil_text){0});
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    session s = {mil_arena_new(), {(const char *)data, size}, mil_server_new(false)};
    REQUIRE(mil_arena_run(s.arena, converse, &s));
    mil_server_free(s.server);
    mil_arena_free(s.arena);
    return 0;
}
