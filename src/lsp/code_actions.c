#include "lsp/code_actions.h"

#include "lsp/diagnostics.h"
#include "mend/rounds.h"

enum { MAX_QUICK_FIXES = 64, MAX_QUOTED_BYTES = 60 };

static const char *title_of(mil_request *request, const mil_diagnostic *finding) {
    const mil_edit *first = &finding->edits.items[0];
    const char *caution = finding->safety == MIL_FIX_UNSAFE ? " (unsafe)" : "";
    bool is_brief = strlen(first->replacement) <= MAX_QUOTED_BYTES;
    for (size_t i = 0; i < finding->edits.count; i++)
        is_brief &= strcmp(finding->edits.items[i].replacement, first->replacement) == 0;
    if (!is_brief || !*first->replacement || strchr(first->replacement, '\n'))
        return mil_arena_printf(request->arena, "Rewrite to fix %s%s", finding->rule->id, caution);
    return mil_arena_printf(request->arena, "%s `%s`%s",
                            first->span.start == first->span.end ? "Insert" : "Change to",
                            first->replacement, caution);
}

static void reply_quick_fix(mil_request *request, const mil_diagnostic *finding) {
    mil_json *json = request->result;
    mil_json_object(json, NULL);
    mil_json_string(json, "title", title_of(request, finding));
    mil_json_string(json, "kind", "quickfix");
    if (request->client->takes_preferred_actions)
        mil_json_bool(json, "isPreferred", finding->safety == MIL_FIX_SAFE);
    mil_json_array(json, "diagnostics");
    mil_reply_finding(request, finding);
    mil_json_end_array(json);
    mil_reply_begin_edits(request, "edit");
    for (size_t i = 0; i < finding->edits.count; i++) {
        const mil_edit *edit = &finding->edits.items[i];
        mil_reply_edit(request, NULL, edit->span, mil_text_of(edit->replacement));
    }
    mil_reply_end_edits(request);
    mil_json_end_object(json);
}

static bool touches(const mil_diagnostic *finding, mil_span span) {
    return finding->span.start <= span.end && span.start <= finding->span.end;
}

// Those in the range come first, then the others on its lines.
static void reply_quick_fixes(mil_request *request, mil_span range) {
    mil_source source = mil_document_source(request->document);
    mil_span lines = mil_span_join(mil_source_line(&source, range.start, UINT32_MAX),
                                   mil_source_line(&source, range.end, UINT32_MAX));
    const mil_diagnostics *list = &request->document->result->diagnostics;
    size_t offered = 0;
    for (int in_range = 1; in_range >= 0; in_range--) {
        for (size_t i = 0; i < list->kept.count && offered < MAX_QUICK_FIXES; i++) {
            const mil_diagnostic *finding = list->kept.items[i];
            if (finding->edits.count && touches(finding, lines) &&
                touches(finding, range) == in_range) {
                reply_quick_fix(request, finding);
                offered++;
            }
        }
    }
}

static void reply_fix_all(mil_request *request) {
    const mil_document *document = request->document;
    mil_fixed_text fixed =
        mil_apply_fixes(request->arena, document->program,
                        &(mil_fix_policy){&document->result->options, MIL_FIX_SAFE});
    if (!fixed.changes.count)
        return;
    mil_json_object(request->result, NULL);
    mil_json_string(request->result, "title", "Apply all safe fixes");
    mil_json_string(request->result, "kind", "source.fixAll");
    mil_reply_begin_edits(request, "edit");
    for (size_t i = 0; i < fixed.changes.count; i++) {
        mil_change change = fixed.changes.items[i];
        mil_reply_edit(request, NULL, change.before,
                       (mil_text){fixed.text.data + change.after.start,
                                  change.after.end - change.after.start});
    }
    mil_reply_end_edits(request);
    mil_json_end_object(request->result);
}

void mil_lsp_code_actions(mil_request *request) {
    mil_span range;
    if (!mil_read_range(request->document, mil_member(request->params, "range"), &range)) {
        mil_refuse(request, MIL_LSP_INVALID_PARAMS, "`range` needs a `start` and a later `end`");
        return;
    }
    if (!request->client->takes_code_actions)
        return;
    const json_t *only = mil_member(request->params, "context.only");
    mil_json_array(request->result, NULL);
    if (!json_array_size(only) || mil_lists_string(only, "quickfix"))
        reply_quick_fixes(request, range);
    // Clients ask for actions at every move of the cursor, and this one costs several checks.
    if (mil_lists_string(only, "source") || mil_lists_string(only, "source.fixAll"))
        reply_fix_all(request);
    mil_json_end_array(request->result);
}
