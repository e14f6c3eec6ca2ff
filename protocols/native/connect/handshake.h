/* The three messages that open a link, and their proofs. Each has a fixed size and no padding. */
#ifndef PROTOCOLS_NATIVE_CONNECT_HANDSHAKE_H
#define PROTOCOLS_NATIVE_CONNECT_HANDSHAKE_H

#include "protocols/native/carrier/carriers.h"
#include "protocols/native/carrier/host.h"

#define HANDSHAKE_MAGIC "PRMI"
enum { HANDSHAKE_VERSION = 4, MAGIC_BYTES = 4, NONCE_BYTES = 32, PROOF_BYTES = 32, REASON_BYTES = 256 };

/* Who one end is. */
struct identity {
    uint64_t process;
    char host[NATIVE_HOST_SIZE - 1];
};

/* The server speaks first, but for the magic of the request. Every version keeps the first two members. */
struct greeting {
    char magic[MAGIC_BYTES];
    uint32_t version;
    uint32_t busy; /* 1 if the server is out of descriptors, and hangs up */
    uint32_t zero;
    unsigned char nonce[NONCE_BYTES];
};

/* What one end says to encrypting a link. */
enum wish {
    WISH_NEVER,
    WISH_IF_APART,  /* PRMI_ENCRYPT is auto, and the socket leads to this host, though maybe to a tunnel */
    WISH_AS_REMOTE, /* it is auto, and the socket leads elsewhere */
    WISH_ALWAYS
};

struct request {
    char magic[MAGIC_BYTES];
    uint32_t version, carrier, wish;
    struct identity identity;
    struct carrier_address address;
    unsigned char nonce[NONCE_BYTES];
    unsigned char proof[PROOF_BYTES];
};

enum verdict_kind { VERDICT_OPEN = 1, VERDICT_UNTRUSTED, VERDICT_REFUSED, VERDICT_EXHAUSTED };

/* The carrier's descriptor, if it has one, comes along. VERDICT_UNTRUSTED has nothing but its kind. */
struct verdict {
    struct identity identity;
    struct carrier_address address;
    uint32_t kind, wish;
    char reason[REASON_BYTES];
    unsigned char proof[PROOF_BYTES];
};

/* A proof covers all that came before it, in both directions. */
struct transcript {
    struct greeting greeting;
    struct request request;
    struct verdict verdict;
};

enum prover { PROVER_CLIENT, PROVER_SERVER };

/* Fills in the request's proof, or the verdict's. */
void handshake_prove(struct transcript *transcript, enum prover prover, const unsigned char *key);
bool handshake_verify(const struct transcript *transcript, enum prover prover, const unsigned char *key);

/* This end's wish for a link on that socket. */
enum wish handshake_wish(int socket);
/* Settles, from the two ends' wishes and identities, whether the link is encrypted, and with which
 * secret. Both ends come to the same. False if no link can meet both wishes. */
bool handshake_settle(const struct transcript *transcript, const struct carrier *carrier,
                      const unsigned char *key, struct carrier_setup *setup, struct native_failure *failure);

struct identity handshake_identity(void);
/* Starts a link that has its carrier, on the handshake's socket, which it takes from the watch. */
void handshake_start_link(struct link *link, struct sidl_watch *watch, const struct identity *peer);

#endif
