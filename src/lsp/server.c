// The life cycle, the open documents, and the table of methods.
#include "lsp/server.h"

#include <stdlib.h>

#include "base/limits.h"
#include "lsp/handlers.h"

typedef enum { STARTING, SERVING, SHUT_DOWN } stage;

struct mil_server {
    mil_arena *arena;
    mil_buffer input, output;
    MIL_VECTOR(mil_document *) documents;
    mil_client client;
    bool may_read_files;
    stage stage;
    mil_server_state state;
    json_t *message; // kept here, so that it is freed after a failed allocation too
};

typedef struct {
    mil_server *server;
    mil_text bytes;
} delivery;

static const char capabilities[] =
    "{\"positionEncoding\": \"utf-16\", "
    "\"textDocumentSync\": {\"openClose\": true, \"change\": 2, \"save\": true}, "
    "\"completionProvider\": {\"triggerCharacters\": [\"(\", \"=\", \"\\\"\", \"<\"]}, "
    "\"signatureHelpProvider\": {\"triggerCharacters\": [\"(\", \",\"]}, "
    "\"codeActionProvider\": {\"codeActionKinds\": [\"quickfix\", \"source.fixAll\"]}, "
    "\"renameProvider\": {\"prepareProvider\": true}, "
    "\"hoverProvider\": true, \"definitionProvider\": true, \"referencesProvider\": true, "
    "\"documentHighlightProvider\": true, \"documentSymbolProvider\": true, "
    "\"documentFormattingProvider\": true}";

static const char watch_request[] =
    "{\"jsonrpc\": \"2.0\", \"id\": \"watch\", \"method\": \"client/registerCapability\", "
    "\"params\": {\"registrations\": [{\"id\": \"watch\", "
    "\"method\": \"workspace/didChangeWatchedFiles\", \"registerOptions\": {\"watchers\": "
    "[{\"globPattern\": \"**/.milgaterc\"}, {\"globPattern\": \"**/weights/*\"}]}}]}}";

static void notify(mil_server *server, const char *method, const mil_buffer *params) {
    mil_buffer body = {.arena = params->arena};
    mil_putf(&body, "{\"jsonrpc\": \"2.0\", \"method\": \"%s\", \"params\": ", method);
    mil_put_text(&body, mil_buffer_text(params));
    mil_put_char(&body, '}');
    mil_put_frame(&server->output, mil_buffer_text(&body));
}

static void publish(mil_server *server, mil_document *document) {
    mil_buffer params = {.arena = mil_arena_child(server->arena)};
    mil_lsp_diagnostics(&(mil_request){
        .arena = params.arena, .document = document, .result = &(mil_json){.out = &params}});
    notify(server, "textDocument/publishDiagnostics", &params);
    document->is_published = true;
    mil_arena_free(params.arena);
}

static void initialize(mil_server *server, mil_request *request) {
    const json_t *can = mil_member(request->params, "capabilities");
    server->client.nests_symbols = json_is_true(
        mil_member(can, "textDocument.documentSymbol.hierarchicalDocumentSymbolSupport"));
    server->client.watches_files =
        json_is_true(mil_member(can, "workspace.didChangeWatchedFiles.dynamicRegistration"));
    server->stage = SERVING;
    mil_putf(request->result->out,
             "{\"capabilities\": %s, \"serverInfo\": {\"name\": \"milgate\", \"version\": \"%s\"}}",
             capabilities, mil_version());
}

static void start_watching(mil_server *server, mil_request *request) {
    (void)request;
    if (server->client.watches_files)
        mil_put_frame(&server->output, mil_text_of(watch_request));
}

static void shut_down(mil_server *server, mil_request *request) {
    (void)request;
    server->stage = SHUT_DOWN;
}

static void check_all_again(mil_server *server, mil_request *request) {
    (void)request;
    for (size_t i = 0; i < server->documents.count; i++)
        mil_document_invalidate(server->documents.items[i]);
}

// The count of documents if it is not open.
static size_t index_of(const mil_server *server, const mil_request *request) {
    const char *uri = json_string_value(mil_member(request->params, "textDocument.uri"));
    size_t i = 0;
    while (i < server->documents.count &&
           (!uri || strcmp(server->documents.items[i]->uri, uri) != 0))
        i++;
    return i;
}

static bool find_document(mil_server *server, mil_request *request) {
    size_t i = index_of(server, request);
    if (i < server->documents.count)
        request->document = server->documents.items[i];
    else
        mil_refuse(request, MIL_LSP_INVALID_PARAMS, "`textDocument.uri` names no open document");
    return request->document;
}

