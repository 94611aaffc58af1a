// Text through every fix and rewrite.
// seeds: *.mil
#include "fuzzer.h"
#include "mend/mending.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    mil_program *program = mil_program_parse("fuzz.mil", (const char *)data, size);
    mil_mend_request request = {&(mil_options){.no_weights = true}, .unsafe_fixes = true,
                                .without_running = true};
    mil_mending *once, *twice = NULL;
    if (mil_mend(program, &request, &once) == MIL_EVAL_OK) {
        mil_string_free(mil_mending_render(once, "diff"));
        mil_string_free(mil_mending_render(once, "text"));
        const mil_program *mended = mil_mending_program(once);
        REQUIRE(mil_mend(mended, &request, &twice) == MIL_EVAL_OK);
        REQUIRE(mil_mended_stage(once, 0)->gave_up || mil_mending_program(twice) == mended);
    }
    mil_mending_free(twice);
    mil_mending_free(once);
    mil_program_free(program);
    return 0;
}
