#include "mend/files.h"

#include "file/encoding.h"
#include "fix/relocation.h"
#include "model/weight_file.h"
#include "model/weight_store.h"

static const mil_blob *first_blob(const mil_program *program, bool is_added) {
    for (size_t i = 0; i < program->blobs.count; i++)
        if (mil_blob_is_added(program, program->blobs.items[i]) == is_added)
            return program->blobs.items[i];
    return NULL;
}

bool mil_has_added_weights(const mil_program *mended) {
    return first_blob(mended, true);
}

static mil_program_files text_alone(const mil_program *mended) {
    return (mil_program_files){{mended->source.text, mended->source.length}};
}

static mil_program_files relocated(mil_arena *arena, const mil_program *mended,
                                   const mil_gathering *gathered, const char *path) {
    mil_edits edits = mil_relocation_edits(arena, gathered, mended, path);
    mil_buffer text = {.arena = arena};
    mil_apply_edits(&text, &mended->source, &edits);
    return (mil_program_files){mil_buffer_text(&text), path, mil_gathered_file(gathered)};
}

const char *mil_files_in_place(mil_arena *arena, const mil_program *original,
                               const mil_program *mended, mil_program_files *files) {
    *files = text_alone(mended);
    if (!mil_has_added_weights(mended))
        return NULL;
    const mil_blob *kept = first_blob(mended, false);
    if (!kept && !(kept = first_blob(original, false)))
        return "the text names no weight file that could take the new weights";
    mil_gathering *gathered = mil_gathering_new(arena);
    const char *fault = mil_extend_weights(gathered, mended, kept);
    if (!fault)
        *files = relocated(arena, mended, gathered, kept->path->text);
    return fault;
}

const char *mil_files_of_copy(mil_arena *arena, const mil_program *mended, const char *weights_path,
                              mil_program_files *files) {
    *files = text_alone(mended);
    if (!mended->blobs.count)
        return NULL;
    mil_gathering *gathered = mil_gathering_new(arena);
    const char *fault = mil_gather_weights(gathered, mended);
    if (!fault)
        *files = relocated(arena, mended, gathered, weights_path);
    return fault;
}

const char *mil_weights_file_of(mil_arena *arena, const mil_program *mended,
                                const mil_program_files *files) {
    if (!files->weights_path)
        return NULL;
    mil_symbols paths = {.arena = arena};
    return mil_blob_file(arena, mended,
                         &(mil_blob){.path = mil_intern(&paths, mil_text_of(files->weights_path))});
}

mil_text mil_encoded_text(mil_arena *arena, const mil_program *mended,
                          const mil_program_files *files) {
    mil_buffer bytes = {.arena = arena};
    mil_encode_text(&bytes, files->text, mended->source.encoding);
    return mil_buffer_text(&bytes);
}
