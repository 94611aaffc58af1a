// The key is the first word of the signature's SHA-256 (FIPS 180-4). It guards nothing, and does
// not merit a dependency on a cryptographic library.
#include "model/shape_key.h"

enum { PADDED_RANK = 5, BLOCK_BYTES = 64, LENGTH_BYTES = 8, ROUNDS = 64, STATE_WORDS = 8 };

static const uint32_t round_constants[ROUNDS] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
};

void mil_shape_key_add(mil_buffer *signature, mil_text input, const int64_t *sizes, size_t rank) {
    mil_put_text(signature, input);
    mil_put_char(signature, '_');
    for (size_t axis = rank; axis < PADDED_RANK; axis++)
        mil_put(signature, "1_");
    for (size_t axis = 0; axis < rank; axis++) {
        mil_put_int(signature, sizes[axis]);
        mil_put_char(signature, '_');
    }
}

static uint32_t rotate(uint32_t word, unsigned bits) {
    return word >> bits | word << (32 - bits);
}

// The message is followed by one set bit, zeros, and its length in bits.
static uint32_t padded_byte(mil_text message, size_t padded_length, size_t at) {
    if (at <= message.length)
        return at < message.length ? (unsigned char)message.data[at] : 0x80U;
    size_t from_end = padded_length - 1 - at;
    uint64_t bits = (uint64_t)message.length * 8;
    return from_end < LENGTH_BYTES ? (uint8_t)(bits >> from_end * 8) : 0U;
}

// The first 16 words of the schedule are the block.
static void compress(uint32_t state[static STATE_WORDS], uint32_t schedule[static ROUNDS]) {
    for (size_t i = 16; i < ROUNDS; i++) {
        uint32_t far = schedule[i - 15], near = schedule[i - 2];
        schedule[i] = schedule[i - 16] + (rotate(far, 7) ^ rotate(far, 18) ^ far >> 3) +
                      schedule[i - 7] + (rotate(near, 17) ^ rotate(near, 19) ^ near >> 10);
    }
    uint32_t v[STATE_WORDS];
    memcpy(v, state, sizeof v);
    for (size_t i = 0; i < ROUNDS; i++) {
        uint32_t first = v[7] + (rotate(v[4], 6) ^ rotate(v[4], 11) ^ rotate(v[4], 25)) +
                         ((v[4] & v[5]) ^ (~v[4] & v[6])) + round_constants[i] + schedule[i];
        uint32_t second = (rotate(v[0], 2) ^ rotate(v[0], 13) ^ rotate(v[0], 22)) +
                          ((v[0] & v[1]) ^ (v[0] & v[2]) ^ (v[1] & v[2]));
        memmove(v + 1, v, sizeof v - sizeof *v);
        v[4] += first;
        v[0] = first + second;
    }
    for (size_t i = 0; i < STATE_WORDS; i++)
        state[i] += v[i];
}

uint32_t mil_shape_key(mil_text signature) {
    uint32_t state[STATE_WORDS] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                   0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
    size_t padded_length =
        (signature.length + LENGTH_BYTES) / BLOCK_BYTES * BLOCK_BYTES + BLOCK_BYTES;
    for (size_t start = 0; start < padded_length; start += BLOCK_BYTES) {
        uint32_t schedule[ROUNDS] = {0};
        for (size_t i = 0; i < BLOCK_BYTES; i++)
            schedule[i / 4] =
                schedule[i / 4] << 8 | padded_byte(signature, padded_length, start + i);
        compress(state, schedule);
    }
    return state[0];
}
