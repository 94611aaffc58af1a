#include "engine.h"

#include <limits.h>
#include <stdlib.h>

#include "ast/program.h"
#include "model/weight_file.h"
#include "ops/query.h"
#include "runtime/port.h"

enum { ROW_ALIGNMENT = 64, LARGEST_CONSTANT = 1 << 20, GARBAGE = 0x7B };

typedef struct {
    const int64_t *dims;
    uint32_t rank;
    mil_dtype dtype;
    float *numbers; // or NULL
    size_t count;
    bool is_used;
} tensor;

typedef struct engine_code {
    const mil_function *function;
    tensor *variables; // constants have their numbers
    const char *text;
} engine_code;

static const char *const type_names[MIL_DTYPE_COUNT] = {
    [MIL_FP16] = "Float16", [MIL_FP32] = "Float32",  [MIL_INT8] = "Int8",     [MIL_UINT8] = "UInt8",
    [MIL_INT32] = "Int32",  [MIL_UINT32] = "UInt32", [MIL_BF16] = "BFloat16",
};

static float decode(mil_dtype dtype, const void *bytes) {
    switch (dtype) {
    case MIL_FP16: return mil_fp16_to_float(*(const uint16_t *)bytes);
    case MIL_FP32: return *(const float *)bytes;
    case MIL_INT32: return (float)*(const int32_t *)bytes;
    case MIL_INT8: return *(const int8_t *)bytes;
    default: return *(const uint8_t *)bytes;
    }
}

static void encode(mil_dtype dtype, float number, void *bytes) {
    switch (dtype) {
    case MIL_FP16: *(uint16_t *)bytes = mil_fp16_from_float(number); break;
    case MIL_FP32: *(float *)bytes = number; break;
    case MIL_INT32: *(int32_t *)bytes = (int32_t)number; break;
    case MIL_UINT32: *(uint32_t *)bytes = (uint32_t)number; break;
    case MIL_BF16: memcpy(bytes, (const char *)&number + 2, 2); break;
    default: *(uint8_t *)bytes = (uint8_t)(int)number;
    }
}

static tensor shaped(mil_dtype dtype, const int64_t *dims, uint32_t rank) {
    int64_t count = mil_type_elements(&(mil_type){.rank = rank, .dims = dims});
    return (tensor){dims, rank, dtype, .count = count < 0 ? 0 : (size_t)count};
}

typedef struct {
    mil_arena *arena;
    const mil_blob *blob;
    tensor *into; // NULL to look at the record only
    bool is_sound;
} blob_reading;

static void read_blob(void *context, const mil_open_file *file) {
    blob_reading *job = context;
    mil_weight_record record;
    job->is_sound = mil_read_weight_record(file, job->blob->offset, &record) == MIL_WEIGHT_OK;
    if (!job->is_sound || !job->into)
        return;
    size_t width = mil_dtype_bits(job->into->dtype) / 8;
    char *bytes = mil_arena_alloc(job->arena, job->into->count, width);
    mil_read_at(file, record.data_offset, bytes, job->into->count * width);
    for (size_t i = 0; i < job->into->count; i++)
        job->into->numbers[i] = decode(job->into->dtype, bytes + i * width);
}

// The program is NULL where only inline values can be read.
static tensor constant(mil_arena *arena, const mil_program *program, const mil_value *value) {
    tensor made = shaped(value->type->dtype, value->type->dims, value->type->rank);
    if (!type_names[made.dtype] || made.count > LARGEST_CONSTANT ||
        (value->form == MIL_VALUE_BLOB && !program))
        return made;
    made.numbers = MIL_NEW(arena, float, made.count);
    if (value->form == MIL_VALUE_BLOB)
        mil_with_file(arena, mil_blob_file(arena, program, value->blob), read_blob,
                      &(blob_reading){arena, value->blob, &made});
    mil_cursor cursor = mil_value_cursor(value);
    mil_text element;
    for (size_t i = 0; i < made.count && mil_cursor_element(&cursor, &element); i++)
        made.numbers[i] = (float)mil_element_float(element, made.dtype);
    return made;
}

// A path that differs from its real one has a link, or a `..`.
static bool can_read(const mil_program *program, const mil_blob *blob) {
    blob_reading job = {program->arena, blob};
    const char *file = mil_blob_file(job.arena, program, blob);
    char real[PATH_MAX];
    return mil_text_starts_with(mil_symbol_text(blob->path), "@model_path/") &&
           realpath(file, real) && strcmp(file, real) == 0 &&
           !mil_with_file(job.arena, file, read_blob, &job) && job.is_sound;
}

