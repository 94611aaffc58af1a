// What a client has declared that it understands. The server sends it nothing else.
#pragma once

#include "lsp/wire.h"

typedef struct {
    bool watches_files;
    bool takes_related_places, takes_versions; // in diagnostics
    bool takes_markdown;                       // in a hover
    bool takes_label_offsets;                  // in signature help
    bool takes_any_item_kind;                  // in completion; else only those of LSP 2
    bool takes_code_actions, takes_preferred_actions;
    bool nests_symbols;
    bool prepares_renames;
} mil_client;

// From the `capabilities` of an `initialize` request.
mil_client mil_client_of(const json_t *capabilities);
