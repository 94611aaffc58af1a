// The public functions that return text.
#include <milgate/ports.h>
#include <stdlib.h>

#include "ast/formatter.h"
#include "ast/printer.h"
#include "report/formats.h"
#include "report/interface_json.h"
#include "report/tree_json.h"

typedef struct {
    mil_buffer out;
    const mil_program *program;
    mil_print_style print_style;
    const char *function;
    const mil_result *result;
    const mil_format *format;
} rendering;

static void print_program(void *context) {
    rendering *job = context;
    switch (job->print_style) {
    case MIL_PRINT_CANONICAL: mil_print_program(&job->out, job->program); break;
    case MIL_PRINT_FORMATTED: mil_format_program(&job->out, job->program); break;
    case MIL_PRINT_JSON: mil_put_tree_json(&job->out, job->program); break;
    }
    mil_buffer_string(&job->out);
}

static void print_interface(void *context) {
    rendering *job = context;
    mil_put_interface_json(&job->out, job->program, job->function);
    mil_buffer_string(&job->out);
}

static void print_result(void *context) {
    rendering *job = context;
    mil_report_one(&job->out, job->format, job->result, (mil_style){.color = false});
    mil_buffer_string(&job->out);
}

static char *render(void (*work)(void *), rendering job) {
    char *text = NULL;
    job.out.arena = mil_arena_new();
    if (job.out.arena && mil_arena_run(job.out.arena, work, &job))
        text = malloc(job.out.length + 1);
    if (text)
        memcpy(text, job.out.data, job.out.length + 1);
    mil_arena_free(job.out.arena);
    return text;
}

char *mil_program_print(const mil_program *program, mil_print_style style) {
    if (!program || !mil_program_is_whole(program))
        return NULL;
    return render(print_program, (rendering){.program = program, .print_style = style});
}

char *mil_program_interface(const mil_program *program, const char *function) {
    return program ? render(print_interface, (rendering){.program = program, .function = function})
                   : NULL;
}

static char *render_result(const mil_result *result, const mil_format *format) {
    return result && format ? render(print_result, (rendering){.result = result, .format = format})
                            : NULL;
}

char *mil_result_render(const mil_result *result, const char *format) {
    return render_result(result, mil_format_named(mil_formats, format));
}

char *mil_result_render_plan(const mil_result *result, const char *format) {
    if (!result || result->route != MIL_ROUTE_COREML)
        return NULL;
    return render_result(result, mil_format_named(mil_plan_formats, format));
}

void mil_string_free(char *string) {
    free(string);
}

const char *mil_version(void) {
    return MILGATE_VERSION;
}
