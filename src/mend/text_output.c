#include "mend/text_output.h"

#include "file/file.h"
#include "file/metadata.h"
#include "file/path.h"
#include "file/replace.h"
#include "mend/files.h"
#include "model/near_miss.h"
#include "model/weight_file.h"
#include "model/weight_store.h"

// `weights_file` is NULL if there is none to write.
static const char *write_files(mil_arena *arena, mil_file_write text, const char *weights_file,
                               const mil_open_file *weights) {
    mil_replacement *files = MIL_NEW(arena, mil_replacement, 2);
    mil_replacement *order[] = {&files[1], &files[0]}; // a text never names what is not there yet
    const char *at_fault = text.path;
    int error = mil_replacement_open(&files[0], text.path, text.replaces);
    error = error ? error : mil_replacement_write(&files[0], 0, text.content);
    if (!error && weights_file) {
        at_fault = weights_file;
        error = mil_replacement_open(&files[1], weights_file,
                                     (mil_replaceable){.is_kind = mil_is_weight_file});
        error = error ? error : mil_write_copy(files[1].descriptor, weights);
    }
    if (!error) {
        size_t failed = 0;
        error = mil_replacement_commit(order + !weights_file, weights_file ? 2 : 1, &failed);
        at_fault = weights_file && !failed ? weights_file : text.path;
    }
    mil_replacement_discard(&files[0]);
    mil_replacement_discard(&files[1]);
    return error ? mil_arena_printf(arena, "cannot write `%s`: %s", at_fault,
                                    mil_error_text(arena, error))
                 : NULL;
}

const char *mil_write_in_place(mil_arena *arena, const mil_program *original,
                               const mil_program *mended) {
    mil_program_files files;
    const char *fault = mil_files_in_place(arena, original, mended, &files);
    if (fault)
        return fault;
    const char *weights_file = mil_weights_file_of(arena, mended, &files);
    if (weights_file && mil_weights_in_memory(original, weights_file))
        return "the weights are in memory, so they cannot be replaced in place";
    return write_files(arena,
                       (mil_file_write){original->file,
                                        mil_encoded_text(arena, mended, &files),
                                        {.content = original->encoded}},
                       weights_file, files.weights);
}

static bool reads_file(mil_arena *arena, const mil_program *program, const char *file) {
    for (size_t i = 0; i < program->blobs.count; i++)
        if ((!i || program->blobs.items[i]->path != program->blobs.items[i - 1]->path) &&
            mil_is_same_file(mil_blob_file(arena, program, program->blobs.items[i]), file))
            return true;
    return false;
}

// What would need an escape in the text is left out.
static const char *weights_name_for(mil_arena *arena, const char *output) {
    mil_text name = mil_path_name(output);
    mil_buffer stem = {.arena = arena};
    for (size_t i = 0; i + strlen(".mil") < name.length; i++) {
        char c = name.data[i];
        mil_put_char(&stem, c == '"' || c == '\\' || (unsigned char)c < ' ' ? '_' : c);
    }
    mil_put(&stem, ".weights.bin");
    return mil_buffer_string(&stem);
}

const char *mil_write_text_copy(mil_arena *arena, const mil_program *original,
                                const mil_program *mended, const char *output, bool omits_weights) {
    const char *folder = mil_path_folder(arena, output), *name = weights_name_for(arena, output);
    const char *weights_file = mil_path_join(arena, folder, name);
    bool are_at_hand = !original->weight_store && !mil_has_added_weights(mended) &&
                       mil_is_same_file(original->model_path, folder);
    mil_program_files files;
    const char *fault =
        are_at_hand || omits_weights
            ? mil_files_in_place(arena, original, mended, &files)
            : mil_files_of_copy(arena, mended, mil_arena_printf(arena, "@model_path/%s", name),
                                &files);
    if (fault)
        return fault;
    if (files.weights && reads_file(arena, original, weights_file))
        return mil_arena_printf(arena, "cannot write `%s`: the original reads its weights there",
                                weights_file);
    return write_files(arena,
                       (mil_file_write){output,
                                        mil_encoded_text(arena, mended, &files),
                                        {.is_kind = mil_is_program_text}},
                       files.weights ? weights_file : NULL, files.weights);
}
