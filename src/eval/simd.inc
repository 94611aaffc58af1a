// One implementation of simd.h. The includer defines NAMED(name), TARGET, and NAMED(load_fp16),
// which widens MIL_LANES numbers.

TARGET static void NAMED(widen)(const uint16_t *in, float *out, size_t count) {
    size_t i = 0;
    for (lanes wide; i + MIL_LANES <= count; i += MIL_LANES) {
        NAMED(load_fp16)(in + i, &wide);
        memcpy(out + i, &wide, sizeof wide);
    }
    for (; i < count; i++)
        out[i] = mil_fp16_to_float(in[i]);
}

// `is_fp16` and `count` are constants where this is inlined, so the totals stay in registers.
TARGET static INLINED void NAMED(tile)(const void *panel, bool is_fp16, size_t stride,
                                       const float *vectors, size_t count, size_t depth,
                                       float *sums) {
    lanes totals[TILE_VECTORS][MIL_PANEL_ROWS] = {0};
    for (size_t at = 0; at < depth; at += MIL_LANES) {
        // Weights stream from memory, and the next panel usually follows this one.
        if (is_fp16 && count == 1)
            __builtin_prefetch((const uint16_t *)panel + (stride + at) * MIL_PANEL_ROWS);
        UNROLLED for (size_t row = 0; row < MIL_PANEL_ROWS; row++) {
            lanes left, right;
            if (is_fp16)
                NAMED(load_fp16)((const uint16_t *)panel + row * stride + at, &left);
            else
                memcpy(&left, (const float *)panel + row * stride + at, sizeof left);
            UNROLLED for (size_t vector = 0; vector < count; vector++) {
                memcpy(&right, vectors + vector * depth + at, sizeof right);
                // Two statements, so that no compiler fuses them and rounds differently.
                lanes product = left * right;
                totals[vector][row] += product;
            }
        }
    }
    UNROLLED for (size_t vector = 0; vector < count; vector++) {
        UNROLLED for (size_t row = 0; row < MIL_PANEL_ROWS; row++) {
            lanes t = totals[vector][row];
            *sums++ = ((t[0] + t[4]) + (t[2] + t[6])) + ((t[1] + t[5]) + (t[3] + t[7]));
        }
    }
}

TARGET static INLINED void NAMED(dots)(const void *panel, bool is_fp16, size_t stride,
                                       const float *vectors, size_t count, size_t depth,
                                       float *sums) {
    size_t i = 0;
    for (; i + TILE_VECTORS <= count; i += TILE_VECTORS)
        NAMED(tile)(panel, is_fp16, stride, vectors + i * depth, TILE_VECTORS, depth,
                    sums + i * MIL_PANEL_ROWS);
    for (; i < count; i++)
        NAMED(tile)(panel, is_fp16, stride, vectors + i * depth, 1, depth,
                    sums + i * MIL_PANEL_ROWS);
}

TARGET static void NAMED(fp16_dots)(const void *panel, size_t stride, const float *vectors,
                                    size_t count, size_t depth, float *sums) {
    NAMED(dots)(panel, true, stride, vectors, count, depth, sums);
}

TARGET static void NAMED(fp32_dots)(const void *panel, size_t stride, const float *vectors,
                                    size_t count, size_t depth, float *sums) {
    NAMED(dots)(panel, false, stride, vectors, count, depth, sums);
}

#undef NAMED
#undef TARGET
