#include "lsp/methods.h"

#include "lsp/code_actions.h"
#include "lsp/completion.h"
#include "lsp/hover.h"
#include "lsp/layout.h"
#include "lsp/names.h"

static const char basic_capabilities[] =
    "\"positionEncoding\": \"utf-16\", "
    "\"textDocumentSync\": {\"openClose\": true, \"change\": 2, \"save\": true}, "
    "\"completionProvider\": {\"triggerCharacters\": [\"(\", \"=\", \"\\\"\", \"<\"]}, "
    "\"signatureHelpProvider\": {\"triggerCharacters\": [\"(\", \",\"]}, "
    "\"hoverProvider\": true, \"definitionProvider\": true, \"referencesProvider\": true, "
    "\"documentHighlightProvider\": true, \"documentSymbolProvider\": true, "
    "\"documentFormattingProvider\": true";

void mil_put_capabilities(mil_buffer *out, const mil_client *client) {
    mil_putf(out, "{%s, \"renameProvider\": %s", basic_capabilities,
             client->prepares_renames ? "{\"prepareProvider\": true}" : "true");
    if (client->takes_code_actions)
        mil_put(
            out,
            ", \"codeActionProvider\": {\"codeActionKinds\": [\"quickfix\", \"source.fixAll\"]}");
    mil_put_char(out, '}');
}

static const struct {
    const char *name;
    mil_workspace_handler *handle;
} workspace_methods[] = {
    {"textDocument/didOpen", mil_lsp_did_open},
    {"textDocument/didChange", mil_lsp_did_change},
    {"textDocument/didSave", mil_lsp_did_save},
    {"textDocument/didClose", mil_lsp_did_close},
    {"workspace/didChangeWatchedFiles", mil_lsp_invalidate_all},
    {"workspace/didChangeConfiguration", mil_lsp_invalidate_all},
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

static void ask_document(mil_workspace *workspace, mil_request *request,
                         const document_method *method) {
    if (!mil_workspace_find(workspace, request))
        return;
    const json_t *position = mil_member(request->params, "position");
    if (method->has_position && !mil_read_position(request->document, position, &request->offset)) {
        mil_refuse(request, MIL_LSP_INVALID_PARAMS, "`position` needs a `line` and a `character`");
        return;
    }
    mil_document_check(request->document);
    method->handle(request);
}

void mil_lsp_call(mil_workspace *workspace, mil_request *request, const char *name) {
    for (size_t i = 0; i < MIL_COUNT(workspace_methods); i++) {
        if (strcmp(name, workspace_methods[i].name) == 0) {
            workspace_methods[i].handle(workspace, request);
            return;
        }
    }
    for (size_t i = 0; i < MIL_COUNT(document_methods); i++) {
        if (strcmp(name, document_methods[i].name) == 0) {
            ask_document(workspace, request, &document_methods[i]);
            return;
        }
    }
    mil_refuse(request, MIL_LSP_UNKNOWN_METHOD, "there is no method `%s`",
               mil_excerpt(request->arena, mil_text_of(name)));
}
