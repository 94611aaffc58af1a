#include "cli/weights/actions.h"

#include <inttypes.h>

#include "ast/printer.h"
#include "cli/inputs.h"
#include "cli/output.h"
#include "model/weight_file.h"

enum { FLUSH_BYTES = 64 << 10 };

typedef struct {
    const char *name, *file; // a lone weight file has neither
    const char *dtype;
    const int64_t *dims;
    size_t rank;
    uint64_t offset, bytes;
} row;

typedef struct {
    mil_buffer out;
    mil_json json;
    bool as_json;
    const char *file; // of the last row
    size_t rows;
} listing;

void cli_begin_tensors(mil_json *json, const char *path) {
    mil_json_object(json, NULL);
    mil_json_int(json, "version", 1);
    mil_json_string(json, "path", path);
    mil_json_array(json, "tensors");
}

void cli_begin_tensor(mil_json *json, const char *name, const char *dtype, const int64_t *dims,
                      size_t rank) {
    mil_json_object(json, NULL);
    mil_json_string(json, "name", name);
    mil_json_string(json, "type", dtype);
    mil_json_array(json, "shape");
    for (size_t axis = 0; axis < rank; axis++)
        mil_json_int(json, NULL, dims[axis]);
    mil_json_end_array(json);
}

static void put_json_row(mil_json *json, const row *item) {
    cli_begin_tensor(json, item->name, item->dtype, item->dims, item->rank);
    mil_json_string(json, "file", item->file);
    mil_json_key(json, "offset");
    mil_putf(json->out, "%" PRIu64, item->offset);
    mil_json_key(json, "bytes");
    mil_putf(json->out, "%" PRIu64, item->bytes);
    mil_json_end_object(json);
}

static void put_text_row(listing *list, const row *item) {
    enum { TYPE_WIDTH = 30 };
    mil_buffer *out = &list->out;
    if (!list->rows)
        mil_putf(out, "%12s %12s  %-*s%s\n", "offset", "bytes", item->name ? TYPE_WIDTH : 0, "type",
                 item->name ? "name" : "");
    if (item->file && (!list->file || strcmp(list->file, item->file) != 0)) {
        mil_put(out, "in ");
        mil_put_printable(out, mil_text_of(item->file));
        mil_put(out, ":\n");
    }
    list->file = item->file;
    mil_putf(out, "%12" PRIu64 " %12" PRIu64 "  ", item->offset, item->bytes);
    size_t start = out->length;
    mil_put_printable(out, mil_text_of(item->dtype));
    mil_put_char(out, ' ');
    mil_print_dims(out, item->dims, item->rank);
    if (item->name) {
        size_t width = out->length - start;
        mil_put_repeated(out, ' ', width < TYPE_WIDTH ? TYPE_WIDTH - width : 1);
        mil_put_printable(out, mil_text_of(item->name));
    }
    mil_put_char(out, '\n');
}

static void put_row(listing *list, row item) {
    if (list->as_json)
        put_json_row(&list->json, &item);
    else
        put_text_row(list, &item);
    list->rows++;
    if (list->out.length > FLUSH_BYTES)
        cli_flush(&list->out);
}

static cli_status finish(listing *list) {
    if (list->as_json) {
        mil_json_end_array(&list->json);
        mil_json_end_object(&list->json);
        mil_put_char(&list->out, '\n');
    } else if (!list->rows) {
        mil_put(&list->out, "no tensors are stored\n");
    }
    cli_flush(&list->out);
    return CLI_OK;
}

static void list_records(void *context, const mil_open_file *file) {
    mil_weight_record record = {0};
    for (mil_weight_status status; mil_next_weight_record(file, &record, &status);) {
        mil_dtype dtype;
        bool is_known = mil_weight_dtype(record.type_code, &dtype);
        int64_t elements = mil_weight_elements(&record);
        put_row(context, (row){NULL, NULL, is_known ? mil_dtype_name(dtype) : "unknown", &elements,
                               1, record.offset, record.size});
    }
}

// The records before a fault are listed, and then the fault.
static cli_status list_weight_file(cli_call *call, listing *list) {
    uint64_t records;
    mil_program *examined = cli_examine_weight_file(call, &records);
    bool is_sound = !mil_diagnostics_count(&examined->diagnostics, MIL_ERROR, "");
    if (records)
        mil_with_file(call->arena, examined->path, list_records, list);
    cli_status status = records || is_sound ? finish(list) : CLI_OK;
    if (!is_sound)
        status = cli_report_unparsed(call, examined);
    mil_program_free(examined);
    return status;
}

static const char *name_of(const mil_program *program, const mil_blob *blob) {
    const mil_function *function = mil_function_at(program, blob->span.start);
    const mil_op *op = function ? mil_op_at(function, blob->span.start) : NULL;
    return op && op->result_count ? op->results[0].name->text : "";
}

static cli_status list_model(cli_call *call, listing *list) {
    cli_status status;
    mil_program *program = cli_load_whole(call, &status);
    if (!program)
        return status;
    for (const mil_program *stage = program; stage; stage = stage->next_stage) {
        for (size_t i = 0; i < stage->blobs.count; i++) {
            const mil_blob *blob = stage->blobs.items[i];
            const mil_type *type = blob->type;
            int64_t elements = mil_type_elements(type);
            put_row(list,
                    (row){name_of(stage, blob), mil_blob_file(call->arena, stage, blob),
                          mil_dtype_name(type->dtype), type->dims, type->rank, blob->offset,
                          mil_weight_bytes(type->dtype, elements < 0 ? 0 : (uint64_t)elements)});
        }
    }
    mil_program_free(program);
    return finish(list);
}

static cli_status list_checkpoint(cli_call *call, listing *list) {
    const mil_checkpoint *checkpoint = cli_load_checkpoint(call);
    if (!checkpoint)
        return CLI_BAD_USAGE;
    const mil_checkpoint_tensor *tensor;
    for (size_t i = 0; (tensor = mil_checkpoint_at(checkpoint, i)); i++)
        put_row(list, (row){tensor->name, tensor->shard->path, tensor->type_name, tensor->dims,
                            tensor->rank, tensor->offset, tensor->size});
    return finish(list);
}

cli_status cli_list_weights(cli_call *call, bool as_json) {
    listing list = {.out = {.arena = call->arena}, .json = {.out = &list.out}, .as_json = as_json};
    const char *path = call->operands.items[0];
    if (as_json)
        cli_begin_tensors(&list.json, path);
    switch (cli_weights_kind_of(call->arena, path)) {
    case CLI_MODEL: return list_model(call, &list);
    case CLI_SAFETENSORS: return list_checkpoint(call, &list);
    default: return list_weight_file(call, &list);
    }
}
