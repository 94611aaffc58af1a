#include "cli/input_files.h"

#include "ast/printer.h"
#include "eval/difference.h"
#include "file/file.h"
#include "runtime/choice.h"
#include "runtime/features.h"
#include "runtime/name_list.h"
#include "runtime/pixels.h"
#include "runtime/port.h"
#include "verify/cases.h"

// One file on its way to an input. The functions return NULL, or what is wrong.
typedef struct {
    mil_arena *arena, *scratch;
    mil_model_input input;
    mil_named_tensor value;
} reading;

static const mil_model_feature *feature_of(mil_arena *arena, mil_model_input input) {
    return mil_input_feature(arena, input.stage->program, input.stage->function,
                             input.variable->name->text);
}

static const char *cannot_read(const reading *job, const char *why) {
    return mil_arena_printf(job->arena, "cannot read `%s`: %s", job->value.file, why);
}

static const char *choose_pixels(const reading *job, mil_pixel_kind *pixels) {
    const char *name = job->value.name;
    const mil_model_feature *feature = feature_of(job->scratch, job->input);
    *pixels = mil_pixels_by_shape(job->input.variable);
    if (!*pixels || (feature && feature->kind != MIL_HOLDS_IMAGE))
        return mil_arena_printf(job->arena,
                                "`%s` is an image, but input `%s` is an array; prepare it as the "
                                "model expects, and save it with numpy.save",
                                job->value.file, name);
    if (feature && feature->pixels)
        *pixels = feature->pixels;
    else
        cli_complain(job->arena,
                     "note: the model does not say what image `%s` is, so it is given %s levels "
                     "from 0 to 255",
                     name, *pixels == MIL_PIXELS_RGB ? "RGB" : "grey");
    return NULL;
}

static void note_changes(const reading *job, const mil_image *image, mil_image_size size) {
    const char *file = job->value.file;
    if (image->was_turned)
        cli_complain(job->arena, "note: `%s` is turned upright, as its Exif orientation asks",
                     file);
    if (image->had_transparency)
        cli_complain(job->arena, "note: the transparency of `%s` is ignored", file);
    int64_t width = (int64_t)image->width, height = (int64_t)image->height;
    if (size.width != width || size.height != height)
        cli_complain(job->arena, "note: `%s` is %s from %zux%zu to %lldx%lld for input `%s`", file,
                     size.width * height == size.height * width ? "scaled" : "stretched",
                     image->width, image->height, (long long)size.width, (long long)size.height,
                     job->value.name);
}

static const char *read_image(reading *job, mil_text bytes) {
    mil_pixel_kind pixels;
    const char *fault = choose_pixels(job, &pixels);
    if (fault)
        return fault;
    mil_image image;
    if ((fault = mil_image_parse(job->scratch, bytes, &image)))
        return cannot_read(job, fault);
    mil_image_size size = mil_nearest_size(job->input.stage->function, job->input.variable, &image);
    if (size.width < 1 || size.height < 1 || size.width > MIL_MAX_PIXELS / size.height)
        return mil_arena_printf(
            job->arena, "input `%s` takes %lldx%lld pixels, but an image has 1 to %d",
            job->value.name, (long long)size.width, (long long)size.height, MIL_MAX_PIXELS);
    note_changes(job, &image, size);
    job->value.tensor = mil_image_tensor(job->arena, &image, pixels, size);
    return NULL;
}

static bool is_image(mil_arena *arena, mil_model_input input) {
    const mil_model_feature *feature = feature_of(arena, input);
    return feature && feature->kind == MIL_HOLDS_IMAGE;
}

static const char *read_file(reading *job) {
    mil_text bytes;
    int error = mil_read_file(job->scratch, job->value.file, SIZE_MAX / 8, &bytes);
    if (error)
        return cannot_read(job, mil_error_text(job->scratch, error));
    if (mil_is_image_file(bytes))
        return read_image(job, bytes);
    if (!mil_is_npy_file(bytes) && is_image(job->scratch, job->input))
        return cannot_read(job, "it is not a PNG, JPEG or .npy file");
    const char *fault = mil_npy_parse(job->arena, bytes, &job->value.tensor);
    return fault ? cannot_read(job, fault) : NULL;
}

static const mil_model_input *input_named(mil_model_inputs inputs, const char *name) {
    for (size_t i = 0; i < inputs.count; i++)
        if (strcmp(inputs.items[i].variable->name->text, name) == 0)
            return &inputs.items[i];
    return NULL;
}

static const char *no_such_input(mil_arena *arena, const mil_stage_list *stages,
                                 mil_model_inputs inputs, const char *name) {
    mil_buffer names = {.arena = arena};
    for (size_t i = 0; i < inputs.count; i++)
        mil_put_choice(&names, i, inputs.count, inputs.items[i].variable->name->text);
    const char *owner = stages->count > 1
                            ? "the pipeline"
                            : mil_arena_printf(arena, "`%s`", stages->items->function->name->text);
    return mil_arena_printf(arena, "%s has no input `%s`; it takes %s", owner, name,
                            inputs.count ? mil_buffer_string(&names) : "none");
}

