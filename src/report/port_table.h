// The ports of every function of a whole program and of its further stages.
#pragma once

#include "ast/program.h"

void mil_put_ports_text(mil_buffer *out, const mil_program *program);
void mil_put_ports_json(mil_buffer *out, const mil_program *program);
