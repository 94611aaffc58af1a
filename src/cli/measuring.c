#include "cli/measuring.h"

#include "runtime/gate.h"
#include "verify/ranges.h"
#include "verify/verification.h"

bool cli_measure(const cli_call *call, const mil_mend_request *request, const mil_program *original,
                 const mil_program *revision, cli_report_extras *extras) {
    mil_arena *arena = call->arena;
    // The check will say why.
    for (const mil_program *stage = original; stage; stage = stage->next_stage)
        if (mil_invalidity_of(arena, stage))
            return true;
    mil_verify_request runs = {request->options, .inputs = request->inputs,
                               .input_count = request->input_count, .steps = MIL_DEFAULT_STEPS,
                               .threads = request->threads};
    mil_input_source source = {original, &runs};
    for (const mil_program *stage = original; stage;
         stage = stage->next_stage, revision = revision->next_stage) {
        const mil_measured_ranges *ranges;
        mil_prediction_outcome outcome =
            mil_measure_ranges(arena, &source, stage, revision, &ranges);
        if (outcome.status) {
            cli_complain(arena, "no ranges were measured: %s", outcome.error);
            return outcome.status != MIL_EVAL_BAD_REQUEST && outcome.status != MIL_EVAL_FAULT;
        }
        MIL_PUSH(arena, extras->ranges, ranges);
    }
    return true;
}
