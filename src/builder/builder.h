// The builder's state. It grows a graph for each function, and in the end prints them and reads the
// text back, so that diagnostics have text to point at.
#pragma once

#include <milgate/builder.h>

#include "graph/insert.h"
#include "model/safetensors/narrow.h"
#include "model/weight_writer.h"

typedef struct {
    const mil_symbol *name;
    mil_opset opset;
    mil_graph *graph;
    mil_symbols ports; // names of inputs and outputs; an input's meaning is its variable

    size_t flexible_inputs;
    mil_symbols shape_signatures;
    MIL_VECTOR(mil_input_shapes) enumerated_shapes; // the first is the default
} mil_built_function;

typedef enum {
    MIL_VAR_VARIABLE,
    MIL_VAR_CONSTANT,
    MIL_VAR_ANY_INT, // these two are constants whose element type each use decides
    MIL_VAR_ANY_FLOAT,
    MIL_VAR_SEVERAL,
} mil_var_kind;

// What a quantized weight is made of: constants of one rank. The offsets may be NULL.
typedef struct {
    mil_var *codes, *scales, *offsets;
} mil_quantized_parts;

struct mil_var {
    const mil_builder *builder;
    mil_var_kind kind;
    const mil_type *type; // NULL for several
    const char *stem;     // of a constant's name, or NULL

    // A constant has a variable too, in the last function that used it.
    const mil_built_function *function;
    const mil_variable *variable;
    mil_var *next;
    bool is_port;

    mil_value value;           // of a MIL_VAR_CONSTANT
    const double *elements;    // of a literal of numbers
    mil_quantized_parts parts; // of a quantized weight, which has no value

    mil_var **members;
    size_t member_count;
};

struct mil_builder {
    mil_program *program; // owns the arena, symbols and types
    mil_arena *arena;
    const char *file; // or NULL
    MIL_VECTOR(mil_built_function *) functions;
    mil_symbols function_names;
    mil_symbols info; // each key's meaning is its value
    MIL_VECTOR(const mil_symbol *) info_keys;

    const char *weight_name;   // relative to the file's folder; NULL until there is a weight
    mil_weight_writer weights; // if there is a `file`; else the weights are in `memory`
    mil_buffer memory;
    uint32_t records_in_memory;
    const mil_narrower *narrower;

    bool is_finished;
    char error[1024];
};

// Every public call does its work through this. It gives NULL if the builder has an error, or if
// the work ends in mil_builder_stop or runs out of memory.
typedef void *mil_builder_work(mil_builder *b, const void *request);
void *mil_builder_run(mil_builder *b, mil_builder_work *work, const void *request);
_Noreturn void mil_builder_stop(mil_builder *b, const char *format, ...) MIL_PRINTF(2, 3);
// Outside mil_builder_run: records a mistake unless there is one already, and gives NULL.
mil_var *mil_builder_refuse(mil_builder *b, const char *format, ...) MIL_PRINTF(2, 3);

// What users pass, checked: each of these stops on a mistake.
mil_symbol *mil_builder_name(mil_builder *b, const char *name);
mil_dtype mil_builder_dtype(mil_builder *b, const char *name);
const mil_type *mil_builder_type(mil_builder *b, mil_dtype dtype, mil_dims dims, bool may_vary);
// A copy.
const char *mil_builder_string(mil_builder *b, const char *text);
void mil_builder_expect_usable(mil_builder *b, const mil_var *var);

// Any text, as the start of a name.
const char *mil_builder_stem(mil_builder *b, mil_text text);

// The function at hand; `main` if none was started.
mil_built_function *mil_builder_function(mil_builder *b);

// A copy in the builder's arena.
mil_var *mil_builder_var(mil_builder *b, mil_var pattern);
mil_var *mil_builder_variable(mil_builder *b, const mil_variable *variable);
// A constant's elements under a type with as many. Only a literal of numbers can change its dtype.
mil_var *mil_builder_retype(mil_builder *b, const mil_var *constant, const mil_type *type);

// A quantized weight with axes of size 1 after its own.
mil_var *mil_builder_extend_quantized(mil_builder *b, const mil_var *weight, uint32_t rank);

// A new weight, and then its data, `at` bytes in.
mil_var *mil_builder_reserve_weight(mil_builder *b, const char *name, const mil_type *type);
void mil_builder_fill_weight(mil_builder *b, const mil_var *weight, uint64_t at, mil_text bytes);
// Gives the finished program the weights that are in memory. False if memory ran out.
bool mil_builder_hand_over_weights(mil_builder *b, mil_program *program);
// Rounds `count` floats of 16 bits or more to fp16, from index `first`. Gives how many overflow.
size_t mil_builder_narrow(mil_builder *b, mil_dtype dtype, const char *data, size_t first,
                          size_t count, char *halves);

// Like mil_build_op, from inside mil_builder_run.
mil_var *mil_builder_append(mil_builder *b, const char *op, const mil_arg *args, size_t count);

// An op's arguments, on their way to being operands.
typedef struct {
    const mil_symbol *name;
    const mil_parameter *parameter; // NULL if the op has none of this name
    mil_var **vars;
    size_t count;
} mil_given_argument;

// Replaces each literal by a constant of the type and rank that its parameter wants.
void mil_builder_settle_literals(mil_builder *b, mil_given_argument *arguments, size_t count);

// Makes the folders above a file.
void mil_builder_make_folders(mil_builder *b, const char *file);

static inline bool mil_var_is_constant(const mil_var *var) {
    return var->kind != MIL_VAR_VARIABLE && var->kind != MIL_VAR_SEVERAL;
}