static const char *read_setting(mil_arena *arena, const char *setting, const mil_stage_list *stages,
                                mil_model_inputs inputs, mil_named_tensors *given) {
    const char *equals = strchr(setting, '=');
    if (!equals || equals == setting || !equals[1])
        return mil_arena_printf(arena, "--input takes NAME=FILE, not `%s`", setting);
    const char *name = mil_arena_string(arena, setting, (size_t)(equals - setting));
    if (mil_tensor_named(*given, name))
        return mil_arena_printf(arena, "input `%s` is given twice", name);
    const mil_model_input *input = input_named(inputs, name);
    if (!input)
        return no_such_input(arena, stages, inputs, name);
    reading job = {arena, mil_arena_child(arena), *input, {name, .file = equals + 1}};
    const char *fault = mil_require_passable(arena, input->variable);
    if (!fault && !(fault = read_file(&job)))
        fault = mil_convert_for_input(arena, job.input.variable, &job.value);
    mil_arena_free(job.scratch);
    MIL_PUSH(arena, *given, job.value);
    return fault;
}

bool cli_read_inputs(const cli_call *call, const mil_stage_list *stages, mil_named_tensors *given) {
    mil_model_inputs inputs = mil_inputs_of_model(call->arena, stages);
    mil_strings settings = cli_values(call, "input");
    const char *fault = NULL;
    for (size_t i = 0; !fault && i < settings.count; i++)
        fault = read_setting(call->arena, settings.items[i], stages, inputs, given);
    return !fault || !cli_complain(call->arena, "%s", fault);
}

static bool takes_inputs(const cli_call *call, const mil_function *function) {
    mil_strings settings = cli_values(call, "input");
    for (size_t i = 0; i < settings.count; i++) {
        const char *setting = settings.items[i];
        if (!mil_input_named(function,
                             mil_arena_string(call->arena, setting, strcspn(setting, "="))))
            return false;
    }
    return true;
}

// The files are read for the default function, unless only another has such inputs.
static void choose_reader(const cli_call *call, mil_model_stage *stage) {
    const mil_program *program = stage->program;
    for (size_t i = 0; !takes_inputs(call, stage->function) && i < program->functions.count; i++)
        if (takes_inputs(call, &program->functions.items[i]))
            stage->function = &program->functions.items[i];
}

bool cli_read_model_inputs(const cli_call *call, const mil_program *model, const char *function,
                           cli_arrays *inputs) {
    for (const mil_program *stage = model; stage; stage = stage->next_stage)
        if (mil_diagnostics_invalidate(&stage->diagnostics))
            return cli_read_arrays(call, "input", inputs);
    mil_stage_list stages;
    const char *fault = mil_stages_to_verify(call->arena, model, function, &stages);
    if (fault)
        return !cli_complain(call->arena, "%s", fault);
    if (!function && stages.count == 1)
        choose_reader(call, stages.items);
    mil_named_tensors given = {0};
    if (!cli_read_inputs(call, &stages, &given))
        return false;
    for (size_t i = 0; i < given.count; i++)
        MIL_PUSH(call->arena, *inputs, mil_array_of(given.items[i].name, &given.items[i].tensor));
    return true;
}

bool cli_read_arrays(const cli_call *call, const char *flag, cli_arrays *arrays) {
    for (size_t i = 0; i < call->settings.count; i++) {
        const char *value = call->settings.items[i].value, *equals = strchr(value, '=');
        if (strcmp(call->settings.items[i].name, flag) != 0)
            continue;
        if (!equals || equals == value || !equals[1])
            return !cli_complain(call->arena, "--%s takes NAME=FILE.npy, not `%s`", flag, value);
        mil_host_tensor tensor;
        const char *fault = mil_npy_read(call->arena, equals + 1, &tensor);
        if (fault)
            return !cli_complain(call->arena, "cannot read `%s`: %s", equals + 1, fault);
        MIL_PUSH(
            call->arena, *arrays,
            mil_array_of(mil_arena_string(call->arena, value, (size_t)(equals - value)), &tensor));
    }
    return true;
}

static const char *require_input(mil_arena *arena, mil_model_input input, mil_named_tensors given) {
    const char *name = input.variable->name->text;
    const char *fault = mil_require_passable(arena, input.variable);
    if (fault || mil_tensor_named(given, name) ||
        mil_is_optional(input.stage->function, input.variable))
        return fault;
    if (is_image(arena, input))
        return mil_arena_printf(arena, "image `%s` is missing; give it as --input %s=FILE.png",
                                name, name);
    const mil_type *type = input.variable->type;
    return mil_arena_printf(
        arena, "input `%s` is missing; give it as --input %s=FILE.npy, holding %s %s", name, name,
        mil_dtype_name(type->dtype), mil_dims_string(arena, type->dims, type->rank));
}

bool cli_require_inputs(mil_arena *arena, const mil_stage_list *stages, mil_named_tensors given) {
    mil_model_inputs inputs = mil_inputs_of_model(arena, stages);
    const char *fault = NULL;
    for (size_t i = 0; !fault && i < inputs.count; i++)
        fault = require_input(arena, inputs.items[i], given);
    return !fault || !cli_complain(arena, "%s", fault);
}
