// The `full` format: each finding with its place, its source line and the way out.
#include "report/full.h"

#include "report/conditions.h"
#include "report/plan/fold.h"
#include "report/plan/table.h"
#include "report/reliance.h"
#include "report/snippet.h"
#include "report/unproven.h"

static int gutter_width(const mil_diagnostic *finding) {
    uint32_t line = finding->start.line;
    if (finding->related && finding->related_start.line > line)
        line = finding->related_start.line;
    int width = 2;
    for (; line > 9; line /= 10)
        width++;
    return width;
}

static void put_origin(mil_buffer *out, const mil_program *program, const mil_diagnostic *finding,
                       int gutter, mil_style style) {
    mil_put_repeated(out, ' ', (size_t)gutter);
    mil_put_colored(out, style, MIL_COLOR_FRAME, "--> ");
    mil_put_place(out, program, finding->start);
    if (finding->function)
        mil_putf(out, " in %s", finding->function);
    // A package has no text to open, so the op's name is what leads back to the model.
    if (finding->op_name && program->origin == MIL_FROM_PROTOBUF) {
        mil_put(out, ", op \"");
        mil_put_printable(out, mil_text_of(finding->op_name));
        mil_put_char(out, '"');
    }
    mil_put_char(out, '\n');
}

static void put_sources(mil_buffer *out, const mil_source *source, const mil_diagnostic *finding,
                        int gutter, mil_style style) {
    mil_put_gutter(out, gutter, 0, '|', style);
    mil_put_char(out, '\n');
    mil_snippet own = {finding->span, finding->start.line, gutter, (mil_color)finding->severity,
                       '^'};
    mil_span shown = mil_put_snippet(out, source, &own, style);
    if (finding->related) {
        mil_snippet other = {finding->related_span,
                             finding->related_start.line,
                             gutter,
                             MIL_COLOR_FRAME,
                             '-',
                             finding->related,
                             shown};
        mil_put_snippet(out, source, &other, style);
    }
}

static void put_repeats(mil_buffer *out, const mil_fold *fold) {
    mil_putf(out, " and %zu more %s, on line%s ", fold->more,
             fold->is_mixed ? "under this rule" : "like this", mil_plural(fold->more));
    for (size_t i = 0; i < fold->more && i < MIL_FOLD_LINES; i++)
        mil_putf(out, i ? ", %u" : "%u", fold->lines[i]);
    mil_put(out, fold->more > MIL_FOLD_LINES ? ", … (--format concise lists them)\n" : "\n");
}

static void put_finding(mil_buffer *out, const mil_program *program, const mil_fold *fold,
                        mil_style style) {
    const mil_diagnostic *finding = fold->shown;
    int gutter = gutter_width(finding);
    mil_put_headline(out, finding, style);
    mil_put_char(out, '\n');
    put_origin(out, program, finding, gutter, style);
    // A note for the host is about a whole list of ports, so its source line shows nothing.
    if (program->source.length && !mil_rule_in_family(finding->rule, "host/"))
        put_sources(out, &program->source, finding, gutter, style);
    if (finding->help) {
        mil_put_gutter(out, gutter, 0, '=', style);
        mil_put_colored(out, style, MIL_COLOR_STRONG, " help: ");
        mil_put_printable(out, mil_text_of(finding->help));
        mil_put_char(out, '\n');
    }
    if (fold->more) {
        mil_put_gutter(out, gutter, 0, '=', style);
        put_repeats(out, fold);
    }
    mil_put_char(out, '\n');
}

void mil_put_findings(mil_buffer *out, const mil_result *result, mil_style style) {
    mil_arena *scratch = mil_arena_child(out->arena);
    mil_folds folds = mil_fold_for_route(scratch, result);
    for (size_t i = 0; i < folds.count; i++)
        put_finding(out, result->program, &folds.items[i], style);
    mil_arena_free(scratch);
}

static void put_program(mil_buffer *out, const mil_result *result, mil_style style) {
    mil_put_findings(out, result, style);
    mil_put_inferred_ops(out, result);
    mil_put_unproven(out, result);
    mil_put_reliance(out, result);
    mil_put_plan_table(out, result, (mil_overview_size){.causes = 5}, style);
    if (mil_sums_up_fallbacks(result))
        mil_put(out, "  This sums up the warnings on single ops; --format concise lists them.\n");
    mil_put(out, mil_has_plans(result) ? "\n" : "");
}

const mil_format mil_format_full = {.name = "full",
                                    .program = put_program,
                                    .end = mil_put_conditions_and_summary,
                                    .hides_repeats = true};
