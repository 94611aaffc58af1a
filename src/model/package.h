// A .mlpackage folder and a .mlmodel file. Call both under mil_arena_run.
#pragma once

#include "ast/program.h"

void mil_load_package(mil_program *program, const char *folder);
void mil_load_model_file(mil_program *program, const char *file);
