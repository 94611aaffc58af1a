// What a Core ML model in protobuf says of itself besides its program. Apple's text has no place
// for most of this. It is kept as found, sound or not; names are as the file spells them.
//
// Each `message` is the protobuf that the struct was read from; its data is NULL if there was none.
// To the writer, one that `is_revised` supplies only the fields that the struct has no place for.
#pragma once

#include "ast/opset.h"
#include "base/dtype.h"
#include "base/symbol.h"
#include "base/vector.h"

// The version of the specification that came with an opset.
static inline int32_t mil_specification_of(mil_opset opset) {
    return (int32_t)opset - MIL_IOS15 + 6;
}

typedef enum {
    MIL_HOLDS_NOTHING,
    MIL_HOLDS_INT64,
    MIL_HOLDS_DOUBLE,
    MIL_HOLDS_STRING,
    MIL_HOLDS_IMAGE,
    MIL_HOLDS_ARRAY,
    MIL_HOLDS_DICT,
    MIL_HOLDS_SEQUENCE,
    MIL_HOLDS_STATE,
} mil_model_feature_kind;

typedef enum {
    MIL_PIXELS_UNSET,
    MIL_PIXELS_GRAY,
    MIL_PIXELS_RGB,
    MIL_PIXELS_BGR,
    MIL_PIXELS_GRAY_FP16,
} mil_pixel_kind;

typedef enum { MIL_FIXED, MIL_ENUMERATED, MIL_RANGED } mil_flexibility;

// An image has two: its height and its width.
typedef struct {
    const int64_t *sizes;
    uint32_t rank;
} mil_sizes;

static inline bool mil_sizes_equal(mil_sizes a, mil_sizes b) {
    return a.rank == b.rank && (!a.rank || !memcmp(a.sizes, b.sizes, a.rank * sizeof *a.sizes));
}

typedef struct {
    int64_t low, high; // both included; a negative high sets no bound
} mil_size_range;

// An input, an output or a state.
typedef struct {
    mil_text name;
    mil_model_feature_kind kind;
    bool is_optional;

    bool has_dtype; // of an array's, a state's or a sequence's elements, or of a dict's keys
    mil_dtype dtype;
    mil_pixel_kind pixels;

    mil_sizes shape; // the default one; of rank 0 if there is none
    mil_flexibility flexibility;
    MIL_VECTOR(mil_sizes) choices;
    MIL_VECTOR(mil_size_range) ranges; // one for each axis

    bool has_default;        // the number that fills an array which the caller leaves out
    mil_dtype default_dtype; // int32, fp32 or fp64
    int32_t default_int;
    double default_float;

    mil_text summary; // only where there is no message
    mil_text message;
    bool is_revised;
} mil_model_feature;

typedef MIL_VECTOR(mil_model_feature) mil_model_features;

// Of one function, or of a whole model.
typedef struct {
    mil_text name;
    mil_model_features inputs, outputs, states;
    mil_text label, probabilities; // the outputs of a classifier; or empty
    mil_text message;
} mil_interface;

typedef struct {
    mil_text key, value;
} mil_metadata_entry;

typedef struct {
    mil_text summary, version, author, licence;
    MIL_VECTOR(mil_metadata_entry) entries;
} mil_model_metadata;

typedef struct mil_description {
    int32_t specification;
    bool is_pipeline, is_updatable;
    mil_interface whole; // that of `main`, unless `functions` are listed
    MIL_VECTOR(mil_interface) functions;
    mil_symbols function_names; // each means its interface
    mil_text default_function;

    MIL_VECTOR(const struct mil_description *) stages; // of a pipeline, whatever their kind
    MIL_VECTOR(mil_text) stage_names;

    const mil_model_metadata *metadata; // only where there is no message; or NULL
    mil_text program;                   // the message of an ML Program; else its data is NULL
    mil_text message;
    bool is_revised;
} mil_description;

static inline bool mil_lists_functions(const mil_description *description) {
    return description->functions.count || description->default_function.length;
}
