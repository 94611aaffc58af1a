// revise_package ORIGINAL OUTPUT TEXT…
//
// Writes a package with a text in the place of each of its stages, as mending does. The texts are
// read as if they lay beside the original's protobuf.
#include <stdio.h>

#include "base/limits.h"
#include "file/file.h"
#include "model/package_writer.h"
#include "model/stages.h"

typedef struct {
    mil_program *original, *revised[MIL_MAX_STAGES];
    char **arguments;
    const char *fault;
} job;

static void revise(void *context) {
    job *work = context;
    mil_arena *arena = work->original->arena;
    char **paths = work->arguments + 1;
    for (size_t i = 0; paths[i]; i++) {
        mil_text text;
        if (mil_read_file(arena, paths[i], MIL_MAX_TEXT_BYTES, &text))
            return;
        work->revised[i] = mil_program_parse(work->original->file, text.data, text.length);
        if (!work->revised[i] || !mil_program_is_whole(work->revised[i]))
            return;
    }
    work->fault = mil_write_package(
        arena, &(mil_packing){work->original, (const mil_program *const *)work->revised,
                              work->arguments[0], .may_lack_weights = true});
}

int main(int count, char **arguments) {
    if (count < 3)
        return 2;
    job work = {mil_program_load(arguments[1]), .arguments = arguments + 2,
                .fault = "cannot read the input"};
    if (work.original)
        mil_arena_run(work.original->arena, revise, &work);
    int status = work.fault != NULL;
    if (work.fault)
        fprintf(stderr, "%s\n", work.fault);
    for (size_t i = 0; i < MIL_MAX_STAGES; i++)
        mil_program_free(work.revised[i]);
    mil_program_free(work.original);
    return status;
}
