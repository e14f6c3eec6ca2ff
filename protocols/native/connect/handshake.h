/* The three messages that open a link, and their proofs. Each has a fixed size and no padding. */
#ifndef PROTOCOLS_NATIVE_CONNECT_HANDSHAKE_H
#define PROTOCOLS_NATIVE_CONNECT_HANDSHAKE_H

#include "protocols/native/carrier/carriers.h"
#include "protocols/native/carrier/host.h"

#define HANDSHAKE_MAGIC "PRMI"
enum { HANDSHAKE_VERSION = 3, MAGIC_BYTES = 4, NONCE_BYTES = 32, PROOF_BYTES = 32, REASON_BYTES = 260 };

/* Who one end is. */
struct identity {
    uint64_t process;
    char host[NATIVE_HOST_SIZE - 1];
};

/* The server speaks first. Every version keeps the first two members. */
struct greeting {
    char magic[MAGIC_BYTES];
    uint32_t version;
    uint32_t busy; /* 1 if the server is out of descriptors, and hangs up */
    uint32_t zero;
    unsigned char nonce[NONCE_BYTES];
};

struct request {
    char magic[MAGIC_BYTES];
    uint32_t version, carrier, zero;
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
    uint32_t kind;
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

struct identity handshake_identity(void);
/* Starts a link that has its carrier, on the handshake's socket, which it takes from the watch. */
void handshake_start_link(struct link *link, struct sidl_watch *watch, const struct identity *peer);

#endif