static bool is_too_wide(const mil_function *function) {
    const char *widest = getenv("STANDIN_WIDEST");
    for (uint32_t i = 0; widest && i < function->input_count; i++) {
        const mil_type *type = function->inputs[i].type;
        if (type->rank && type->dims[type->rank - 1] > strtoll(widest, NULL, 10))
            return true;
    }
    return false;
}

static const char *find_refusal(const mil_program *program) {
    bool is_valid = mil_program_is_whole(program) && !program->comments.count &&
                    program->source.encoding == MIL_UTF8 &&
                    !mil_diagnostics_count(&program->diagnostics, MIL_ERROR, "");
    for (size_t i = 0; is_valid && i < program->blobs.count; i++)
        is_valid = can_read(program, program->blobs.items[i]);
    if (!is_valid)
        return "InvalidMILProgram";
    return strstr(program->source.text, "= scatter(") || is_too_wide(program->functions.items)
               ? "CompilationFailure"
               : NULL;
}

// `standin:output:TYPE` asks for outputs of another type than is declared.
static mil_dtype output_type(mil_arena *arena, const engine_code *code, mil_dtype declared) {
    for (unsigned dtype = 0; dtype < MIL_DTYPE_COUNT; dtype++)
        if (strstr(code->text,
                   mil_arena_printf(arena, "standin:output:%s\"", mil_dtype_name(dtype))))
            return dtype;
    return declared;
}

// Every other port has wider rows than the usual rule would predict.
static engine_port port_for(mil_arena *arena, const engine_code *code, const mil_variable *variable,
                            const char *suffix) {
    const tensor *shape = &code->variables[variable->index];
    int64_t extents[5] = {1, 1, 1, 1, 1};
    for (uint32_t back = 1; back <= shape->rank && back <= 5; back++)
        extents[back == 4 && shape->rank == 4 ? 0 : 5 - back] = shape->dims[shape->rank - back];
    bool is_channels_first = shape->rank == 5 && strstr(code->text, "= conv(");
    mil_dtype dtype = *suffix ? output_type(arena, code, shape->dtype) : shape->dtype;
    const char *type = type_names[dtype];
    engine_port port = {mil_arena_printf(arena, "%s%s", variable->name->text, suffix),
                        type ? type : "Unknown",
                        extents[0],
                        extents[is_channels_first ? 2 : 1],
                        extents[is_channels_first ? 1 : 2],
                        extents[3],
                        extents[4],
                        .variable = variable->index,
                        .dtype = dtype,
                        .is_channels_first = is_channels_first,
                        .is_state = variable->type->kind == MIL_TYPE_STATE,
                        .is_scalar = !*suffix && !shape->rank && shape->dtype == MIL_INT32};
    int64_t row = port.width * mil_dtype_bits(dtype) / 8;
    port.row_stride =
        ((row + ROW_ALIGNMENT - 1) / ROW_ALIGNMENT + variable->index % 2) * ROW_ALIGNMENT;
    port.plane_stride = port.row_stride * port.height;
    port.depth_stride = port.plane_stride * port.channels;
    port.batch_stride = port.depth_stride * port.depth;
    return port;
}

static int compare_ports(const void *left, const void *right) {
    return strcmp(((const engine_port *)right)->symbol, ((const engine_port *)left)->symbol);
}

static void give_shapes(const mil_program *program, engine_code *code,
                        const mil_input_shapes *shapes) {
    const mil_function *function = code->function;
    for (uint32_t i = 0; i < function->input_count; i++) {
        const mil_variable *input = &function->inputs[i];
        tensor *made = &code->variables[input->index];
        const mil_type *type = mil_passed_type(input);
        *made = shaped(type->dtype, type->dims, type->rank);
        for (uint32_t k = 0; shapes && k < shapes->count; k++)
            if (shapes->items[k].input == input->name)
                *made = shaped(made->dtype, shapes->items[k].sizes, shapes->items[k].rank);
    }
    for (uint32_t i = 0; i < function->op_count; i++) {
        const mil_op *op = function->ops[i];
        const mil_value *value = mil_attribute_named(op->attributes, "val");
        for (uint32_t k = 0; k < op->result_count; k++) {
            const mil_type *type = op->results[k].type;
            code->variables[op->results[k].index] =
                value ? constant(program->arena, program, value)
                      : shaped(type->dtype, type->dims, type->rank);
        }
        for (uint32_t k = 0; k < op->argument_count; k++) {
            for (uint32_t n = 0; n < op->arguments[k].operand_count; n++) {
                const mil_variable *used = op->arguments[k].operands[n].variable;
                tensor *from = used ? &code->variables[used->index] : &(tensor){0};
                tensor *result = op->result_count ? &code->variables[op->results[0].index] : from;
                from->is_used = true;
                if (!result->count && strcmp(op->arguments[k].name->text, "x") == 0)
                    *result = shaped(result->dtype, from->dims, from->rank);
            }
        }
    }
}

