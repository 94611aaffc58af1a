#include "cli/weights/actions.h"

#include <inttypes.h>

#include "cli/inputs.h"
#include "cli/output.h"
#include "report/terminal.h"

static void put_outcome(mil_buffer *out, const char *path, uint64_t count, const char *noun,
                        const mil_totals *totals) {
    size_t errors = totals->findings[MIL_ERROR], warnings = totals->findings[MIL_WARNING];
    mil_put_printable(out, mil_text_of(path));
    mil_putf(out, ": %" PRIu64 " %s%s checked, %zu error%s, %zu warning%s\n", count, noun,
             mil_plural(count), errors, mil_plural(errors), warnings, mil_plural(warnings));
}

// Frees the program. Adds the constants that it stores in files to `count`.
static cli_status report(cli_call *call, mil_program *program, uint64_t count, const char *noun,
                         bool as_json) {
    const mil_format *format = as_json ? &mil_format_json : &mil_format_full;
    mil_style style = {.color = call->color};
    mil_options options = {.route = MIL_ROUTE_NONE, .strict = call->options.strict};
    mil_options_set(&options, "ignore", "mil/");
    mil_buffer out = {.arena = call->arena};
    mil_totals totals = {0};
    if (format->begin)
        format->begin(&out);
    for (const mil_program *stage = program; stage; stage = stage->next_stage) {
        mil_result *result = mil_check(stage, &options);
        if (!result)
            mil_arena_fail(call->arena);
        mil_put(&out, as_json && stage != program ? format->separator : "");
        format->program(&out, result, style);
        mil_totals_add(&totals, result);
        count += stage->blobs.count;
        mil_result_free(result);
    }
    if (as_json)
        format->end(&out, &totals, style);
    else
        put_outcome(&out, call->operands.items[0], count, noun, &totals);
    mil_program_free(program);
    cli_flush(&out);
    if (totals.verdicts[MIL_UNREADABLE])
        return CLI_BAD_USAGE;
    return totals.failed ? CLI_FOUND_ERRORS : CLI_OK;
}

cli_status cli_verify_weights(cli_call *call, bool as_json) {
    const char *path = call->operands.items[0];
    cli_weights_kind kind = cli_weights_kind_of(call->arena, path);
    uint64_t count = 0;
    if (kind == CLI_WEIGHT_FILE) {
        mil_program *examined = cli_examine_weight_file(call, &count);
        return report(call, examined, count, "record", as_json);
    }
    if (kind == CLI_SAFETENSORS) {
        const mil_checkpoint *checkpoint = cli_load_checkpoint(call);
        if (!checkpoint)
            return CLI_BAD_USAGE;
        count = mil_checkpoint_count(checkpoint);
    }
    mil_program *program = kind == CLI_MODEL ? cli_load(path) : mil_program_new(path);
    if (!program)
        mil_arena_fail(call->arena);
    return report(call, program, count, kind == CLI_MODEL ? "stored constant" : "tensor", as_json);
}
