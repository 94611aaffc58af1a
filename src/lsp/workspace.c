#include "lsp/workspace.h"

#include "base/limits.h"
#include "lsp/diagnostics.h"
#include "lsp/jsonrpc.h"

static void publish(mil_workspace *workspace, mil_document *document) {
    mil_buffer params = {.arena = mil_arena_child(workspace->arena)};
    mil_lsp_diagnostics(&(mil_request){.client = workspace->client,
                                       .arena = params.arena,
                                       .document = document,
                                       .result = &(mil_json){.out = &params}});
    mil_put_notification(workspace->output, "textDocument/publishDiagnostics", &params);
    document->is_published = true;
    mil_arena_free(params.arena);
}

void mil_lsp_invalidate_all(mil_workspace *workspace, mil_request *request) {
    (void)request;
    for (size_t i = 0; i < workspace->documents.count; i++)
        mil_document_invalidate(workspace->documents.items[i]);
}

// The count of documents if it is not open.
static size_t index_of(const mil_workspace *workspace, const mil_request *request) {
    const char *uri = json_string_value(mil_member(request->params, "textDocument.uri"));
    size_t i = 0;
    while (i < workspace->documents.count &&
           (!uri || strcmp(workspace->documents.items[i]->uri, uri) != 0))
        i++;
    return i;
}

bool mil_workspace_find(mil_workspace *workspace, mil_request *request) {
    size_t i = index_of(workspace, request);
    if (i < workspace->documents.count)
        request->document = workspace->documents.items[i];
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

void mil_lsp_did_open(mil_workspace *workspace, mil_request *request) {
    const json_t *item = mil_member(request->params, "textDocument");
    const char *uri = json_string_value(mil_member(item, "uri"));
    if (!uri || !json_is_string(mil_member(item, "text"))) {
        mil_refuse(request, MIL_LSP_INVALID_PARAMS, "a document needs a `uri` and a `text`");
        return;
    }
    if (index_of(workspace, request) == workspace->documents.count) {
        mil_document *document = mil_document_new(workspace->arena, uri, workspace->may_read_files);
        MIL_PUSH(workspace->arena, workspace->documents, document);
    }
    mil_workspace_find(workspace, request);
    apply_change(request, item);
}

void mil_lsp_did_change(mil_workspace *workspace, mil_request *request) {
    const json_t *changes = mil_member(request->params, "contentChanges");
    mil_workspace_find(workspace, request);
    for (size_t i = 0; i < json_array_size(changes) && !request->error; i++)
        apply_change(request, json_array_get(changes, i));
}

void mil_lsp_did_save(mil_workspace *workspace, mil_request *request) {
    if (mil_workspace_find(workspace, request))
        mil_document_invalidate(request->document);
}

void mil_lsp_did_close(mil_workspace *workspace, mil_request *request) {
    if (!mil_workspace_find(workspace, request))
        return;
    mil_document_invalidate(request->document);
    publish(workspace, request->document);
    workspace->documents.items[index_of(workspace, request)] = MIL_LAST(workspace->documents);
    workspace->documents.count--;
    mil_document_free(request->document);
}

void mil_workspace_publish(mil_workspace *workspace) {
    for (size_t i = 0; i < workspace->documents.count; i++) {
        if (!workspace->documents.items[i]->is_published) {
            mil_document_check(workspace->documents.items[i]);
            publish(workspace, workspace->documents.items[i]);
        }
    }
}

void mil_workspace_close_all(mil_workspace *workspace) {
    for (size_t i = 0; i < workspace->documents.count; i++)
        mil_document_free(workspace->documents.items[i]);
    workspace->documents.count = 0;
}