// A change without a range gives the whole text.
static void apply_change(mil_request *request, const json_t *change) {
    mil_document *document = request->document;
    const json_t *text = mil_member(change, "text"), *range = mil_member(change, "range");
    mil_span span = {0, (uint32_t)document->text.length};
    if (!json_is_string(text) ||
        (range && !json_is_null(range) && !mil_read_range(document, range, &span)))
        mil_refuse(request, MIL_LSP_INVALID_PARAMS, "a change has no text, or a malformed range");
    else if (document->text.length + json_string_length(text) > MIL_MAX_TEXT_BYTES)
        mil_refuse(request, MIL_LSP_INVALID_PARAMS, "the document is larger than %d MiB",
                   MIL_MAX_TEXT_BYTES >> 20);
    else
        mil_document_replace(document, span,
                             (mil_text){json_string_value(text), json_string_length(text)});
    document->version = json_integer_value(mil_member(request->params, "textDocument.version"));
}

static void open_document(mil_server *server, mil_request *request) {
    const json_t *item = mil_member(request->params, "textDocument");
    const char *uri = json_string_value(mil_member(item, "uri"));
    if (!uri || !json_is_string(mil_member(item, "text"))) {
        mil_refuse(request, MIL_LSP_INVALID_PARAMS, "a document needs a `uri` and a `text`");
        return;
    }
    if (index_of(server, request) == server->documents.count) {
        mil_document *document = mil_document_new(server->arena, uri, server->may_read_files);
        MIL_PUSH(server->arena, server->documents, document);
    }
    find_document(server, request);
    apply_change(request, item);
}

static void change_document(mil_server *server, mil_request *request) {
    const json_t *changes = mil_member(request->params, "contentChanges");
    find_document(server, request);
    for (size_t i = 0; i < json_array_size(changes) && !request->error; i++)
        apply_change(request, json_array_get(changes, i));
}

static void recheck_document(mil_server *server, mil_request *request) {
    if (find_document(server, request))
        mil_document_invalidate(request->document);
}

static void close_document(mil_server *server, mil_request *request) {
    if (!find_document(server, request))
        return;
    mil_document_invalidate(request->document);
    publish(server, request->document);
    server->documents.items[index_of(server, request)] = MIL_LAST(server->documents);
    server->documents.count--;
    mil_document_free(request->document);
}

static const struct {
    const char *name;
    void (*handle)(mil_server *server, mil_request *request);
} server_methods[] = {
    {"initialize", initialize},
    {"initialized", start_watching},
    {"shutdown", shut_down},
    {"textDocument/didOpen", open_document},
    {"textDocument/didChange", change_document},
    {"textDocument/didSave", recheck_document},
    {"textDocument/didClose", close_document},
    {"workspace/didChangeWatchedFiles", check_all_again},
    {"workspace/didChangeConfiguration", check_all_again},
};

typedef struct {
    const char *name;
    mil_handler *handle;
    bool has_position;
} document_method;

static const document_method document_methods[] = {
    {"textDocument/completion", mil_lsp_completion, true},
    {"textDocument/hover", mil_lsp_hover, true},
    {"textDocument/signatureHelp", mil_lsp_signature_help, true},
    {"textDocument/definition", mil_lsp_definition, true},
    {"textDocument/references", mil_lsp_references, true},
    {"textDocument/documentHighlight", mil_lsp_highlights, true},
    {"textDocument/prepareRename", mil_lsp_prepare_rename, true},
    {"textDocument/rename", mil_lsp_rename, true},
    {"textDocument/documentSymbol", mil_lsp_symbols},
    {"textDocument/formatting", mil_lsp_formatting},
    {"textDocument/codeAction", mil_lsp_code_actions},
};

static void ask_document(mil_server *server, mil_request *request, const document_method *method) {
    if (!find_document(server, request))
        return;
    const json_t *position = mil_member(request->params, "position");
    if (method->has_position && !mil_read_position(request->document, position, &request->offset)) {
        mil_refuse(request, MIL_LSP_INVALID_PARAMS, "`position` needs a `line` and a `character`");
        return;
    }
    mil_document_check(request->document);
    method->handle(request);
}

static void call(mil_server *server, mil_request *request, const char *name) {
    for (size_t i = 0; i < MIL_COUNT(server_methods); i++) {
        if (strcmp(name, server_methods[i].name) == 0) {
            server_methods[i].handle(server, request);
            return;
        }
    }
    for (size_t i = 0; i < MIL_COUNT(document_methods); i++) {
        if (strcmp(name, document_methods[i].name) == 0) {
            ask_document(server, request, &document_methods[i]);
            return;
        }
    }
    mil_refuse(request, MIL_LSP_UNKNOWN_METHOD, "there is no method `%s`",
               mil_excerpt(request->arena, mil_text_of(name)));
}

static void dispatch(mil_server *server, mil_request *request, const char *name) {
    bool is_initialize = strcmp(name, "initialize") == 0;
    if (strcmp(name, "exit") == 0)
        server->state = server->stage == SHUT_DOWN ? MIL_SERVER_FINISHED : MIL_SERVER_ABANDONED;
    else if (server->stage == STARTING && !is_initialize)
        mil_refuse(request, MIL_LSP_NOT_INITIALIZED, "`initialize` must come first");
    else if (server->stage == SHUT_DOWN)
        mil_refuse(request, MIL_LSP_INVALID_REQUEST, "the server has been shut down");
    else if (server->stage == SERVING && is_initialize)
        mil_refuse(request, MIL_LSP_INVALID_REQUEST, "`initialize` comes only once");
    else
        call(server, request, name);
}

