// From graphs to a program, and its files.
#include "ast/printer.h"
#include "builder/builder.h"
#include "file/file.h"
#include "file/replace.h"
#include "graph/edit.h"
#include "model/near_miss.h"

static const mil_function *finish_function(const mil_built_function *function) {
    const mil_input_shapes *shapes = function->enumerated_shapes.items;
    if (shapes)
        mil_graph_enumerate_shapes(function->graph, shapes, shapes,
                                   function->enumerated_shapes.count);
    // The ANE compiler refuses some dead ops, and a mistaken call leaves its constants behind.
    mil_graph_erase_unused(function->graph);
    return mil_graph_function(function->graph);
}

static mil_attributes build_info(mil_builder *b) {
    mil_buffer dict = {.arena = b->arena};
    for (size_t i = 0; i < b->info_keys.count; i++) {
        const mil_symbol *key = b->info_keys.items[i];
        mil_putf(&dict, "%s{\"%s\", \"%s\"}", i ? ", " : "{", key->text,
                 (const char *)key->meaning);
    }
    mil_put_char(&dict, '}');
    mil_types *types = &b->program->types;
    const mil_type *string = mil_tensor_type(types, MIL_STRING, 0, NULL);
    mil_attribute info = {mil_builder_name(b, "buildInfo"),
                          mil_literal_value(mil_pair_type(types, MIL_TYPE_DICT, string, string),
                                            mil_buffer_string(&dict))};
    return (mil_attributes){mil_arena_copy(b->arena, &info, 1, sizeof info), 1};
}

// The text and its weights are replaced together, or not at all.
static int write_files(mil_builder *b, mil_text text) {
    mil_replacement file, *both[] = {&file, &b->weights.file};
    int error =
        mil_replacement_open(&file, b->file, (mil_replaceable){.is_kind = mil_is_program_text});
    if (!error)
        error = mil_replacement_write(&file, 0, text);
    if (!error && b->weight_name)
        error = mil_weight_writer_finish(&b->weights);
    if (!error)
        error = mil_replacement_commit(both, b->weight_name ? 2 : 1, NULL);
    mil_replacement_discard(&file);
    return error;
}

static void *finish(mil_builder *b, const void *request) {
    (void)request;
    mil_program *tree = b->program;
    const mil_built_function *last = mil_builder_function(b);
    if (!mil_graph_output_count(last->graph))
        mil_builder_stop(b, "`%s` has no output", last->name->text);
    if (b->file)
        mil_builder_make_folders(b, b->file);
    b->is_finished = true;
    for (size_t i = 0; i < b->functions.count; i++)
        MIL_PUSH(b->arena, tree->functions, *finish_function(b->functions.items[i]));
    tree->attributes = build_info(b);
    mil_buffer text = {.arena = b->arena};
    mil_print_program(&text, tree);
    mil_put_char(&text, '\n');

    int error = b->file ? write_files(b, mil_buffer_text(&text)) : 0;
    if (error)
        mil_builder_stop(b, "cannot write `%s`%s: %s", b->file,
                         b->weight_name ? " and its weights" : "", mil_error_text(b->arena, error));
    mil_program *program =
        mil_program_parse(b->file ? b->file : tree->path, text.data, text.length);
    if (program && mil_builder_hand_over_weights(b, program))
        return program;
    mil_program_free(program);
    mil_arena_fail(b->arena);
}

mil_program *mil_builder_finish(mil_builder *b) {
    return mil_builder_run(b, finish, NULL);
}
