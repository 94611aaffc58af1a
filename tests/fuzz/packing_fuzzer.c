// A valid .mlmodel is encoded again from its text, and must then show the same. A valid text is
// packed, and the package is held to that too.
// seeds: *.mlmodel
#include "fuzzer.h"

#include "driver/options.h"
#include "model/packing/model.h"

typedef struct {
    const mil_program *program;
    mil_program *revised, *packed;
} trial;

static bool is_valid(const mil_program *program) {
    mil_result *result = mil_check(program, &(mil_options){MIL_ROUTE_NONE, .no_weights = true});
    bool passes = result && mil_result_verdict(result) == MIL_PASS;
    mil_result_free(result);
    return passes;
}

static mil_text text_of(const mil_program *program) {
    return (mil_text){program->source.text, program->source.length};
}

static void pack(void *context) {
    trial *t = context;
    mil_packed_model model =
        mil_pack_model(t->revised->arena, t->program, &(const mil_program *){t->revised});
    if (!model.fault)
        t->packed = mil_program_load(
            scratch_file("packed.mlmodel", (const uint8_t *)model.bytes.data, model.bytes.length));
}

static void round_trip(mil_program *program) {
    trial t = {program};
    if (program && !program->next_stage && is_valid(program)) {
        t.revised = mil_program_parse(program->file, program->source.text, program->source.length);
        if (t.revised)
            mil_arena_run(t.revised->arena, pack, &t);
    }
    if (t.packed) {
        REQUIRE(is_valid(t.packed));
        // Blobs outside a package move into it, so their places in the text may differ.
        REQUIRE(!program->description || program->blobs.count ||
                mil_text_equal(text_of(program), text_of(t.packed)));
    }
    if (t.packed && !program->description)
        round_trip(t.packed);
    else
        mil_program_free(t.packed);
    mil_program_free(t.revised);
    mil_program_free(program);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    round_trip(mil_program_load(scratch_file("model.mlmodel", data, size)));
    round_trip(mil_program_load(scratch_file("model.mil", data, size)));
    return 0;
}
