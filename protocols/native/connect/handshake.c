/* What both sides of the handshake do. A proof is HMAC-SHA-512-256 of the transcript so far. */
#include "protocols/native/connect/handshake.h"

#include "protocols/native/connect/address.h"
#include "protocols/native/connect/key.h"
#include "sidl/runtime/io/cause.h"

#include <sodium.h>
#include <string.h>

_Static_assert(KEY_BYTES == crypto_auth_KEYBYTES && PROOF_BYTES == crypto_auth_BYTES, "libsodium's sizes");
_Static_assert(CARRIER_SECRET_BYTES == crypto_auth_hmacsha512256_BYTES, "a secret is one HMAC");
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

/* In doubt, it does. */
static bool leaves_host(int socket)
{
    union address own = {0};
    union address peer;
    if (getsockname(socket, &own.any, &(socklen_t){sizeof own}) != 0 || !address_of_peer(socket, &peer))
        return own.any.sa_family != AF_UNIX;
    struct addresses unmapped = {.count = 0};
    addresses_add(&unmapped, &own.any);
    return !address_is_loopback(&peer) && !address_equal(&unmapped.list[0], &peer);
}

enum wish handshake_wish(int socket)
{
    const enum sidl_encrypt setting = sidl_settings()->encrypt;
    if (setting != SIDL_ENCRYPT_AUTO)
        return setting == SIDL_ENCRYPT_ALWAYS ? WISH_ALWAYS : WISH_NEVER;
    return leaves_host(socket) ? WISH_AS_REMOTE : WISH_IF_APART;
}

static bool wants_encryption(const struct transcript *transcript, uint32_t wish)
{
    const struct identity *client = &transcript->request.identity;
    if (wish == WISH_IF_APART)
        return memcmp(client->host, transcript->verdict.identity.host, sizeof client->host) != 0;
    return wish != WISH_NEVER;
}

/* It covers both nonces and the opener's proof. The label keeps it apart from the proofs, which are sent. */
static void derive_secret(const struct transcript *transcript, const unsigned char *key,
                          unsigned char secret[CARRIER_SECRET_BYTES])
{
    static const unsigned char label[] = "the pre-shared key of one link";
    crypto_auth_hmacsha512256_state state;
    crypto_auth_hmacsha512256_init(&state, key, KEY_BYTES);
    crypto_auth_hmacsha512256_update(&state, label, sizeof label);
    crypto_auth_hmacsha512256_update(&state, (const unsigned char *)transcript,
                                     offsetof(struct transcript, verdict));
    crypto_auth_hmacsha512256_final(&state, secret);
    sodium_memzero(&state, sizeof state);
}

bool handshake_settle(const struct transcript *transcript, const struct carrier *carrier,
                      const unsigned char *key, struct carrier_setup *setup, struct native_failure *failure)
{
    const uint32_t client = transcript->request.wish;
    const uint32_t server = transcript->verdict.wish;
    const bool is_demanded = client == WISH_ALWAYS || server == WISH_ALWAYS;
    if (is_demanded && !carrier->can_encrypt && carrier->transport != SIDL_TRANSPORT_SHM)
        return failure_set(
            failure, SIDL_LOSS_PROTOCOL,
            "PRMI_ENCRYPT is always at the server, but the client's PRMI_TRANSPORT is %s, which "
            "cannot be encrypted. Change one of them",
            sidl_transport_name(carrier->transport));
    setup->is_encrypted = carrier->can_encrypt &&
                          (wants_encryption(transcript, client) || wants_encryption(transcript, server));
    if (!setup->is_encrypted)
        return true;
    if (client == WISH_NEVER || server == WISH_NEVER)
        return failure_set(failure, SIDL_LOSS_PROTOCOL,
                           "PRMI_ENCRYPT is never at the %s, but %s at the %s%s. Give both sides the same",
                           client == WISH_NEVER ? "client" : "server", is_demanded ? "always" : "auto",
                           client == WISH_NEVER ? "server" : "client",
                           is_demanded ? "" : ", which encrypts between hosts");
    derive_secret(transcript, key, setup->secret);
    return true;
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
    link_start(link, socket, leaves_host(socket));
}
