// The `sarif` format: OASIS's Static Analysis Results Interchange Format, version 2.1.0.
#include "base/json.h"
#include "driver/rules.h"
#include "driver/silence.h"
#include "report/escape.h"
#include "report/format.h"
#include "report/place.h"
#include "report/rule_pages.h"
#include "report/shapes_json.h"

// GitHub rejects a run with more than 25,000.
enum { MOST_RESULTS = 24999 };

typedef struct {
    mil_json json;
    const mil_result *result;
    const mil_program *program;
    const char *uri;
    mil_locator locator;
} writer;

// In a message, `[text](target)` is a link, and a brace opens or closes a placeholder unless it is
// doubled. Other brackets, of which MIL is full, mean nothing and are left to be read.
static void put_message(mil_json *json, const char *key, const char *message) {
    mil_buffer text = {.arena = json->out->arena};
    for (const char *c = message; *c; c++) {
        if (*c == '{' || *c == '}')
            mil_put_char(&text, *c);
        else if (c[0] == ']' && c[1] == '(')
            mil_put_char(&text, '\\');
        mil_put_char(&text, *c);
    }
    mil_json_object(json, key);
    mil_json_text(json, "text", mil_buffer_text(&text));
    mil_json_end_object(json);
    mil_arena_release(text.data);
}

static void put_rule(mil_json *json, const mil_rule *rule) {
    mil_buffer help = {.arena = json->out->arena};
    mil_put(&help, rule->reason);
    mil_buffer sources = {.arena = help.arena};
    mil_put_rule_sources(&sources, rule);
    if (sources.length)
        mil_putf(&help, "\n\nEvidence: %s", mil_buffer_string(&sources));
    mil_putf(&help, "\n\nSee `milgate explain %s`.", rule->id);
    mil_json_object(json, NULL);
    mil_json_string(json, "id", rule->id);
    put_message(json, "shortDescription", rule->summary);
    put_message(json, "fullDescription", rule->reason);
    put_message(json, "help", mil_buffer_string(&help));
    mil_json_object(json, "defaultConfiguration");
    mil_json_string(json, "level", mil_severity_name(rule->severity));
    mil_json_end_object(json);
    mil_json_end_object(json);
}

static void begin(mil_buffer *out) {
    mil_putf(out,
             "{\"$schema\": \"https://json.schemastore.org/sarif-2.1.0.json\", "
             "\"version\": \"2.1.0\", \"runs\": [{\n"
             "\"tool\": {\"driver\": {\"name\": \"milgate\", \"version\": \"%s\", \"rules\": [",
             MILGATE_VERSION);
    mil_rule_list rules = mil_rules();
    for (size_t i = 0; i < rules.count; i++) {
        mil_put(out, i ? ",\n" : "\n");
        put_rule(&(mil_json){.out = out}, rules.items[i]);
    }
    mil_put(out, "\n]}}, \"columnKind\": \"unicodeCodePoints\", \"results\": [\n");
}

static void put_region(writer *w, const char *key, mil_span span) {
    mil_position start = mil_locate(&w->locator, span.start);
    mil_position end = mil_locate(&w->locator, span.end);
    mil_json_object(&w->json, key);
    mil_json_int(&w->json, "startLine", start.line);
    mil_json_int(&w->json, "startColumn", start.column);
    mil_json_int(&w->json, "endLine", end.line);
    mil_json_int(&w->json, "endColumn", end.column);
    mil_json_end_object(&w->json);
}

static void put_artifact(writer *w) {
    mil_json_object(&w->json, "artifactLocation");
    mil_json_string(&w->json, "uri", w->uri);
    mil_json_end_object(&w->json);
}

// Opens a list of one object, as SARIF has many of.
static void begin_single(mil_json *json, const char *key) {
    mil_json_array(json, key);
    mil_json_object(json, NULL);
}

static void end_single(mil_json *json) {
    mil_json_end_object(json);
    mil_json_end_array(json);
}

static void put_physical_location(writer *w, mil_span span) {
    mil_json_object(&w->json, "physicalLocation");
    put_artifact(w);
    if (mil_has_own_lines(w->program))
        put_region(w, "region", span);
    mil_json_end_object(&w->json);
}

static void put_locations(writer *w, const mil_diagnostic *finding) {
    mil_json *json = &w->json;
    begin_single(json, "locations");
    put_physical_location(w, finding->span);
    if (finding->function) {
        begin_single(json, "logicalLocations");
        mil_json_string(json, "name", finding->function);
        mil_json_string(json, "kind", "function");
        end_single(json);
    }
    end_single(json);
    if (finding->related) {
        begin_single(json, "relatedLocations");
        put_physical_location(w, finding->related_span);
        put_message(json, "message", finding->related);
        end_single(json);
    }
}

