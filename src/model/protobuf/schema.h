// The field numbers that milgate reads, as MESSAGE_FIELD, from coremltools' Model.proto,
// Pipeline.proto, FeatureTypes.proto and MIL.proto.
#pragma once

// A message that only wraps something has it here: a list of numbers, a dimension's size, the
// members of a tuple, the bindings of an argument.
enum { WRAPPED = 1 };

enum { MODEL_SPECIFICATION = 1, MODEL_DESCRIPTION = 2 };
// One of these holds the model itself.
enum {
    KIND_FIRST = 200,
    KIND_PIPELINE_CLASSIFIER = 200,
    KIND_PIPELINE_REGRESSOR = 201,
    KIND_PIPELINE = 202,
    KIND_NETWORK_REGRESSOR = 303,
    KIND_NETWORK_CLASSIFIER = 403,
    KIND_NETWORK = 500,
    KIND_PROGRAM = 502,
    KIND_LAST = 9999,
};
enum { PIPELINE_MODELS = 1 };

enum { DESCRIPTION_INPUTS = 1, DESCRIPTION_LABEL = 11, DESCRIPTION_FUNCTIONS = 20 };
enum { FUNCTION_DESCRIPTION_NAME = 1, FUNCTION_DESCRIPTION_INPUTS = 2 };
enum { FEATURE_NAME = 1, FEATURE_TYPE = 3 };
enum { FEATURE_TYPE_IMAGE = 4, FEATURE_TYPE_ARRAY = 5, FEATURE_TYPE_IS_OPTIONAL = 1000 };
enum { ARRAY_SHAPE = 1, ARRAY_INT_DEFAULT = 41, ARRAY_FLOAT_DEFAULT = 51 };
enum { IMAGE_WIDTH = 1, IMAGE_HEIGHT = 2 };           // also of a size and of a range of sizes
enum { FLEXIBLE_CHOICES = 21, FLEXIBLE_RANGES = 31 }; // in an array and an image alike
enum { RANGE_LOW = 1, RANGE_HIGH = 2 };

enum { PROGRAM_FUNCTIONS = 2, PROGRAM_ATTRIBUTES = 4 };
enum { FUNCTION_INPUTS = 1, FUNCTION_OPSET = 2, FUNCTION_BLOCKS = 3, FUNCTION_ATTRIBUTES = 4 };
enum { BLOCK_INPUTS = 1, BLOCK_OUTPUTS = 2, BLOCK_OPS = 3, BLOCK_ATTRIBUTES = 4 };
enum { OP_TYPE = 1, OP_ARGUMENTS = 2, OP_RESULTS = 3, OP_BLOCKS = 4, OP_ATTRIBUTES = 5 };
enum { BINDING_NAME = 1, BINDING_VALUE = 2 };
enum { VARIABLE_NAME = 1, VARIABLE_TYPE = 2 };

enum { TYPE_TENSOR = 1, TYPE_LIST = 2, TYPE_TUPLE = 3, TYPE_DICT = 4, TYPE_STATE = 5 };
enum { TENSOR_DTYPE = 1, TENSOR_RANK = 2, TENSOR_DIMS = 3, TENSOR_ATTRIBUTES = 4 };
enum { LIST_LENGTH = 2 };
enum { PAIR_KEY = 1, PAIR_VALUE = 2 }; // of a dict's type and of its items
enum { DIM_CONSTANT = 1, DIM_UNKNOWN = 2 };

enum { VALUE_TYPE = 2, VALUE_IMMEDIATE = 3, VALUE_BLOB = 5 };
enum { BLOB_PATH = 1, BLOB_OFFSET = 2 };
enum { IMMEDIATE_TENSOR = 1, IMMEDIATE_TUPLE = 2, IMMEDIATE_LIST = 3, IMMEDIATE_DICT = 4 };
enum {
    ELEMENTS_FLOATS = 1,
    ELEMENTS_INTS = 2,
    ELEMENTS_BOOLS = 3,
    ELEMENTS_STRINGS = 4,
    ELEMENTS_LONGS = 5,
    ELEMENTS_DOUBLES = 6,
    ELEMENTS_BYTES = 7,
};
