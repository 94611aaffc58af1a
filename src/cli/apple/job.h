// What the command and its worker say to each other. Both are the same executable.
#pragma once

#include "cli/tensors.h"

typedef enum { CLI_PROBE, CLI_PROBE_OFFLINE, CLI_COMPILE, CLI_COMPILE_OFFLINE, CLI_RUN } cli_task;

typedef struct {
    cli_task task;
    double patience;           // the worker gives up by itself if its parent is gone
    const char *folder;        // the staged one
    const char *output_folder; // offline
    const char *chip;          // to compile for offline; or in the reply, this Mac's
    cli_run run;

    const char *step; // the last that the worker began, such as "loading"
    mil_outcome outcome;
} cli_job;

// A reply is any number of steps, and then the answer.
void cli_put_request(mil_buffer *out, const cli_job *job);
void cli_put_step(mil_buffer *out, const char *step);
void cli_put_answer(mil_buffer *out, const cli_job *job);

// These allocate from the arena of the job's outcome. False if the message is cut short.
bool cli_take_request(mil_text message, cli_job *job);
bool cli_take_reply(mil_text message, cli_job *job);
