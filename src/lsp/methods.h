// What the server does between `initialize` and `shutdown`.
#pragma once

#include "lsp/workspace.h"

// The JSON that tells a client of those methods that it can use.
void mil_put_capabilities(mil_buffer *out, const mil_client *client);

// Refuses the request if there is no such method.
void mil_lsp_call(mil_workspace *workspace, mil_request *request, const char *name);
