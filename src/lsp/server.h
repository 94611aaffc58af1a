// The language server, as a function from the client's bytes to its own. It reads no stream
// itself, so a test or a fuzzer can drive it as `milgate lsp` does.
#pragma once

#include "base/text.h"

typedef struct mil_server mil_server;

typedef enum {
    MIL_SERVER_RUNNING,
    MIL_SERVER_FINISHED,  // `exit` came after `shutdown`
    MIL_SERVER_ABANDONED, // `exit` came without
    MIL_SERVER_OUT_OF_MEMORY,
} mil_server_state;

// NULL if memory ran out. Without `may_read_files`, it opens no `.milgaterc` and no weight file.
mil_server *mil_server_new(bool may_read_files);
void mil_server_free(mil_server *server);

// Takes any bytes, cut anywhere. Answers each message that they complete, then publishes the
// diagnostics of the documents that changed. The output lasts until the next call.
mil_server_state mil_server_receive(mil_server *server, mil_text bytes, mil_text *output);
// Whether the client has asked for `shutdown`.
bool mil_server_is_shut_down(const mil_server *server);
