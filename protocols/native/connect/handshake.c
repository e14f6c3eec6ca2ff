/* The proofs of the handshake: HMAC-SHA-512-256 of the transcript so far. */
#include "protocols/native/connect/handshake.h"

#include "protocols/native/connect/key.h"

#include <sodium.h>

_Static_assert(KEY_BYTES == crypto_auth_KEYBYTES && PROOF_BYTES == crypto_auth_BYTES, "libsodium's sizes");
_Static_assert(sizeof(struct transcript) == 48 + 96 + 312, "the messages have no padding");

/* The two lengths differ, so neither side's proof can stand for the other's. */
static size_t proof_offset(enum prover prover)
{
    return prover == PROVER_CLIENT ? offsetof(struct transcript, request.proof)
                                   : offsetof(struct transcript, verdict.proof);
}

void handshake_prove(struct transcript *transcript, enum prover prover, const unsigned char *key)
{
    unsigned char *bytes = (unsigned char *)transcript;
    crypto_auth(bytes + proof_offset(prover), bytes, proof_offset(prover), key);
}

bool handshake_verify(const struct transcript *transcript, enum prover prover, const unsigned char *key)
{
    const unsigned char *bytes = (const unsigned char *)transcript;
    return crypto_auth_verify(bytes + proof_offset(prover), bytes, proof_offset(prover), key) == 0;
}
