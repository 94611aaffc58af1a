#include "mend/interface.h"

#include "ast/printer.h"
#include "check/target/flow.h"
#include "file/path.h"
#include "runtime/pipeline.h"
#include "verify/counterparts.h"

typedef struct {
    mil_arena *arena, *scratch;
    const mil_program *model, *stage; // before
    const mil_function *function;
    mil_symbols stage_counts; // each port's name means how many stages have it
    mil_interface_changes out;
} comparing;

typedef struct {
    mil_host_ports inputs, outputs; // the states are among both
    mil_port_index input_index, output_index;
} ports;

static ports ports_of(mil_arena *arena, const mil_function *function) {
    ports found = {0};
    const mil_block *block = mil_function_block(function);
    mil_host_port *all = MIL_NEW(arena, mil_host_port, function->input_count + block->output_count);
    for (uint32_t i = 0; i < function->input_count; i++, all++) {
        all->variable = &function->inputs[i];
        MIL_PUSH(arena, found.inputs, all);
        if (mil_is_state(all->variable))
            MIL_PUSH(arena, found.outputs, all);
    }
    for (uint32_t i = 0; i < block->output_count; i++, all++) {
        all->variable = block->outputs[i].variable;
        MIL_PUSH(arena, found.outputs, all);
    }
    found.input_index = mil_index_ports(arena, &found.inputs);
    found.output_index = mil_index_ports(arena, &found.outputs);
    return found;
}

static const char *name_of(const mil_host_port *port) {
    return port->variable->name->text;
}

// Ports that the model depends on

static void count_ports(comparing *job, const mil_program *stage) {
    mil_symbols own = {.arena = job->scratch};
    for (size_t f = 0; f < stage->functions.count; f++) {
        ports all = ports_of(job->scratch, &stage->functions.items[f]);
        for (size_t i = 0; i < all.inputs.count + all.outputs.count; i++) {
            mil_text name = mil_text_of(name_of(i < all.inputs.count
                                                    ? all.inputs.items[i]
                                                    : all.outputs.items[i - all.inputs.count]));
            if (mil_symbol_find(&own, name))
                continue;
            mil_intern(&own, name);
            mil_symbol *count = mil_intern(&job->stage_counts, name);
            count->meaning = count->meaning ? count->meaning : MIL_NEW(job->scratch, size_t, 1);
            ++*(size_t *)count->meaning;
        }
    }
}

// Any port may lead to a stage that is no ML Program.
static bool is_needed(const comparing *job, const char *name) {
    const mil_symbol *count = mil_symbol_find(&job->stage_counts, mil_text_of(name));
    const mil_classifier *classifier = job->stage->classifier;
    return (classifier && strcmp(classifier->scores, name) == 0) ||
           (!mil_is_spare_program(job->stage) &&
            (job->model->foreign_stage || (count && *(const size_t *)count->meaning > 1)));
}

// Wording

// `port` may be NULL.
static MIL_PRINTF(3, 4) void add_change(comparing *job, const char *port, const char *format, ...) {
    mil_buffer text = {.arena = job->arena};
    if (job->stage->stage)
        mil_putf(&text, "in stage `%s`, ", job->stage->stage);
    if (job->function && job->stage->functions.count > 1)
        mil_putf(&text, "in `%s`, ", job->function->name->text);
    va_list arguments;
    va_start(arguments, format);
    const char *change = mil_arena_vprintf(job->scratch, format, arguments);
    va_end(arguments);
    mil_put(&text, change);
    MIL_PUSH(job->arena, job->out.changes, mil_buffer_string(&text));
    if (port && !job->out.needed_port && is_needed(job, port))
        job->out.needed_port = mil_arena_strdup(job->arena, port);
}

static const char *names_of(mil_arena *arena, const mil_host_ports *parts) {
    if (parts->count == 1)
        return mil_arena_printf(arena, "`%s`", name_of(parts->items[0]));
    return mil_arena_printf(arena, "`%s` %s `%s`", name_of(parts->items[0]),
                            parts->count == 2 ? "and" : "to", name_of(MIL_LAST(*parts)));
}

static uint32_t split_axis(const mil_type *whole, const mil_type *part) {
    uint32_t axis = 0;
    while (axis + 1 < whole->rank && axis < part->rank && whole->dims[axis] == part->dims[axis])
        axis++;
    return axis;
}

static void compare_types(comparing *job, const char *role, const mil_variable *before,
                          const mil_variable *after) {
    if (before->type && after->type && !mil_type_agrees(before->type, after->type))
        add_change(job, before->name->text, "%s `%s` is now `%s`, and was `%s`", role,
                   before->name->text,
                   mil_type_string(job->scratch, after->type, MIL_VERSION_LATEST),
                   mil_type_string(job->scratch, before->type, MIL_VERSION_LATEST));
}

