/* The process's one UCX worker, as a part of the event loop. It has a context of its own, and so shares no
 * setting with MPI's. Everything here needs the loop's lock. */
#ifndef PROTOCOLS_NATIVE_UCX_WORKER_H
#define PROTOCOLS_NATIVE_UCX_WORKER_H

#include "protocols/native/ucx/library.h"

/* The number of the one active message. */
enum { UCX_MESSAGE = 0 };

struct ucx_worker_owner {
    ucp_am_recv_callback_t hear;
    /* Before each of the loop's calls of UCX, and in its place if it is true. */
    bool (*go_first)(void);
    /* After each; true if there was anything to do. */
    bool (*work)(void);
    bool (*has_work)(void);
    /* The worker can neither move nor sleep, and should be replaced. */
    void (*is_stuck)(void);
};

/* The handle is NULL while there is none. */
extern struct ucx_worker {
    ucp_worker_h handle;
    ucp_address_t *address;
    size_t address_size;
    uint32_t number; /* how many came before it */
} ucx_worker;

/* Does nothing if there is a worker. */
bool ucx_worker_open(const struct ucx_worker_owner *owner, struct native_failure *failure);
/* Afterwards UCX touches no memory that it was given, also if no new worker could be had. */
bool ucx_worker_replace(struct native_failure *failure);
/* Frees the worker and its context. */
void ucx_worker_end(void);
/* For a forked child, which has neither UCX's thread nor its registered memory: it opens no worker. */
void ucx_worker_disown(void);

/* Says that a peer has gone, perhaps in the middle of writing to the worker. */
void ucx_worker_suspect(void);

/* A UCX endpoint that tells `failed` of its errors. */
ucs_status_t ucx_worker_connect(const void *address, ucp_err_handler_t failed, ucp_ep_h *ep);

#endif
