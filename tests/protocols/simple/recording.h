/* One case of exchanges.txt, and Babel's part in it. */
#ifndef TESTS_PROTOCOLS_SIMPLE_RECORDING_H
#define TESTS_PROTOCOLS_SIMPLE_RECORDING_H

#include <stdatomic.h>

#include "sidl/runtime/base/buffer.h"

enum { MOST_STEPS = 16 };
enum party { SERVER, CLIENT };

struct exchange {
    enum party from, to;
    int inside; /* the number, from 1, of the exchange that waits for this one */
    struct sidl_buffer request, response;
    atomic_bool is_played;
};

struct recording {
    char *calls[MOST_STEPS], *results[MOST_STEPS];
    struct exchange exchanges[MOST_STEPS];
    int call_count, exchange_count;
    int ports[2];       /* by party; they stand in for 9000 and 9001, and have as many digits */
    atomic_int surplus; /* deleteRefs that Babel did not send */
};

/* Calls `visit` with each case's name and lines. */
void recordings_visit(void (*visit)(const char *name, const char *text));
/* The ports are set before. */
void recording_parse(struct recording *recording, const char *text);

/* Listens on a free port of four digits, for that party. Until the process ends, a thread then answers the
 * requests that are in the recording, and ends the process at any other. */
void recording_listen(struct recording *recording, enum party party);
/* Sends the request, and requires the response. */
void recording_send(struct recording *recording, struct exchange *exchange);

#endif
