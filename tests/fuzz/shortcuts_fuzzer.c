// The parser's shortcuts change nothing: a parse with them equals a parse token by token.
// seeds: *.mil
#include "fuzzer.h"
#include "parser/parser.h"
#include "support/parse_record.h"

typedef struct {
    mil_arena *arena;
    mil_text text;
} comparison;

static void compare(void *context) {
    const comparison *c = context;
    REQUIRE(strcmp(parse_record(c->arena, c->text, mil_parse),
                   parse_record(c->arena, c->text, mil_parse_token_by_token)) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    comparison c = {mil_arena_new(), {(const char *)data, size}};
    REQUIRE(c.arena && mil_arena_run(c.arena, compare, &c));
    mil_arena_free(c.arena);
    return 0;
}
