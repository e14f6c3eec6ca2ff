/* A class that takes and gives large matrices, and what the tests of direct copies share. */
#ifndef TESTS_PRMI_FAILURES_DEPOT_H
#define TESTS_PRMI_FAILURES_DEPOT_H

#include <prmi.h>
#include <stdbool.h>
#include <sys/uio.h>

#include "chaos_Depot.h"
#include "tests/prmi/failures/forks.h"

typedef struct sidl_long__array *matrix;

/* It lives in shared memory. */
extern struct yard {
    struct cohort callers, callees, others;
    int32_t lengths[2];
    uint64_t seed;
    int keeps_every; /* unless 0, the methods keep one in so many of their arrays, and check them at the end
                      */
    atomic_int runs;
    _Atomic int64_t kernel_calls, read_bytes, written_bytes;
} * yard;

/* For this process alone; any may be NULL. The first two come before process_vm_readv and process_vm_writev,
 * and may change the targets; if they are false, it fails as forbidden. */
extern struct hooks {
    bool (*before_read)(void);
    bool (*before_write)(const struct iovec **targets, size_t count);
    void (*before_giving)(matrix a);
    void (*on_taking)(matrix a, int64_t stamp);
} hooks;

void yard_open(int32_t rows, int32_t columns);
/* From now on the kernel refuses this process both of those calls, as Yama or a container may. */
void forbid_kernel_copies(void);
/* Skips the test where the system forbids them already. */
void need_kernel_copies(void);

/* One dimension dealt in blocks, and all of the other. */
struct deal {
    int32_t dim, block;
};

void deal_set(void *proxy_or_object, struct deal deal);
/* This rank's share, in one of three orders of memory. */
matrix deal_create(struct deal deal, int ranks, int order);
void deal_fill(struct deal deal, int ranks, matrix a, int64_t stamp);
bool deal_holds(struct deal deal, int ranks, matrix a, int64_t stamp);

/* Publishes one by that name, and serves so many clients. */
void depot_serve(const char *name, int clients);
chaos_Depot depot_connect(const char *name);
/* Nonblocking, unless `ticket` is NULL. */
void depot_take(chaos_Depot depot, int64_t stamp, matrix a, sidl_rmi_Ticket *ticket, sidl_BaseInterface *ex);

#endif
