/* UCX's functions. Nothing is linked to UCX: the first link that wants it loads it. */
#ifndef PROTOCOLS_NATIVE_UCX_LIBRARY_H
#define PROTOCOLS_NATIVE_UCX_LIBRARY_H

#include <ucp/api/ucp.h>

#include "protocols/native/link/failure.h"

/* clang-format off */
#define UCX_FUNCTIONS(EACH) \
    EACH(ucp, config_read) EACH(ucp, config_modify) EACH(ucp, config_release) \
    EACH(ucp, init_version) EACH(ucp, context_print_info) EACH(ucp, cleanup) \
    EACH(ucp, worker_create) EACH(ucp, worker_destroy) EACH(ucp, worker_set_am_recv_handler) \
    EACH(ucp, worker_get_address) EACH(ucp, worker_release_address) \
    EACH(ucp, worker_get_efd) EACH(ucp, worker_arm) EACH(ucp, worker_progress) \
    EACH(ucp, ep_create) EACH(ucp, ep_close_nbx) EACH(ucp, request_free) \
    EACH(ucp, am_send_nbx) EACH(ucp, am_recv_data_nbx) EACH(ucp, am_data_release) \
    EACH(ucs, status_string)
/* clang-format on */
#define UCX_DECLARE(prefix, name) __typeof__(prefix##_##name) *name;

extern struct ucx_functions {
    UCX_FUNCTIONS(UCX_DECLARE)
} ucx;

/* Fills in `ucx`, unless that has been done. Needs the loop's lock. */
bool ucx_load(struct native_failure *failure);

#endif
