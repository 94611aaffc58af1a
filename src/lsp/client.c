#include "lsp/client.h"

static bool is_declared(const json_t *capabilities, const char *path) {
    return json_is_true(mil_member(capabilities, path));
}

mil_client mil_client_of(const json_t *capabilities) {
    const json_t *text = mil_member(capabilities, "textDocument");
    return (mil_client){
        .watches_files =
            is_declared(capabilities, "workspace.didChangeWatchedFiles.dynamicRegistration"),
        .takes_related_places = is_declared(text, "publishDiagnostics.relatedInformation"),
        .takes_versions = is_declared(text, "publishDiagnostics.versionSupport"),
        .takes_markdown = mil_lists_string(mil_member(text, "hover.contentFormat"), "markdown"),
        .takes_label_offsets = is_declared(
            text, "signatureHelp.signatureInformation.parameterInformation.labelOffsetSupport"),
        // A client that lists its kinds promises to cope with any other.
        .takes_any_item_kind =
            json_is_array(mil_member(text, "completion.completionItemKind.valueSet")),
        .takes_code_actions =
            json_is_object(mil_member(text, "codeAction.codeActionLiteralSupport")),
        .takes_preferred_actions = is_declared(text, "codeAction.isPreferredSupport"),
        .nests_symbols = is_declared(text, "documentSymbol.hierarchicalDocumentSymbolSupport"),
        .prepares_renames = is_declared(text, "rename.prepareSupport"),
    };
}