static void compare_input(comparing *job, const mil_variable *input, const ports *before,
                          const ports *after) {
    const char *name = input->name->text;
    const mil_host_port *now = mil_indexed_port(&after->input_index, name);
    if (!now) {
        add_change(job, name, "input `%s` is gone", name);
    } else if (mil_is_in_digits(now->variable->type, input->type)) {
        add_change(job, name,
                   "input `%s` is now `%s`: pass its quotients by %d, and then its remainders",
                   name, mil_type_string(job->scratch, now->variable->type, MIL_VERSION_LATEST),
                   MIL_DIGIT_BASE);
    } else if (!mil_is_state(input) || mil_is_state(now->variable)) {
        compare_types(job, "input", input, now->variable);
    } else {
        mil_host_ports parts = mil_counterparts(&after->output_index, name, &before->output_index);
        add_change(job, name, "state `%s` is now an input: pass zeros%s%s", name,
                   parts.count ? " at first, and then the last output " : "",
                   parts.count ? names_of(job->scratch, &parts) : "");
    }
}

static void compare_output(comparing *job, const mil_variable *output, const ports *before,
                           const ports *after) {
    const char *name = output->name->text;
    mil_host_ports parts = mil_counterparts(&after->output_index, name, &before->output_index);
    const mil_variable *first = parts.count ? parts.items[0]->variable : NULL;
    if (!first)
        add_change(job, name, "output `%s` is gone", name);
    else if (parts.count > 1 && output->type && first->type)
        add_change(job, name, "output `%s` is split: join %s, in order, along axis %u", name,
                   names_of(job->scratch, &parts), split_axis(output->type, first->type));
    else if (strcmp(first->name->text, name) != 0)
        add_change(job, name, "output `%s` is now named `%s`", name, first->name->text);
    else
        compare_types(job, "output", output, first);
}

static bool has_ranges(const mil_function *function) {
    return function->flexible && function->flexible->ranges.count;
}

static void compare_functions(comparing *job, const mil_function *function) {
    ports before = ports_of(job->scratch, job->function), after = ports_of(job->scratch, function);
    for (size_t i = 0; i < before.inputs.count; i++)
        compare_input(job, before.inputs.items[i]->variable, &before, &after);
    for (size_t i = 0; i < after.inputs.count; i++)
        if (!mil_indexed_port(&before.input_index, name_of(after.inputs.items[i])))
            add_change(job, NULL, "input `%s` is new", name_of(after.inputs.items[i]));
    for (size_t i = 0; i < before.outputs.count; i++)
        if (!mil_is_state(before.outputs.items[i]->variable))
            compare_output(job, before.outputs.items[i]->variable, &before, &after);
    if (has_ranges(job->function) && !has_ranges(function))
        add_change(job, job->function->flexible->ranges.items[0].input->text,
                   "the inputs take enumerated shapes, and no range: pad them to one that "
                   "`milgate ports` lists");
}

static void compare_specifications(comparing *job, const mil_program *after) {
    const mil_description *was = job->stage->description, *now = after->description;
    if (was && now && now->specification > was->specification)
        add_change(job, NULL,
                   "the package's specification is now %d, and was %d: its new ports need iOS %d",
                   now->specification, was->specification,
                   now->specification - mil_specification_of(MIL_IOS15) + 15);
}

// Only Apple's compiler can write the file in which a bundle describes its ports to Core ML.
static void note_stale_description(comparing *job) {
    const mil_program *model = job->model;
    if (model->origin == MIL_FROM_TEXT && model->file && job->out.changes.count &&
        mil_is_file(mil_path_join(job->scratch, model->model_path, "coremldata.bin")))
        MIL_PUSH(
            job->arena, job->out.changes,
            "for Core ML, write a .mlpackage: a bundle's `coremldata.bin` keeps the old ports");
}

mil_interface_changes mil_compare_interfaces(mil_arena *arena, const mil_program *before,
                                             const mil_program *after) {
    comparing job = {arena, mil_arena_child(arena), before};
    job.stage_counts.arena = job.scratch;
    for (const mil_program *stage = before; before->next_stage && stage; stage = stage->next_stage)
        if (!mil_is_spare_program(stage) && mil_program_is_whole(stage))
            count_ports(&job, stage);
    for (job.stage = before; job.stage;
         job.stage = job.stage->next_stage, after = after->next_stage) {
        if (!mil_program_is_whole(job.stage) || !mil_program_is_whole(after))
            continue;
        for (size_t i = 0; i < job.stage->functions.count && i < after->functions.count; i++) {
            job.function = &job.stage->functions.items[i];
            compare_functions(&job, &after->functions.items[i]);
        }
        job.function = NULL;
        compare_specifications(&job, after);
    }
    note_stale_description(&job);
    mil_arena_free(job.scratch);
    return job.out;
}
