// Work on one program of a batch, which does not end the batch if memory runs out.
#pragma once

#include "ast/program.h"

typedef struct {
    const char *path;
    mil_program *(*load)(const char *path);
    // Makes its product in `arena`, for the program and its further stages.
    void *(*work)(const void *context, const mil_program *program, mil_arena *arena);
    const void *context;
} cli_program_work;

// Other threads may hold the memory that was lacking, so a second attempt has the machine to
// itself. If that fails too, the work is given an unreadable program that says so.
void *cli_work_on_program(cli_program_work job, mil_arena *arena);
