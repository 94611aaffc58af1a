#include "model/packing/model.h"

#include "file/path.h"
#include "model/bundle_metadata.h"
#include "model/packing/pipeline.h"
#include "model/packing/stage.h"
#include "model/protobuf/encoder/model.h"

// A bundle keeps only the ML Programs of a pipeline in a form that can be read.
static void require_pipeline(mil_wire *wire, const mil_program *bundle) {
    if (bundle->foreign_stage)
        mil_wire_fail(wire,
                      "its stage `%s` is no ML Program, and cannot be made again from a bundle",
                      bundle->foreign_stage);
    for (const mil_program *stage = bundle; stage; stage = stage->next_stage)
        if (stage->stage ? mil_path_has_extension(stage->stage, ".mil") : stage->next_stage != NULL)
            mil_wire_fail(
                wire,
                "it has several programs that are no pipeline; pack each `.mil` file by itself");
}

static const mil_description *assemble(mil_wire *wire, const mil_program *original,
                                       mil_description *const *programs, size_t count) {
    if (original->pipeline)
        return mil_revise_pipeline(wire, original->pipeline, programs);
    if (!original->stage)
        return programs[0];
    return mil_new_pipeline(wire, programs, count,
                            mil_read_bundle_metadata(wire->arena, original).description);
}

mil_packed_model mil_pack_model(mil_arena *arena, const mil_program *original,
                                const mil_program *const *revised) {
    mil_wire wire = {.arena = arena};
    if (!original->description)
        require_pipeline(&wire, original);
    MIL_VECTOR(mil_packed_stage) stages = {0};
    MIL_VECTOR(mil_description *) programs = {0};
    for (const mil_program *stage = original; stage && !wire.fault; stage = stage->next_stage) {
        const mil_program *revision =
            revised && revised[stages.count] ? revised[stages.count] : stage;
        MIL_PUSH(arena, programs, mil_pack_stage(&wire, stage, revision));
        MIL_PUSH(arena, stages, (mil_packed_stage){stage, revision, MIL_LAST(programs)});
        if (wire.fault && stage->stage)
            wire.fault = mil_arena_printf(arena, "in `%s`, %s", stage->stage, wire.fault);
    }
    if (wire.fault)
        return (mil_packed_model){wire.fault};
    mil_packed_weights weights = mil_pack_weights(&wire, stages.items, stages.count);
    mil_buffer bytes = {.arena = arena};
    mil_encode_model(&bytes, &wire, assemble(&wire, original, programs.items, programs.count));
    if (bytes.length > INT32_MAX)
        mil_wire_fail(&wire, "it is too large for protobuf; move its constants to a weight file");
    return (mil_packed_model){wire.fault, mil_buffer_text(&bytes), weights};
}