static void put_fix(writer *w, const mil_diagnostic *finding) {
    mil_json *json = &w->json;
    begin_single(json, "fixes");
    put_message(json, "description", finding->help ? finding->help : finding->message);
    begin_single(json, "artifactChanges");
    put_artifact(w);
    mil_json_array(json, "replacements");
    for (size_t i = 0; i < finding->edits.count; i++) {
        mil_json_object(json, NULL);
        put_region(w, "deletedRegion", finding->edits.items[i].span);
        mil_json_object(json, "insertedContent");
        mil_json_string(json, "text", finding->edits.items[i].replacement);
        mil_json_end_object(json);
        mil_json_end_object(json);
    }
    mil_json_end_array(json);
    end_single(json);
    mil_json_object(json, "properties");
    mil_json_bool(json, "safe", finding->safety == MIL_FIX_SAFE);
    if (finding->assumption)
        mil_json_string(json, "assumes", finding->assumption);
    mil_json_end_object(json);
    end_single(json);
}

static void put_suppression(writer *w, const mil_diagnostic *finding) {
    begin_single(&w->json, "suppressions");
    mil_json_string(&w->json, "kind",
                    mil_is_silenced_by_comment(w->result, finding) ? "inSource" : "external");
    end_single(&w->json);
}

static void put_finding(writer *w, const mil_diagnostic *finding, bool is_silenced) {
    mil_buffer message = {.arena = w->locator.arena};
    const char *place = mil_place_in_words(message.arena, w->program, finding);
    mil_put(&message, finding->message);
    if (place)
        mil_putf(&message, "\n%s", place);
    if (finding->help)
        mil_putf(&message, "\nhelp: %s", finding->help);

    mil_json_object(&w->json, NULL);
    mil_json_string(&w->json, "ruleId", finding->rule->id);
    mil_json_string(&w->json, "level", mil_severity_name(finding->severity));
    put_message(&w->json, "message", mil_buffer_string(&message));
    put_locations(w, finding);
    if (finding->shapes) {
        mil_json_object(&w->json, "properties");
        mil_json_input_shapes(&w->json, "shapes", finding->shapes);
        mil_json_end_object(&w->json);
    }
    if (is_silenced)
        put_suppression(w, finding);
    else if (finding->edits.count && mil_has_own_lines(w->program))
        put_fix(w, finding);
    mil_json_end_object(&w->json);
}

static void add_findings(writer *w, mil_entries *entries, const mil_diagnostics *list) {
    static const mil_urgency urgencies[] = {[MIL_NOTE] = MIL_URGENCY_NOTE,
                                            [MIL_WARNING] = MIL_URGENCY_WARNING,
                                            [MIL_ERROR] = MIL_URGENCY_ERROR};
    bool is_silenced = list == &w->result->silenced;
    mil_buffer text = {.arena = w->locator.arena};
    for (size_t i = 0; i < list->kept.count; i++) {
        const mil_diagnostic *finding = list->kept.items[i];
        text.length = 0;
        w->json = (mil_json){.out = &text};
        put_finding(w, finding, is_silenced);
        mil_add_entry(entries, (mil_entry){mil_buffer_string(&text),
                                           is_silenced ? MIL_URGENCY_SILENCED
                                                       : urgencies[finding->severity]});
    }
}

static void add_program(mil_entries *entries, const mil_result *result) {
    mil_arena *scratch = mil_arena_child(entries->arena);
    mil_buffer uri = {.arena = scratch};
    mil_put_uri(&uri, mil_reported_file(result->program));
    writer w = {.result = result,
                .program = result->program,
                .uri = mil_buffer_string(&uri),
                .locator = {.arena = scratch, .source = &result->program->source}};
    add_findings(&w, entries, &result->diagnostics);
    add_findings(&w, entries, &result->silenced);
    mil_arena_free(scratch);
}

static void end(mil_buffer *out, const mil_totals *totals, mil_style style) {
    (void)style;
    mil_put(out, "\n], ");
    mil_json json = {.out = out};
    begin_single(&json, "invocations");
    mil_json_bool(&json, "executionSuccessful", !totals->verdicts[MIL_UNREADABLE]);
    if (totals->omitted) {
        begin_single(&json, "toolExecutionNotifications");
        put_message(&json, "message",
                    mil_arena_printf(out->arena, "%zu more finding%s left out", totals->omitted,
                                     totals->omitted == 1 ? " is" : "s are"));
        end_single(&json);
    }
    end_single(&json);
    mil_put(out, "}]}\n");
}

const mil_format mil_format_sarif = {
    .name = "sarif",
    .begin = begin,
    .entries = add_program,
    .most_entries = MOST_RESULTS,
    .separator = ",\n",
    .end = end,
    .shows_fixes = true,
};
