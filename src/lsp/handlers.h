// The requests about a document.
#pragma once

#include "lsp/request.h"

// findings.c. The first writes the parameters of `publishDiagnostics`.
mil_handler mil_lsp_diagnostics, mil_lsp_code_actions;
// completion.c
mil_handler mil_lsp_completion;
// hover.c
mil_handler mil_lsp_hover, mil_lsp_signature_help;
// names.c
mil_handler mil_lsp_definition, mil_lsp_references, mil_lsp_highlights, mil_lsp_prepare_rename,
    mil_lsp_rename;
// layout.c
mil_handler mil_lsp_symbols, mil_lsp_formatting;