static engine_procedure make_procedure(const mil_program *program, const mil_function *function,
                                       const char *name, const mil_input_shapes *shapes) {
    mil_arena *arena = program->arena;
    const mil_block *block = mil_function_block(function);
    engine_code *code = MIL_NEW(arena, engine_code, 1);
    *code = (engine_code){function, MIL_NEW(arena, tensor, function->variable_count),
                          program->source.text};
    give_shapes(program, code, shapes);
    engine_procedure made = {name, MIL_NEW(arena, engine_port, function->input_count),
                             MIL_NEW(arena, engine_port, block->output_count), .code = code};
    for (uint32_t i = 0; i < function->input_count; i++)
        if (code->variables[function->inputs[i].index].is_used)
            made.inputs[made.input_count++] = port_for(arena, code, &function->inputs[i], "");
    for (uint32_t i = 0; i < block->output_count; i++)
        made.outputs[made.output_count++] =
            port_for(arena, code, block->outputs[i].variable, "@output");
    qsort(made.inputs, made.input_count, sizeof *made.inputs, compare_ports);
    qsort(made.outputs, made.output_count, sizeof *made.outputs, compare_ports);
    return made;
}

engine_binary *engine_compile(const char *folder) {
    mil_program *program = mil_program_load(folder);
    mil_arena *arena = program->arena;
    engine_binary *binary = MIL_NEW(arena, engine_binary, 1);
    *binary = (engine_binary){program->source.text ? program->source.text : "",
                              find_refusal(program), .program = program};
    bool is_opaque = strstr(binary->text, "standin:names:opaque");
    bool drops_variants = strstr(binary->text, "standin:names:default-only");
    MIL_VECTOR(engine_procedure) all = {0};
    for (size_t i = program->functions.count; !binary->refusal && i--;) {
        const mil_function *function = &program->functions.items[i];
        const mil_flexible_shapes *flexible = function->flexible;
        uint32_t variants = flexible && !drops_variants ? flexible->enumerated_count : 0;
        if (!variants)
            MIL_PUSH(arena, all,
                     make_procedure(program, function, function->name->text,
                                    flexible ? &flexible->defaults : NULL));
        for (uint32_t k = 0; k < variants; k++) {
            const char *name = mil_arena_printf(arena, "%s@%zu",
                                                is_opaque ? "0" : function->name->text, all.count);
            MIL_PUSH(arena, all, make_procedure(program, function, name, &flexible->enumerated[k]));
        }
    }
    binary->procedures = all.items;
    binary->procedure_count = all.count;
    return binary;
}

void engine_free(engine_binary *binary) {
    if (binary)
        mil_program_free(binary->program);
}

static size_t offset_of(const engine_port *port, size_t element) {
    int64_t rest = (int64_t)element / port->width, offset = rest % port->height * port->row_stride;
    rest /= port->height;
    if (port->is_channels_first)
        return (size_t)(offset + rest % port->depth * port->depth_stride +
                        rest / port->depth % port->channels * port->plane_stride +
                        rest / port->depth / port->channels * port->batch_stride);
    offset += rest % port->channels * port->plane_stride;
    rest /= port->channels;
    return (size_t)(offset + rest % port->depth * port->depth_stride +
                    rest / port->depth * port->batch_stride);
}

static bool read_port(mil_arena *arena, const engine_port *port, const char *memory, tensor *into) {
    size_t width = mil_dtype_bits(into->dtype) / 8, row = (size_t)port->width;
    into->numbers = MIL_NEW(arena, float, into->count);
    for (size_t i = 0; i < into->count; i++)
        into->numbers[i] = decode(into->dtype, memory + offset_of(port, i) + i % row * width);
    for (size_t i = 0; i < into->count; i += row)
        for (size_t at = row * width; at < (size_t)port->row_stride; at++)
            if (memory[offset_of(port, i) + at])
                return false;
    return true;
}

static void write_port(const engine_port *port, const tensor *from, char *memory) {
    size_t width = mil_dtype_bits(port->dtype) / 8, row = (size_t)port->width;
    memset(memory, port->is_state ? 0 : GARBAGE, (size_t)(port->batches * port->batch_stride));
    for (size_t i = 0; i < from->count; i++)
        encode(port->dtype, from->numbers[i], memory + offset_of(port, i) + i % row * width);
}

static tensor operand(mil_arena *arena, const tensor *variables, const mil_op *op,
                      const char *name) {
    for (uint32_t i = 0; i < op->argument_count; i++) {
        const mil_operand *given = op->arguments[i].operands;
        if (strcmp(op->arguments[i].name->text, name) == 0)
            return given->variable ? variables[given->variable->index]
                                   : constant(arena, NULL, given->value);
    }
    return (tensor){0};
}

