#include "ane/model.h"

#include "ane/folder.h"
#include "ane/foundation.h"
#include "ane/host.h"
#include "ane/request.h"
#include "ane/stage.h"
#include "driver/result.h"
#include "file/creation.h"

static const char NO_MEMORY[] = "out of memory";

typedef struct {
    mil_ane_model *model;
    mil_ane_action *action;
    const void *arguments;
} call;

static void perform(void *context) {
    const call *job = context;
    mil_ane_model *model = job->model;
    if (!job->action(model, job->arguments, &model->outcome))
        model->error = mil_outcome_text(&model->outcome);
}

static void perform_in_pool(void *context) {
    mil_ane_model *model = ((const call *)context)->model;
    model->outcome.arena = mil_arena_child(model->arena);
    if (model->device.client)
        mil_with_pool(&model->device.objc, model->arena, perform, context);
    else
        perform(context);
}

mil_ane_status mil_ane_perform(mil_ane_model *model, mil_ane_action *action,
                               const void *arguments) {
    if (!model)
        return MIL_ANE_NO_RESOURCE;
    mil_arena_free(model->outcome.arena);
    model->outcome = (mil_outcome){0};
    model->error = "";
    if (!mil_arena_run(model->arena, perform_in_pool, &(call){model, action, arguments})) {
        model->outcome = (mil_outcome){model->outcome.arena, MIL_ANE_NO_RESOURCE, NO_MEMORY};
        model->error = NO_MEMORY;
    }
    return model->outcome.status;
}

typedef struct {
    mil_arena *arena;
    mil_ane_model *model;
} creation;

static void allocate_model(void *context) {
    creation *job = context;
    job->model = MIL_NEW(job->arena, mil_ane_model, 1);
    job->model->arena = job->arena;
}

static mil_ane_model *new_model(const mil_pass *pass) {
    creation job = {mil_arena_new()};
    if (!job.arena || !mil_arena_run(job.arena, allocate_model, &job)) {
        mil_arena_free(job.arena);
        return NULL;
    }
    if (pass) {
        job.model->program = pass->result->program;
        job.model->options = pass->result->options;
        mil_user_evidence_hold(job.model->options.evidence);
    }
    return job.model;
}

static bool open_device(mil_ane_model *model, const void *unused, mil_outcome *outcome) {
    (void)unused;
    return mil_device_open(&model->device, outcome);
}

static bool open_and_stage(mil_ane_model *model, const void *pass, mil_outcome *outcome) {
    if (!pass)
        return mil_fail(outcome, MIL_ANE_BAD_REQUEST,
                        "the program has not passed a check on the direct route, or has a silenced "
                        "error that makes it invalid");
    return mil_device_open(&model->device, outcome) &&
           mil_make_temporary_folder(model->arena, &model->own_folder, outcome) &&
           mil_stage(pass, model->own_folder, &(mil_creations){outcome->arena}, outcome);
}

static bool compile_entry(mil_ane_model *model, const void *entry, mil_outcome *outcome) {
    model->compiled = mil_device_compile(&model->device, *(const mil_cache_entry *)entry, outcome);
    return model->compiled;
}

static bool compile_own_folder(mil_ane_model *model, const void *unused, mil_outcome *outcome) {
    (void)unused;
    mil_cache_entry entry = {model->own_folder, mil_fresh_cache_key(outcome->arena)};
    return compile_entry(model, &entry, outcome);
}

mil_ane_status mil_ane_compile(const mil_pass *pass, mil_ane_model **model) {
    *model = new_model(pass);
    mil_ane_status status = mil_ane_perform(*model, open_and_stage, pass);
    return status ? status : mil_ane_perform(*model, compile_own_folder, NULL);
}

mil_ane_status mil_ane_compile_staged(const mil_pass *pass, mil_cache_entry entry,
                                      mil_ane_model **model) {
    *model = new_model(pass);
    mil_ane_status status = mil_ane_perform(*model, open_device, NULL);
    return status ? status : mil_ane_perform(*model, compile_entry, &entry);
}

static bool adopt_entry(mil_ane_model *model, const void *entry, mil_outcome *outcome) {
    return mil_device_adopt(&model->device, *(const mil_cache_entry *)entry, outcome);
}

mil_ane_status mil_ane_adopt(mil_cache_entry entry, mil_ane_model **model) {
    *model = new_model(NULL);
    mil_ane_status status = mil_ane_perform(*model, open_device, NULL);
    return status ? status : mil_ane_perform(*model, adopt_entry, &entry);
}

static bool load(mil_ane_model *model, const void *unused, mil_outcome *outcome) {
    (void)unused;
    if (!model->compiled)
        return mil_fail(outcome, MIL_ANE_BAD_REQUEST, "the model did not compile");
    return model->device.loaded || mil_device_load(&model->device, outcome);
}

mil_ane_status mil_ane_load(mil_ane_model *model) {
    return mil_ane_perform(model, load, NULL);
}

const char *mil_ane_error(const mil_ane_model *model) {
    return model ? model->error : NO_MEMORY;
}

void mil_ane_free(mil_ane_model *model) {
    if (!model)
        return;
    const mil_objc *objc = &model->device.objc;
    mil_device_close(&model->device);
    for (size_t i = 0; i < model->bindings.count; i++) {
        mil_id pool = mil_ns_pool(objc);
        mil_request_release(objc, &model->surfaces, model->bindings.items[i]);
        mil_tell(objc, pool, "drain");
    }
    if (model->own_folder)
        mil_remove_tree(model->own_folder);
    mil_user_evidence_release(model->options.evidence);
    mil_arena_free(model->arena);
}

static bool name_host(mil_ane_model *model, const void *arguments, mil_outcome *outcome) {
    mil_options *options = *(mil_options *const *)arguments;
    const char *chip = mil_device_chip(&model->device, outcome->arena);
    const char *release = mil_host_release(outcome->arena);
    if (chip)
        mil_target_chip(options, chip);
    if (release)
        mil_target_release(options, release);
    return true;
}

bool mil_ane_target_host(mil_options *options) {
    mil_ane_model *model = new_model(NULL);
    bool found =
        !mil_ane_perform(model, open_device, NULL) && !mil_ane_perform(model, name_host, &options);
    mil_ane_free(model);
    return found;
}
