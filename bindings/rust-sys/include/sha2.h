// The calls of libmd that libmilgate makes, served by ../src/libraries/sha256.rs.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    struct milgate_sha256 *state;
} SHA2_CTX;

struct milgate_sha256 *milgate_sha256_new(void);
void milgate_sha256_update(struct milgate_sha256 *state, const uint8_t *bytes, size_t length);
// Frees the state.
void milgate_sha256_finish(struct milgate_sha256 *state, uint8_t digest[32]);

#define SHA256Init(context) ((context)->state = milgate_sha256_new())
#define SHA256Update(context, bytes, length) milgate_sha256_update((context)->state, bytes, length)
#define SHA256Final(digest, context) milgate_sha256_finish((context)->state, digest)