// With a kernel of one element, over a batch of 1.
static bool run_conv(mil_arena *arena, tensor x, tensor weight, tensor *result) {
    if (!x.numbers || !weight.numbers)
        return false;
    size_t channels = (size_t)x.dims[1], plane = x.count / channels;
    result->numbers = MIL_NEW(arena, float, result->count);
    for (size_t i = 0; i < result->count; i++)
        for (size_t c = 0; c < channels; c++)
            result->numbers[i] +=
                weight.numbers[i / plane * channels + c] * x.numbers[c * plane + i % plane];
    return true;
}

// With strides of 1, and no masks.
static bool run_slice_update(mil_arena *arena, tensor x, tensor update, tensor begin,
                             tensor *result) {
    if (!x.numbers || !update.numbers || !begin.numbers || update.rank != x.rank)
        return false;
    result->numbers = mil_arena_copy(arena, x.numbers, x.count, sizeof *x.numbers);
    for (size_t i = 0; i < update.count; i++) {
        size_t rest = i, place = 0, stride = 1;
        for (uint32_t axis = x.rank; axis--; stride *= (size_t)x.dims[axis]) {
            place += (rest % (size_t)update.dims[axis] + (size_t)begin.numbers[axis]) * stride;
            rest /= (size_t)update.dims[axis];
        }
        result->numbers[place] = update.numbers[i];
    }
    return true;
}

static bool run_op(mil_arena *arena, tensor *variables, const mil_op *op) {
    mil_text name = mil_symbol_text(op->name);
    if (mil_text_is(name, "const"))
        return true;
    if (mil_text_is(name, "conv"))
        return run_conv(arena, operand(arena, variables, op, "x"),
                        operand(arena, variables, op, "weight"), &variables[op->results[0].index]);
    if (mil_text_is(name, "slice_update"))
        return run_slice_update(
            arena, operand(arena, variables, op, "x"), operand(arena, variables, op, "update"),
            operand(arena, variables, op, "begin"), &variables[op->results[0].index]);
    if (mil_text_is(name, "read_state")) {
        variables[op->results[0].index] = operand(arena, variables, op, "input");
        return true;
    }
    if (mil_text_is(name, "write_state")) {
        float *numbers = operand(arena, variables, op, "data").numbers;
        variables[mil_op_operand(op, MIL_ARG_input)->variable->index].numbers = numbers;
        return numbers;
    }
    bool adds = mil_text_is(name, "add"), subtracts = mil_text_is(name, "sub");
    bool multiplies = mil_text_is(name, "mul"), clips = mil_text_is(name, "relu");
    bool copies =
        mil_text_is(name, "identity") || mil_text_is(name, "cast") || mil_text_is(name, "reshape");
    tensor x = operand(arena, variables, op, "x");
    tensor y = clips || copies ? x : operand(arena, variables, op, "y");
    if (!(adds || subtracts || multiplies || clips || copies) || !x.numbers || !y.numbers)
        return false;
    tensor *result = &variables[op->results[0].index];
    result->numbers = MIL_NEW(arena, float, result->count);
    for (size_t i = 0; i < result->count; i++) {
        float a = x.numbers[i % x.count], b = y.numbers[i % y.count];
        result->numbers[i] = adds             ? a + b
                             : subtracts      ? a - b
                             : multiplies     ? a * b
                             : clips && a < 0 ? 0
                                              : a;
    }
    return true;
}

bool engine_run(const engine_procedure *procedure, char *const *inputs, char *const *outputs) {
    const mil_function *function = procedure->code->function;
    mil_arena *arena = mil_arena_new();
    tensor *variables =
        mil_arena_copy(arena, procedure->code->variables, function->variable_count, sizeof(tensor));
    bool ran = true;
    for (size_t i = 0; ran && i < procedure->input_count; i++)
        ran = read_port(arena, &procedure->inputs[i], inputs[i],
                        &variables[procedure->inputs[i].variable]);
    for (uint32_t i = 0; ran && i < function->op_count; i++)
        ran = run_op(arena, variables, function->ops[i]);
    for (size_t i = 0; ran && i < procedure->output_count; i++)
        write_port(&procedure->outputs[i], &variables[procedure->outputs[i].variable], outputs[i]);
    for (size_t i = 0; ran && i < procedure->input_count; i++)
        if (procedure->inputs[i].is_state)
            write_port(&procedure->inputs[i], &variables[procedure->inputs[i].variable], inputs[i]);
    mil_arena_free(arena);
    return ran;
}
