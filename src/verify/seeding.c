#include "verify/seeding.h"

#include "base/hash.h"
#include "eval/elements.h"

enum { CHUNK = 256, MASKED = -10000, PIXEL_LEVELS = 256, PIXEL_RUN = 8 };

// From 0 up to 1: SplitMix64 of a counter.
static double uniform(uint64_t seed, int64_t index) {
    uint64_t bits = seed + (uint64_t)(index + 1) * UINT64_C(0x9E3779B97F4A7C15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
    return (double)((bits ^ bits >> 31) >> 11) * 0x1p-53;
}

// A bell with mean 0 and variance 1, made without the maths library, whose last bits vary.
static double normal(uint64_t seed, int64_t index) {
    double sum = 0;
    for (int64_t i = 0; i < 3; i++)
        sum += uniform(seed, 3 * index + i);
    return 2 * sum - 3;
}

// A mask over queries and keys is causal, and one over keys alone drops the last quarter, as
// padding does. Neither drops a whole row.
static bool is_kept(const mil_type *type, int64_t index) {
    int64_t keys = type->rank ? type->dims[type->rank - 1] : 1;
    int64_t queries = type->rank > 2 ? type->dims[type->rank - 2] : 1;
    int64_t key = index % keys, query = index / keys % queries;
    if (queries > 1)
        return key <= query + (keys > queries ? keys - queries : 0);
    return key < keys - keys / 4;
}

static double position_of(const mil_type *type, const mil_seeding *seeding, int64_t index) {
    int64_t length = type->rank ? type->dims[type->rank - 1] : 1;
    int64_t position = (int64_t)seeding->step * length + index % length;
    return (double)(seeding->role.bound ? position % seeding->role.bound : position);
}

// Special tokens are at the ends of a vocabulary, and often cause a model's largest values. So four
// of the first sixteen indices are 0, 1, 2 and the last.
static int64_t index_of(int64_t bound, uint64_t seed, int64_t index) {
    const int64_t special[] = {0, 1, 2, bound - 1};
    if (index % 4 == 3 && index < 16 && bound > 2)
        return special[index / 4];
    return (int64_t)(uniform(seed, index) * (double)bound);
}

static double number_at(const mil_type *type, const mil_seeding *seeding, uint64_t seed,
                        int64_t index) {
    bool is_plain = seeding->is_plain;
    int64_t length = type->rank ? type->dims[type->rank - 1] : 1;
    switch (seeding->role.kind) {
    case MIL_ROLE_FEATURES:
        return is_plain ? 0.1 + 0.8 * uniform(seed, index) : normal(seed, index);
    case MIL_ROLE_INDICES: return is_plain ? 0 : (double)index_of(seeding->role.bound, seed, index);
    case MIL_ROLE_POSITIONS: return is_plain ? 0 : position_of(type, seeding, index);
    case MIL_ROLE_LENGTH: return is_plain ? 1 : (double)seeding->step + 1;
    case MIL_ROLE_KEEP_MASK: return is_plain || is_kept(type, index);
    case MIL_ROLE_ADDITIVE_MASK: return is_plain || is_kept(type, index) ? 0 : MASKED;
    case MIL_ROLE_ONE_HOT: return index == (int64_t)seeding->step % mil_type_elements(type);
    case MIL_ROLE_PIXELS: // in short runs, since neighbours in a picture are alike
        return (double)(int64_t)(uniform(seed, index - index % length % PIXEL_RUN) *
                                 (double)PIXEL_LEVELS);
    case MIL_ROLE_SMALL: break;
    }
    return is_plain || uniform(seed, index) < 0.5;
}

void mil_fill_seeded(const mil_simd *simd, mil_datum *tensor, const mil_seeding *seeding) {
    uint64_t seed = mil_hash_word(mil_hash_text(mil_text_of(seeding->name)), seeding->step);
    double numbers[CHUNK];
    for (int64_t first = 0; first < tensor->count; first += CHUNK) {
        int64_t count = tensor->count - first < CHUNK ? tensor->count - first : CHUNK;
        for (int64_t i = 0; i < count; i++)
            numbers[i] = number_at(&tensor->type, seeding, seed, first + i);
        mil_store_run(simd, mil_run_in(tensor, first, count), numbers);
    }
}

void mil_put_role(mil_buffer *out, mil_role role, bool is_plain) {
    static const char *const phrases[][2] = {
        [MIL_ROLE_FEATURES] = {"noise", "positive noise"},
        [MIL_ROLE_INDICES] = {"indices below ", "zeros"},
        [MIL_ROLE_POSITIONS] = {"positions", "zeros"},
        [MIL_ROLE_LENGTH] = {"a length", "ones"},
        [MIL_ROLE_KEEP_MASK] = {"a mask of 1 and 0", "ones"},
        [MIL_ROLE_ADDITIVE_MASK] = {"a mask of 0 and -1e4", "zeros"},
        [MIL_ROLE_ONE_HOT] = {"one-hot", "one-hot"},
        [MIL_ROLE_PIXELS] = {"pixels", "pixels"},
        [MIL_ROLE_SMALL] = {"0 and 1", "ones"},
    };
    mil_put(out, phrases[role.kind][is_plain]);
    if (role.kind == MIL_ROLE_INDICES && !is_plain)
        mil_put_int(out, role.bound);
}
