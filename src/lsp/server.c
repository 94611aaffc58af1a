#include "lsp/server.h"

#include <stdlib.h>

#include "lsp/jsonrpc.h"
#include "lsp/methods.h"

typedef enum { STARTING, SERVING, SHUT_DOWN } stage;

struct mil_server {
    mil_arena *arena;
    mil_buffer input, output;
    mil_workspace workspace;
    mil_client client;
    stage stage;
    mil_server_state state;
    json_t *message; // kept here, so that it is freed after a failed allocation too
};

typedef struct {
    mil_server *server;
    mil_text bytes;
} delivery;

static const char watch_request[] =
    "{\"jsonrpc\": \"2.0\", \"id\": \"watch\", \"method\": \"client/registerCapability\", "
    "\"params\": {\"registrations\": [{\"id\": \"watch\", "
    "\"method\": \"workspace/didChangeWatchedFiles\", \"registerOptions\": {\"watchers\": "
    "[{\"globPattern\": \"**/.milgaterc\"}, {\"globPattern\": \"**/*.tsv\"}, "
    "{\"globPattern\": \"**/weights/*\"}]}}]}}";

static void initialize(mil_server *server, mil_request *request) {
    server->client = mil_client_of(mil_member(request->params, "capabilities"));
    server->stage = SERVING;
    mil_buffer *out = request->result->out;
    mil_put(out, "{\"capabilities\": ");
    mil_put_capabilities(out, &server->client);
    mil_putf(out, ", \"serverInfo\": {\"name\": \"milgate\", \"version\": \"%s\"}}", mil_version());
}

static void start_watching(mil_server *server) {
    if (server->client.watches_files)
        mil_put_frame(&server->output, mil_text_of(watch_request));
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
    else if (is_initialize)
        initialize(server, request);
    else if (strcmp(name, "initialized") == 0)
        start_watching(server);
    else if (strcmp(name, "shutdown") == 0)
        server->stage = SHUT_DOWN;
    else
        mil_lsp_call(&server->workspace, request, name);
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
        mil_put_response(&server->output, request, id);
    else if (request->error_code == MIL_LSP_INVALID_PARAMS)
        mil_put_error_log(&server->output, request);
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
        mil_put_response(&server->output, &request, NULL);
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
    mil_workspace_publish(&server->workspace);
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
        server->workspace =
            (mil_workspace){server->arena, &server->output, &server->client, may_read_files};
        return server;
    }
    free(server);
    return NULL;
}

void mil_server_free(mil_server *server) {
    if (!server)
        return;
    mil_workspace_close_all(&server->workspace);
    json_decref(server->message);
    mil_arena_free(server->arena);
    free(server);
}
