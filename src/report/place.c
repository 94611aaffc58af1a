#include "report/place.h"

#include "base/buffer.h"

const char *mil_reported_file(const mil_program *program) {
    const char *file = program->file ? program->file : program->path;
    while (file[0] == '.' && file[1] == '/' && file[2] && file[2] != '/')
        file += 2;
    return file;
}

const char *mil_place_in_words(mil_arena *arena, const mil_program *program,
                               const mil_diagnostic *finding) {
    if (!program->source.length || mil_has_own_lines(program))
        return NULL;
    mil_buffer words = {.arena = arena};
    mil_putf(&words, "at line %u of `milgate show`", finding->start.line);
    if (program->stage)
        mil_putf(&words, ", stage %s", program->stage);
    if (finding->function)
        mil_putf(&words, ", in %s", finding->function);
    if (finding->op_name)
        mil_putf(&words, ", op \"%s\"", finding->op_name);
    return mil_buffer_string(&words);
}
