#include "cli/apple/job.h"

// The executable may be replaced between the start of the command and that of a worker.
static const char VERSION[] = "1 " MILGATE_VERSION;

// A message is a run of fields, each a length and that many bytes.
static void put_bytes(mil_buffer *out, const void *bytes, size_t length) {
    mil_put_text(out, (mil_text){(const char *)&length, sizeof length});
    if (length)
        mil_put_text(out, (mil_text){bytes, length});
}

static void put_number(mil_buffer *out, double number) {
    put_bytes(out, &number, sizeof number);
}

// NULL and "" both arrive as NULL.
static void put_string(mil_buffer *out, const char *string) {
    put_bytes(out, string, string ? strlen(string) : 0);
}

static void put_tensors(mil_buffer *out, cli_tensors tensors) {
    for (size_t i = 0; i < tensors.count; i++) {
        const mil_host_tensor *tensor = &tensors.items[i].tensor;
        put_string(out, tensors.items[i].name);
        put_number(out, tensor->dtype);
        put_bytes(out, tensor->dims, tensor->rank * sizeof *tensor->dims);
        put_bytes(out, tensor->data, tensor->size);
    }
    put_string(out, NULL);
}

typedef struct {
    mil_arena *arena;
    mil_text rest;
    bool is_cut_short; // from then on, every field is empty
} reader;

// An aligned copy, followed by a NUL.
static void *take_bytes(reader *in, size_t *length) {
    *length = 0;
    in->is_cut_short |= in->rest.length < sizeof *length;
    if (!in->is_cut_short) {
        memcpy(length, in->rest.data, sizeof *length);
        in->rest = (mil_text){in->rest.data + sizeof *length, in->rest.length - sizeof *length};
        in->is_cut_short = *length > in->rest.length;
    }
    *length = in->is_cut_short ? 0 : *length;
    char *bytes = mil_arena_string(in->arena, in->rest.data, *length);
    in->rest = (mil_text){in->rest.data + *length, in->rest.length - *length};
    return bytes;
}

static double take_number(reader *in) {
    size_t length;
    const double *number = take_bytes(in, &length);
    return length == sizeof *number ? *number : 0;
}

static const char *take_string(reader *in) {
    size_t length;
    const char *string = take_bytes(in, &length);
    return length ? string : NULL;
}

static void take_tensors(reader *in, cli_tensors *tensors) {
    for (cli_tensor item; (item.name = take_string(in));) {
        size_t length;
        item.tensor.dtype = (mil_dtype)take_number(in);
        item.tensor.dims = take_bytes(in, &length);
        item.tensor.rank = (uint32_t)(length / sizeof *item.tensor.dims);
        item.tensor.data = take_bytes(in, &item.tensor.size);
        MIL_PUSH(in->arena, *tensors, item);
    }
}

void cli_put_request(mil_buffer *out, const cli_job *job) {
    put_string(out, VERSION);
    put_number(out, job->task);
    put_number(out, job->patience);
    put_string(out, job->folder);
    put_string(out, job->output_folder);
    put_string(out, job->chip);
    put_string(out, job->run.function);
    put_number(out, (double)job->run.repeat);
    put_tensors(out, job->run.inputs);
}

bool cli_take_request(mil_text message, cli_job *job) {
    reader in = {job->outcome.arena, message};
    const char *version = take_string(&in);
    if (!version || strcmp(version, VERSION) != 0)
        return false;
    job->task = (cli_task)take_number(&in);
    job->patience = take_number(&in);
    job->folder = take_string(&in);
    job->output_folder = take_string(&in);
    job->chip = take_string(&in);
    job->run.function = take_string(&in);
    job->run.repeat = (size_t)take_number(&in);
    take_tensors(&in, &job->run.inputs);
    return !in.is_cut_short;
}

void cli_put_step(mil_buffer *out, const char *step) {
    put_string(out, step);
}

void cli_put_answer(mil_buffer *out, const cli_job *job) {
    const mil_outcome *outcome = &job->outcome;
    cli_put_step(out, NULL);
    put_number(out, outcome->status);
    put_number(out, outcome->setback);
    put_string(out, outcome->message);
    for (size_t i = 0; i < outcome->details.count; i++)
        if (*outcome->details.items[i])
            put_string(out, outcome->details.items[i]);
    put_string(out, NULL);
    put_string(out, job->chip);
    put_tensors(out, job->run.outputs);
    put_bytes(out, job->run.seconds.items, job->run.seconds.count * sizeof(double));
}

bool cli_take_reply(mil_text message, cli_job *job) {
    mil_outcome *outcome = &job->outcome;
    reader in = {outcome->arena, message};
    for (const char *step; (step = take_string(&in));)
        job->step = step;
    outcome->status = (mil_ane_status)take_number(&in);
    outcome->setback = (mil_setback)take_number(&in);
    outcome->message = take_string(&in);
    for (const char *detail; (detail = take_string(&in));)
        MIL_PUSH(in.arena, outcome->details, detail);
    job->chip = take_string(&in);
    take_tensors(&in, &job->run.outputs);
    size_t length;
    const double *seconds = take_bytes(&in, &length);
    for (size_t i = 0; i < length / sizeof *seconds; i++)
        MIL_PUSH(in.arena, job->run.seconds, seconds[i]);
    return !in.is_cut_short;
}
