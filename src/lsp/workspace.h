// The open documents, kept in step with the client's, and the publishing of their diagnostics.
#pragma once

#include "lsp/request.h"

typedef struct {
    mil_arena *arena;
    mil_buffer *output;
    const mil_client *client;
    bool may_read_files;
    MIL_VECTOR(mil_document *) documents;
} mil_workspace;

typedef void mil_workspace_handler(mil_workspace *workspace, mil_request *request);

// The notifications of those names; the last is for any change of a file or a setting.
mil_workspace_handler mil_lsp_did_open, mil_lsp_did_change, mil_lsp_did_save, mil_lsp_did_close,
    mil_lsp_invalidate_all;

// Sets request->document to the one that the parameters name, or refuses the request.
bool mil_workspace_find(mil_workspace *workspace, mil_request *request);
// Checks each document that has changed, and sends its diagnostics.
void mil_workspace_publish(mil_workspace *workspace);
void mil_workspace_close_all(mil_workspace *workspace);
