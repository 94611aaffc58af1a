// Text through every fix and rewrite.
// seeds: *.mil
#include "fuzzer.h"
#include "mend/revision.h"
#include "report/diff.h"

typedef struct {
    mil_arena *arena;
    const mil_program *program;
} trial;

static void mend_twice(void *context) {
    const trial *t = context;
    mil_options options = {.no_weights = true};
    mil_fixed_text once = mil_apply_fixes(t->arena, t->program, &options, MIL_FIX_UNSAFE);
    mil_put_diff(&(mil_buffer){.arena = t->arena}, t->program, &once, (mil_style){0});
    if (!once.changes.count || once.gave_up)
        return;
    mil_program *mended = mil_program_with_text(t->program, once.text, 0);
    REQUIRE(!mil_apply_fixes(t->arena, mended, &options, MIL_FIX_UNSAFE).changes.count);
    mil_program_free(mended);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    mil_program *program = mil_program_parse("fuzz.mil", (const char *)data, size);
    trial t = {mil_arena_new(), program};
    REQUIRE(mil_arena_run(t.arena, mend_twice, &t));
    mil_arena_free(t.arena);
    mil_program_free(program);
    return 0;
}
