// The `passed` format: the paths of the programs that pass, for another command's --files-from.
#include "model/path_list.h"
#include "report/format.h"

static void put_program(mil_buffer *out, const mil_result *result, mil_style style) {
    (void)style;
    const mil_program *program = result->program;
    // One stage of a pipeline may pass where another fails. A stage has a path of its own only if
    // it is a text file.
    if (!mil_result_ok(result) || (program->stage && program->origin != MIL_FROM_TEXT))
        return;
    mil_put_listed_path(out, program->stage ? program->file : program->path);
}

const mil_format mil_format_passed = {.name = "passed", .program = put_program};
