// Rounding arrays to fp16: to nearest, ties to even. Every implementation gives the same bits.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Neither array need be aligned, and count is below 2^32. Returns how many finite numbers became
// infinite.
typedef size_t mil_narrow(const char *in, char *out, size_t count);

typedef struct {
    const char *name;
    mil_narrow *from_bf16, *from_fp32;
} mil_narrower;

extern const mil_narrower mil_scalar_narrower;
// Asks the processor, which is slow in a virtual machine: keep the answer.
const mil_narrower *mil_fastest_narrower(void);

mil_narrow mil_narrow_fp64;
