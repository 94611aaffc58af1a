// Makes a program, one op at a time. Result types are inferred, literals become constants, and
// arguments that have a default are filled in.
//
//     mil_builder *b = mil_builder_new("kernel.mil");
//     mil_var *x = mil_build_input(b, "x", "fp16", MIL_DIMS(1, 64, 1, 32));
//     mil_build_output(b, "y", MIL_BUILD(b, "mul", {"x", x}, {"y", mil_build_float(b, 0.5)}));
//     mil_program *program = mil_builder_finish(b);
//     if (!program)
//         puts(mil_builder_error(b));
//     mil_builder_free(b);
//
// A call that is mistaken returns NULL or false, and so does every later one, so one test at the
// end is enough. Every function accepts a NULL builder. Use a builder from one thread at a time.
#ifndef MILGATE_BUILDER_H
#define MILGATE_BUILDER_H

#include <stdint.h>

#include <milgate/milgate.h>

#ifdef __cplusplus
#include <initializer_list>

template <typename Item> using mil_item_list = const Item[];

extern "C" {
#endif

typedef struct mil_builder mil_builder;
// An input, a result or a constant. Its builder owns it. A constant serves in every function.
typedef struct mil_var mil_var;

// A size of -1 is `?`.
typedef struct {
    const int64_t *sizes;
    size_t rank;
} mil_dims;

#ifdef __cplusplus
// C++ has no compound literals. These lists last only to the end of the expression, so write them
// in the call that takes them.
#define MIL_ITEMS(type, ...)                                                                       \
    std::initializer_list<type>{__VA_ARGS__}.begin(),                                              \
        sizeof(mil_item_list<type>{__VA_ARGS__}) / sizeof(type)
#define MIL_DIMS(...) (mil_dims{MIL_ITEMS(int64_t, __VA_ARGS__)})
#else
#define MIL_ITEMS(type, ...)                                                                       \
    (const type[]){__VA_ARGS__}, sizeof((const type[]){__VA_ARGS__}) / sizeof(type)
#define MIL_DIMS(...) ((mil_dims){MIL_ITEMS(int64_t, __VA_ARGS__)})
#endif

// Programs

// `path` is the .mil file to write, or a folder for model.mil; weights go in `weights/` beside it.
// With NULL nothing is written: the program gets "weights/weight.bin" in memory, where
// mil_program_weights finds it.
MIL_API mil_builder *mil_builder_new(const char *path);
// Leaves out the ops that no output needs, writes the files, and gives the program, which the
// caller checks and frees. No file is replaced before this.
MIL_API mil_program *mil_builder_finish(mil_builder *b);
// The first mistake, or NULL.
MIL_API const char *mil_builder_error(const mil_builder *b);
// Goes on as if the mistaken call had not been made.
MIL_API void mil_builder_clear_error(mil_builder *b);
MIL_API void mil_builder_free(mil_builder *b);

// Sets an entry of `buildInfo`.
MIL_API bool mil_build_info(mil_builder *b, const char *key, const char *value);

// Functions

// Starts the function that later calls add to. Without this call, it is `main`. A NULL opset means
// "ios18".
MIL_API bool mil_build_function(mil_builder *b, const char *name, const char *opset);
// Element types are spelled as in MIL: "fp16".
MIL_API mil_var *mil_build_input(mil_builder *b, const char *name, const char *dtype,
                                 mil_dims dims);
// An input that lasts from run to run, for the ops "read_state" and "write_state". Its sizes are
// fixed.
MIL_API mil_var *mil_build_state(mil_builder *b, const char *name, const char *dtype,
                                 mil_dims dims);
MIL_API bool mil_build_output(mil_builder *b, const char *name, mil_var *var);

typedef struct {
    const char *input;
    mil_dims dims;
} mil_input_dims;

// Adds an enumerated shape: the sizes of every input that has a `?`. The first is the default.
MIL_API bool mil_build_shapes(mil_builder *b, const mil_input_dims *shapes, size_t count);

// Constants

// Elements in row-major order, to be written in the text. Besides MIL's types, `dtype` may be "int"
// or "float": the constant then takes the type that each op wants of it.
MIL_API mil_var *mil_build_literal(mil_builder *b, const char *dtype, mil_dims dims,
                                   const double *elements);
MIL_API mil_var *mil_build_string(mil_builder *b, const char *text);
// Writes a tensor to the weight file at once. `data` holds elements of `data_dtype`, which is
// `dtype`; or for fp16, any of bf16, fp32 and fp64; or for a type of fewer than 8 bits, int8 or
// uint8, which get packed. `name` may be NULL or any text.
MIL_API mil_var *mil_build_weight(mil_builder *b, const char *name, const char *dtype,
                                  mil_dims dims, const char *data_dtype, const void *data);

// The same for floats of the shape [K, C, …], which are stored as "int4" or "int8" with fp16
// scales. A block size of 0 gives one scale for each of the K output channels; any other gives one
// for each run of so many of the C input channels. The result serves as an fp16 weight.
MIL_API mil_var *mil_build_quantized(mil_builder *b, const char *name, const char *dtype,
                                     mil_dims dims, const char *data_dtype, const void *data,
                                     int64_t block_size);
// The weight (codes - offsets) * scales, from constants that are quantized already. The codes have
// 4 or 8 bits. Each size of the scales divides that of the codes, and missing last axes count as 1.
// The offsets are NULL, or have the shape of the scales.
MIL_API mil_var *mil_build_dequantized(mil_builder *b, mil_var *codes, mil_var *scales,
                                       mil_var *offsets);

static inline mil_var *mil_build_scalar(mil_builder *b, const char *dtype, double value) {
    const mil_dims none = {NULL, 0};
    return mil_build_literal(b, dtype, none, &value);
}

static inline mil_var *mil_build_bool(mil_builder *b, bool value) {
    return mil_build_scalar(b, "bool", value);
}

static inline mil_var *mil_build_int(mil_builder *b, int32_t value) {
    return mil_build_scalar(b, "int", value);
}

static inline mil_var *mil_build_float(mil_builder *b, double value) {
    return mil_build_scalar(b, "float", value);
}

// A vector of integers: a shape, axes, a permutation.
MIL_API mil_var *mil_build_ints(mil_builder *b, mil_dims items);

// Ops

// A NULL name means the parameter at this position of `milgate ops NAME`. A NULL var is left out.
// Any op also takes "name", a string that the names of its results will start with.
typedef struct {
    const char *name;
    mil_var *var;
} mil_arg;

// Appends an op, and gives its first result. "write_state" has none, and gives its state.
MIL_API mil_var *mil_build_op(mil_builder *b, const char *op, const mil_arg *args, size_t count);
#define MIL_BUILD(builder, op, ...) mil_build_op(builder, op, MIL_ITEMS(mil_arg, __VA_ARGS__))
// Each op in turn; NULL past the last.
MIL_API const char *mil_builder_op_name(size_t index);
// For a parameter that takes several operands, such as the `values` of `concat`.
MIL_API mil_var *mil_build_several(mil_builder *b, mil_var *const *vars, size_t count);

// The op's next result, or NULL.
MIL_API mil_var *mil_var_next(const mil_var *var);
// NULL and no dimensions for what is not a tensor.
MIL_API const char *mil_var_dtype(const mil_var *var);
MIL_API mil_dims mil_var_dims(const mil_var *var);

// Layers, in forms that the Neural Engine accepts. N is the batch, C channels, S new positions,
// L cached positions, H heads, and D their size.

// x / sqrt(mean(x * x) + epsilon) * gain along an axis, for any finite x. The gain is a vector, or
// broadcasts, or is NULL.
MIL_API mil_var *mil_build_rms_norm(mil_builder *b, mil_var *x, mil_var *gain, int axis,
                                    double epsilon);
// From [N, C, 1, S] to [N, K, 1, S]. The weight is [K, C], and the bias [K] or NULL.
MIL_API mil_var *mil_build_linear(mil_builder *b, mil_var *x, mil_var *weight, mil_var *bias);
// down(silu(gate(x)) * up(x)), each a linear layer with that weight.
MIL_API mil_var *mil_build_swiglu(mil_builder *b, mil_var *x, mil_var *gate, mil_var *up,
                                  mil_var *down);
// From [N, H * D, 1, S] to [N, H, D, S], and back.
MIL_API mil_var *mil_build_split_heads(mil_builder *b, mil_var *x, int64_t heads);
MIL_API mil_var *mil_build_merge_heads(mil_builder *b, mil_var *x);
// Rotates the pairs (i, i + D/2) of [N, H, D, S]. The tables are [1, 1, D, S], each half alike.
MIL_API mil_var *mil_build_rotary(mil_builder *b, mil_var *x, mil_var *cosines, mil_var *sines);
// The query and the result are [N, H, D, S]; keys and values are [N, G, D, L], where G divides H.
// The mask, [1, 1, S, L] or NULL, is added to the scores. A scale of 0 means 1 / sqrt(D).
MIL_API mil_var *mil_build_attention(mil_builder *b, mil_var *query, mil_var *keys, mil_var *values,
                                     mil_var *mask, double scale);
// Writes [N, G, D, S] into a cache of [N, G, D, L]. Each row of `slots`, [1, 1, S, L], has a 1
// where that position goes, or is all 0 to drop it.
MIL_API mil_var *mil_build_cache_update(mil_builder *b, mil_var *cache, mil_var *update,
                                        mil_var *slots);

#ifdef __cplusplus
}
#endif

#endif
