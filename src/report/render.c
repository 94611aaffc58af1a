// The public functions that return text.
#include "ast/formatter.h"
#include "ast/printer.h"
#include "report/formats.h"
#include "report/interface_json.h"
#include "report/owned_text.h"
#include "report/tree_json.h"
#include <milgate/ports.h>

typedef struct {
    const mil_program *program;
    mil_print_style print_style;
    const char *function;
    const mil_result *result;
    const mil_format *format;
} rendering;

static void put_program(mil_buffer *out, const void *context) {
    const rendering *job = context;
    switch (job->print_style) {
    case MIL_PRINT_CANONICAL: mil_print_program(out, job->program); break;
    case MIL_PRINT_FORMATTED: mil_format_program(out, job->program); break;
    case MIL_PRINT_JSON: mil_put_tree_json(out, job->program); break;
    }
}

static void put_interface(mil_buffer *out, const void *context) {
    const rendering *job = context;
    mil_put_interface_json(out, job->program, job->function);
}

static void put_result(mil_buffer *out, const void *context) {
    const rendering *job = context;
    mil_report_one(out, job->format, job->result, (mil_style){.color = false});
}

char *mil_program_print(const mil_program *program, mil_print_style style) {
    if (!program || !mil_program_is_whole(program))
        return NULL;
    return mil_owned_text(put_program, &(rendering){.program = program, .print_style = style});
}

char *mil_program_interface(const mil_program *program, const char *function) {
    if (!program)
        return NULL;
    return mil_owned_text(put_interface, &(rendering){.program = program, .function = function});
}

static char *render_result(const mil_result *result, const mil_format *format) {
    if (!result || !format)
        return NULL;
    return mil_owned_text(put_result, &(rendering){.result = result, .format = format});
}

char *mil_result_render(const mil_result *result, const char *format) {
    return render_result(result, mil_format_named(mil_formats, format));
}

char *mil_result_render_plan(const mil_result *result, const char *format) {
    if (!result || result->route != MIL_ROUTE_COREML)
        return NULL;
    return render_result(result, mil_format_named(mil_plan_formats, format));
}

const char *mil_version(void) {
    return MILGATE_VERSION;
}
