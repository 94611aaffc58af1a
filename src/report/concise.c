// The `concise` format: a line for each finding, as compilers write them.
#include "report/conditions.h"
#include "report/terminal.h"

static void put_program(mil_buffer *out, const mil_result *result, mil_style style) {
    for (size_t i = 0; i < result->diagnostics.kept.count; i++) {
        const mil_diagnostic *finding = result->diagnostics.kept.items[i];
        mil_put_place(out, result->program, finding->start);
        mil_put(out, ": ");
        mil_put_headline(out, finding, style);
        mil_put_char(out, '\n');
    }
    mil_put_inferred_ops(out, result);
}

const mil_format mil_format_concise = {.name = "concise",
                                       .program = put_program,
                                       .end = mil_put_conditions_and_summary,
                                       .hides_repeats = true};
