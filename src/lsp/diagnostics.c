#include "lsp/diagnostics.h"

void mil_reply_finding(mil_request *request, const mil_diagnostic *finding) {
    static const int severities[] = {[MIL_ERROR] = 1, [MIL_WARNING] = 2, [MIL_NOTE] = 3};
    mil_json *json = request->result;
    mil_json_object(json, NULL);
    mil_reply_range(request, "range", finding->span);
    mil_json_int(json, "severity", severities[finding->severity]);
    mil_json_string(json, "code", finding->rule->id);
    mil_json_string(json, "source", "milgate");
    bool lists_related = finding->related && request->client->takes_related_places;
    mil_buffer message = {.arena = request->arena};
    mil_put(&message, finding->message);
    if (finding->related && !lists_related)
        mil_putf(&message, "\nline %u: %s", finding->related_start.line, finding->related);
    if (finding->help)
        mil_putf(&message, "\nhelp: %s", finding->help);
    mil_json_text(json, "message", mil_buffer_text(&message));
    if (lists_related) {
        mil_json_array(json, "relatedInformation");
        mil_json_object(json, NULL);
        mil_reply_location(request, "location", finding->related_span);
        mil_json_string(json, "message", finding->related);
        mil_json_end_object(json);
        mil_json_end_array(json);
    }
    mil_json_end_object(json);
}

static void reply_config_error(mil_request *request, const char *error) {
    static const mil_rule settings = {.id = ".milgaterc"};
    mil_reply_finding(request, &(mil_diagnostic){.rule = &settings,
                                                 .severity = MIL_ERROR,
                                                 .message = error,
                                                 .help = "until it is mended, the defaults apply"});
}

void mil_lsp_diagnostics(mil_request *request) {
    const mil_document *document = request->document;
    mil_json *json = request->result;
    mil_json_object(json, NULL);
    mil_json_string(json, "uri", document->uri);
    if (request->client->takes_versions)
        mil_json_int(json, "version", document->version);
    mil_json_array(json, "diagnostics");
    if (document->config_error)
        reply_config_error(request, document->config_error);
    // A file that has just been created is no mistake.
    bool is_blank = !mil_text_trim(mil_buffer_text(&document->text)).length;
    for (size_t i = 0; document->result && !is_blank && i < mil_result_count(document->result); i++)
        mil_reply_finding(request, mil_result_diagnostic(document->result, i));
    mil_json_end_array(json);
    mil_json_end_object(json);
}
