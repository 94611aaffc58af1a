#include "verify/ranges.h"

#include "eval/range.h"

typedef struct {
    const mil_program *program;
    mil_measured_ranges *ranges;
} measuring;

static void note(void *context, const mil_frame *frame, const mil_variable *variable,
                 const mil_datum *datum) {
    const measuring *job = context;
    mil_element_run numbers = mil_numbers_in(datum);
    if (frame->evaluator->program != job->program || !numbers.count)
        return;
    mil_range range = mil_range_of(&frame->evaluator->simd, numbers);
    if (range.lowest <= range.highest)
        mil_note_range(job->ranges, frame->function, variable,
                       (mil_measured_range){range.lowest, range.highest});
}

mil_prediction_outcome mil_measure_ranges(mil_arena *arena, const mil_input_source *source,
                                          const mil_program *stage, const mil_program *revision,
                                          const mil_measured_ranges **ranges) {
    MIL_VECTOR(const mil_program *) stages = {0};
    bool is_past = false;
    for (const mil_program *at = source->original; at; at = at->next_stage) {
        MIL_PUSH(arena, stages, is_past ? NULL : at == stage ? revision : at);
        is_past |= at == stage;
    }
    measuring job = {revision, MIL_NEW(arena, mil_measured_ranges, 1)};
    job.ranges->arena = arena;
    mil_prediction_outcome outcome = mil_predict(
        arena, &(mil_prediction){*source, stages.items, true, .see_value = note, .context = &job});
    *ranges = outcome.status ? NULL : job.ranges;
    return outcome;
}
