// The `json` format. Fields may be added; none may change.
#include "report/json.h"

#include "report/conditions.h"
#include "report/plan/eligibility_json.h"
#include "report/reliance.h"
#include "report/shapes_json.h"
#include "report/unproven.h"

enum { FORMAT_VERSION = 1 };

static void put_range(mil_json *json, mil_position start, mil_position end) {
    mil_json_int(json, "line", start.line);
    mil_json_int(json, "column", start.column);
    mil_json_int(json, "end_line", end.line);
    mil_json_int(json, "end_column", end.column);
}

static void put_span(mil_json *json, mil_locator *locator, mil_span span) {
    mil_position start = mil_locate(locator, span.start);
    put_range(json, start, mil_locate(locator, span.end));
}

static void put_fix(mil_json *json, mil_locator *locator, const mil_diagnostic *finding) {
    mil_json_object(json, "fix");
    mil_json_bool(json, "safe", finding->safety == MIL_FIX_SAFE);
    if (finding->assumption)
        mil_json_string(json, "assumes", finding->assumption);
    mil_json_array(json, "edits");
    for (size_t i = 0; i < finding->edits.count; i++) {
        mil_json_object(json, NULL);
        put_span(json, locator, finding->edits.items[i].span);
        mil_json_string(json, "replacement", finding->edits.items[i].replacement);
        mil_json_end_object(json);
    }
    mil_json_end_array(json);
    mil_json_end_object(json);
}

static void put_finding(mil_json *json, mil_locator *locator, const mil_diagnostic *finding) {
    mil_json_object(json, NULL);
    mil_json_string(json, "rule", finding->rule->id);
    mil_json_string(json, "severity", mil_severity_name(finding->severity));
    mil_json_string(json, "message", finding->message);
    mil_json_string(json, "help", finding->help);
    mil_json_string(json, "function", finding->function);
    put_range(json, finding->start, finding->end);
    if (finding->op_name)
        mil_json_string(json, "op_name", finding->op_name);
    if (finding->shapes)
        mil_json_input_shapes(json, "shapes", finding->shapes);
    if (finding->related) {
        mil_json_object(json, "related");
        mil_json_string(json, "message", finding->related);
        put_span(json, locator, finding->related_span);
        mil_json_end_object(json);
    }
    if (finding->edits.count)
        put_fix(json, locator, finding);
    mil_json_end_object(json);
}

void mil_json_findings(mil_json *json, const mil_result *result) {
    mil_locator locator = {.arena = json->out->arena, .source = &result->program->source};
    mil_json_array(json, "diagnostics");
    for (size_t i = 0; i < result->diagnostics.kept.count; i++)
        put_finding(json, &locator, result->diagnostics.kept.items[i]);
    mil_json_end_array(json);
    mil_arena_release(locator.milestones.items);
}

// What a verdict leaves out.
static void put_reservations(mil_json *json, const mil_totals *totals) {
    mil_json_conditions(json, totals);
    mil_json_int(json, "silenced", (int64_t)totals->silenced);
    mil_json_object(json, "silenced_rules");
    for (size_t i = 0; i < totals->silenced_rule_count; i++)
        mil_json_int(json, totals->silenced_rules[i].rule->id,
                     (int64_t)totals->silenced_rules[i].count);
    mil_json_end_object(json);
    mil_json_object(json, "not_checked");
    mil_json_int(json, "ops", (int64_t)totals->unchecked.ops);
    mil_json_int(json, "weights", (int64_t)totals->unchecked.weights);
    mil_json_end_object(json);
}

void mil_begin_json_report(mil_buffer *out) {
    mil_putf(out, "{\"version\": %d, \"files\": [\n", FORMAT_VERSION);
}

void mil_begin_json_report_with(mil_buffer *out, mil_text mendings) {
    mil_putf(out, "{\"version\": %d, \"mended\": [\n", FORMAT_VERSION);
    mil_put_text(out, mendings);
    mil_put(out, "\n], \"files\": [\n");
}

void mil_json_result(mil_json *json, const mil_result *result) {
    mil_json_string(json, "path", result->program->path);
    if (result->program->stage)
        mil_json_string(json, "stage", result->program->stage);
    mil_json_string(json, "verdict", mil_verdict_name(result->verdict));
    mil_json_string(json, "route", mil_route_name(result->route));
    mil_json_findings(json, result);
    mil_json_result_conditions(json, result);
    mil_json_eligibility(json, result);
    mil_json_unproven(json, result);
    mil_json_reliance(json, result);
    mil_json_int(json, "omitted", (int64_t)mil_diagnostics_omitted(&result->diagnostics));
    mil_totals own = {0};
    mil_totals_add(&own, result);
    put_reservations(json, &own);
}

static void put_program(mil_buffer *out, const mil_result *result, mil_style style) {
    (void)style;
    mil_json json = {.out = out};
    mil_json_object(&json, NULL);
    mil_json_result(&json, result);
    mil_json_end_object(&json);
}

void mil_end_json_report(mil_buffer *out, const mil_totals *totals, mil_style style) {
    (void)style;
    mil_put(out, "\n], ");
    mil_json json = {.out = out};
    mil_json_object(&json, "summary");
    for (mil_verdict verdict = MIL_PASS; verdict <= MIL_UNREADABLE; verdict++)
        mil_json_int(&json, mil_verdict_name(verdict), (int64_t)totals->verdicts[verdict]);
    mil_json_int(&json, "errors", (int64_t)totals->findings[MIL_ERROR]);
    mil_json_int(&json, "warnings", (int64_t)totals->findings[MIL_WARNING]);
    mil_json_int(&json, "notes", (int64_t)totals->findings[MIL_NOTE]);
    put_reservations(&json, totals);
    mil_json_end_object(&json);
    mil_put(out, "}\n");
}

const mil_format mil_format_json = {"json", mil_begin_json_report, put_program,
                                    ",\n",  mil_end_json_report,   .shows_fixes = true};
