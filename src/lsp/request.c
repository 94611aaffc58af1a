#include "lsp/request.h"

void mil_refuse(mil_request *request, mil_lsp_error code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    request->error = mil_arena_vprintf(request->arena, format, arguments);
    va_end(arguments);
    request->error_code = code;
}

static bool read_count(const json_t *number, uint32_t *count) {
    double value = json_number_value(number);
    if (!json_is_number(number) || value < 0)
        return false;
    *count = value < UINT32_MAX ? (uint32_t)value : UINT32_MAX;
    return true;
}

bool mil_read_position(mil_document *document, const json_t *position, uint32_t *offset) {
    mil_lsp_position place;
    if (!read_count(mil_member(position, "line"), &place.line) ||
        !read_count(mil_member(position, "character"), &place.character))
        return false;
    *offset = mil_document_offset(document, place);
    return true;
}

bool mil_read_range(mil_document *document, const json_t *range, mil_span *span) {
    return mil_read_position(document, mil_member(range, "start"), &span->start) &&
           mil_read_position(document, mil_member(range, "end"), &span->end) &&
           span->start <= span->end;
}

static void reply_position(mil_request *request, const char *key, uint32_t offset) {
    mil_lsp_position position = mil_document_position(request->document, offset);
    mil_json_object(request->result, key);
    mil_json_int(request->result, "line", position.line);
    mil_json_int(request->result, "character", position.character);
    mil_json_end_object(request->result);
}

void mil_reply_range(mil_request *request, const char *key, mil_span span) {
    mil_json_object(request->result, key);
    reply_position(request, "start", span.start);
    reply_position(request, "end", span.end);
    mil_json_end_object(request->result);
}

void mil_reply_location(mil_request *request, const char *key, mil_span span) {
    mil_json_object(request->result, key);
    mil_json_string(request->result, "uri", request->document->uri);
    mil_reply_range(request, "range", span);
    mil_json_end_object(request->result);
}

void mil_reply_edit(mil_request *request, const char *key, mil_span span, mil_text text) {
    mil_json_object(request->result, key);
    mil_reply_range(request, "range", span);
    mil_json_text(request->result, "newText", text);
    mil_json_end_object(request->result);
}

void mil_reply_begin_edits(mil_request *request, const char *key) {
    mil_json_object(request->result, key);
    mil_json_object(request->result, "changes");
    mil_json_array(request->result, request->document->uri);
}

void mil_reply_end_edits(mil_request *request) {
    mil_json_end_array(request->result);
    mil_json_end_object(request->result);
    mil_json_end_object(request->result);
}