static void respond(mil_server *server, const mil_request *request, const json_t *id) {
    mil_buffer body = {.arena = request->arena};
    mil_json json = {.out = &body};
    mil_json_object(&json, NULL);
    mil_json_string(&json, "jsonrpc", "2.0");
    if (json_is_integer(id))
        mil_json_int(&json, "id", json_integer_value(id));
    else if (json_is_real(id))
        mil_json_float(&json, "id", json_real_value(id));
    else
        mil_json_string(&json, "id", json_string_value(id));
    if (request->error) {
        mil_json_object(&json, "error");
        mil_json_int(&json, "code", request->error_code);
        mil_json_string(&json, "message", request->error);
        mil_json_end_object(&json);
    } else {
        mil_text result = mil_buffer_text(request->result->out);
        mil_json_key(&json, "result");
        mil_put_text(&body, result.length ? result : mil_text_of("null"));
    }
    mil_json_end_object(&json);
    mil_put_frame(&server->output, mil_buffer_text(&body));
}

// A notification has no response to carry its fault.
static void log_error(mil_server *server, const mil_request *request) {
    mil_buffer params = {.arena = request->arena};
    mil_json json = {.out = &params};
    mil_json_object(&json, NULL);
    mil_json_int(&json, "type", 1);
    mil_json_string(&json, "message", request->error);
    mil_json_end_object(&json);
    notify(server, "window/logMessage", &params);
}

static void handle_message(mil_server *server, mil_request *request, const json_t *message) {
    const json_t *id = mil_member(message, "id"), *method = mil_member(message, "method");
    if (!method && (mil_member(message, "result") || mil_member(message, "error")))
        return;
    request->params = mil_member(message, "params");
    if (json_is_string(method))
        dispatch(server, request, json_string_value(method));
    else
        mil_refuse(request, MIL_LSP_INVALID_REQUEST, "a message needs a `method`");
    if (id || !json_is_string(method))
        respond(server, request, id);
    else if (request->error_code == MIL_LSP_INVALID_PARAMS)
        log_error(server, request);
}

static void handle_frame(mil_server *server, mil_frame_status status, mil_text body) {
    mil_buffer result = {.arena = mil_arena_child(server->arena)};
    mil_request request = {
        .arena = result.arena, .client = &server->client, .result = &(mil_json){.out = &result}};
    json_error_t error = {.text = "its Content-Length is malformed, or too large"};
    if (status == MIL_FRAME_READY)
        server->message = mil_decode_message(request.arena, body, &error);
    if (server->message) {
        handle_message(server, &request, server->message);
    } else {
        mil_refuse(&request, MIL_LSP_PARSE_ERROR, "cannot read a message: %s", error.text);
        respond(server, &request, NULL);
    }
    json_decref(server->message);
    server->message = NULL;
    mil_arena_free(request.arena);
}

static void receive(void *context) {
    mil_server *server = ((delivery *)context)->server;
    mil_put_text(&server->input, ((delivery *)context)->bytes);
    mil_text rest = mil_buffer_text(&server->input), body = {0};
    for (mil_frame_status status; server->state == MIL_SERVER_RUNNING &&
                                  (status = mil_take_frame(&rest, &body)) != MIL_FRAME_INCOMPLETE;)
        handle_frame(server, status, body);
    if (rest.length < server->input.length)
        memmove(server->input.data, rest.data, rest.length);
    server->input.length = rest.length;

    for (size_t i = 0; i < server->documents.count; i++) {
        if (!server->documents.items[i]->is_published) {
            mil_document_check(server->documents.items[i]);
            publish(server, server->documents.items[i]);
        }
    }
}

mil_server_state mil_server_receive(mil_server *server, mil_text bytes, mil_text *output) {
    server->output.length = 0;
    if (server->state == MIL_SERVER_RUNNING &&
        !mil_arena_run(server->arena, receive, &(delivery){server, bytes})) {
        server->state = MIL_SERVER_OUT_OF_MEMORY;
        server->output.length = 0;
    }
    *output = mil_buffer_text(&server->output);
    return server->state;
}

bool mil_server_is_shut_down(const mil_server *server) {
    return server->stage == SHUT_DOWN;
}

mil_server *mil_server_new(bool may_read_files) {
    mil_server *server = calloc(1, sizeof *server);
    if (server && (server->arena = mil_arena_new())) {
        server->input.arena = server->output.arena = server->arena;
        server->may_read_files = may_read_files;
        return server;
    }
    free(server);
    return NULL;
}

void mil_server_free(mil_server *server) {
    if (!server)
        return;
    for (size_t i = 0; i < server->documents.count; i++)
        mil_document_free(server->documents.items[i]);
    json_decref(server->message);
    mil_arena_free(server->arena);
    free(server);
}
