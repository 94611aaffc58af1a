// Words in which the rules write their evidence and examples.
#pragma once

#define COPY_ANE "github.com/0xCopy/ANE (M3 Pro, macOS 27)"
#define ANE_STACK_M4 "github.com/elementalcollision/ane-stack (M4)"
#define ANE_STACK_M5 "github.com/elementalcollision/ane-stack (M5 Max, macOS 26)"
#define ANE_FORGE "github.com/sbryngelson/ANEForge (Core ML's runtime; M1, M2 and M5, macOS 26)"
#define ANE_GUIDE "github.com/sbryngelson/ane-guide (Core ML's runtime; M1, M2 and M5)"
#define QWEN_ANE "github.com/True2456/qwen-ane (M5 Max)"
#define ORION "github.com/mechramc/Orion (M4 Max)"
#define COREMLTOOLS(page) "github.com/apple/coremltools/" page

#define FUNCTION(inputs, statements, outputs)                                                      \
    "func main<ios18>(" inputs ") {\n" statements "} -> (" outputs ");"
#define LET(declaration, call) "    " declaration " = " call ";\n"
#define FP16(dims) "tensor<fp16, [" dims "]>"
#define INTS(count, numbers) "tensor<int32, [" #count "]>([" numbers "])"
#define ROW FP16("1, 32")

// y = call, from an input x of the same type.
#define UNARY(type, call) FUNCTION(type " x", LET(type " y", call), "y")
#define RELU(type) UNARY(type, "relu(x = x)")
#define CAST(x, dtype) "cast(dtype = string(\"" dtype "\"), x = " x ")"

// clang-format off
#define CONV(x, weight) \
    "conv(dilations = " INTS(2, "1, 1") ", groups = int32(1),\n" \
    "        pad = " INTS(4, "0, 0, 0, 0") ", pad_type = string(\"valid\"),\n" \
    "        strides = " INTS(2, "1, 1") ", weight = " weight ", x = " x ")"
#define MATMUL(x, y) \
    "matmul(transpose_x = bool(false), transpose_y = bool(true), x = " x ", y = " y ")"
#define CONST(name, type, literal) LET(type " " name, "const()[val = " type "(" literal ")]")
// A 1×1 conv over `channels`, which is `more` + 1, to one channel.
#define DEEP_CONV(channels, more) \
    FUNCTION(FP16("1, " #channels ", 1, 32") " x", \
        CONST("w", FP16("1, " #channels ", 1, 1"), "[[[[0.5]]$" #more "(, [[0.5]]$)]]") \
        LET(FP16("1, 1, 1, 32") " y", CONV("x", "w")), \
        "y")

// Replaces the first row of `x` by `update`.
#define SLICE_UPDATE(x, update, width) \
    "slice_update(begin = " INTS(2, "0, 0") ", end = " INTS(2, "1, " width) ",\n" \
    "        begin_mask = " NO_MASK ", end_mask = " NO_MASK ",\n" \
    "        squeeze_mask = " NO_MASK ", stride = " INTS(2, "1, 1") ",\n" \
    "        update = " update ", x = " x ")"
#define NO_MASK "tensor<bool, [2]>([false, false])"
// Reads a state, changes a row and writes it back: the one form that is recorded to compile.
#define UPDATE_STATE(state, tensor, width) \
    LET(tensor " old_" state, "read_state(input = " state ")") \
    LET(tensor " new_" state, SLICE_UPDATE("old_" state, "x", width)) \
    "    write_state(data = new_" state ", input = " state ");\n"
// clang-format on
#define STATEFUL(dtype, rows, width)                                                               \
    FUNCTION("state<tensor<" dtype ", [" rows ", " width "]>> cache, "                             \
             "tensor<" dtype ", [1, " width "]> x",                                                \
             UPDATE_STATE("cache", "tensor<" dtype ", [" rows ", " width "]>", width),             \
             "new_cache")
#define STATES_PASS "target=h17 os=26"
