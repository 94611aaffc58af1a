// Text that the public API hands to its caller, who frees it with mil_string_free.
#pragma once

#include "base/buffer.h"

// What `put` writes. NULL if memory ran out.
char *mil_owned_text(void (*put)(mil_buffer *out, const void *context), const void *context);
