/* What both sides of the handshake do. A proof is HMAC-SHA-512-256 of the transcript so far. */
#include "protocols/native/connect/handshake.h"

#include "protocols/native/connect/address.h"
#include "protocols/native/connect/key.h"
#include "sidl/runtime/io/cause.h"

#include <sodium.h>
#include <string.h>

_Static_assert(KEY_BYTES == crypto_auth_KEYBYTES && PROOF_BYTES == crypto_auth_BYTES, "libsodium's sizes");
_Static_assert(sizeof(struct transcript) == 48 + 136 + 352, "the messages have no padding");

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

struct identity handshake_identity(void)
{
    struct identity identity = {.process = sidl_process_id()};
    memcpy(identity.host, native_host(), sizeof identity.host);
    return identity;
}

void handshake_start_link(struct link *link, struct sidl_watch *watch, const struct identity *peer)
{
    const int socket = watch->descriptor;
    sidl_watch_stop(watch);
    watch->descriptor = -1;
    link->process = peer->process;
    link->is_on_this_host = memcmp(peer->host, native_host(), sizeof peer->host) == 0;
    union address address = {0};
    socklen_t size = sizeof address;
    link_start(link, socket,
               getpeername(socket, &address.any, &size) == 0 && address.any.sa_family != AF_UNIX &&
                   !address_is_loopback(&address));
}
