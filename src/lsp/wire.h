// Messages on the wire: a Content-Length header, an empty line, and JSON.
#pragma once

#include <jansson.h>

#include "base/buffer.h"

enum { MIL_MAX_MESSAGE_BYTES = 512 << 20 };

typedef enum { MIL_FRAME_INCOMPLETE, MIL_FRAME_MALFORMED, MIL_FRAME_READY } mil_frame_status;

// Takes the next message off the front of *input, and whatever junk precedes it.
mil_frame_status mil_take_frame(mil_text *input, mil_text *body);
void mil_put_frame(mil_buffer *out, mil_text body);

// NULL if it is not JSON. The caller drops the reference.
json_t *mil_decode_message(mil_arena *arena, mil_text body, json_error_t *error);

// The member at a path such as "textDocument.uri"; NULL if any part of it is missing.
json_t *mil_member(const json_t *object, const char *path);
bool mil_lists_string(const json_t *array, const char *string);
