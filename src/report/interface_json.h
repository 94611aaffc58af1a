// What mil_program_interface gives.
#pragma once

#include "ast/program.h"
#include "base/buffer.h"

void mil_put_interface_json(mil_buffer *out, const mil_program *model, const char *function);
