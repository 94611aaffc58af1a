// What a handler of one message is given, and the pieces that answers are made of.
#pragma once

#include "base/json.h"
#include "lsp/client.h"
#include "lsp/document.h"
#include "lsp/wire.h"

typedef enum {
    MIL_LSP_PARSE_ERROR = -32700,
    MIL_LSP_INVALID_REQUEST = -32600,
    MIL_LSP_UNKNOWN_METHOD = -32601,
    MIL_LSP_INVALID_PARAMS = -32602,
    MIL_LSP_NOT_INITIALIZED = -32002,
    MIL_LSP_REQUEST_FAILED = -32803,
} mil_lsp_error;

typedef struct {
    mil_arena *arena; // for this message
    const mil_client *client;
    const json_t *params;
    mil_document *document; // checked, if the method has one
    uint32_t offset;        // of the method's position, if it has one
    mil_json *result;       // takes one value, with a NULL key; null if nothing is written

    const char *error; // replaces the result
    mil_lsp_error error_code;
} mil_request;

typedef void mil_handler(mil_request *request);

void mil_refuse(mil_request *request, mil_lsp_error code, const char *format, ...) MIL_PRINTF(3, 4);

// Both are false if the JSON is anything else.
bool mil_read_position(mil_document *document, const json_t *position, uint32_t *offset);
bool mil_read_range(mil_document *document, const json_t *range, mil_span *span);

void mil_reply_range(mil_request *request, const char *key, mil_span span);
void mil_reply_location(mil_request *request, const char *key, mil_span span);
void mil_reply_edit(mil_request *request, const char *key, mil_span span, mil_text text);
// A workspace edit of the document. Calls of mil_reply_edit go between the two.
void mil_reply_begin_edits(mil_request *request, const char *key);
void mil_reply_end_edits(mil_request *request);
