/* Messages through bare UCX, and an array beside them. */
#include "bench/ucx.h"

#include <string.h>
#include <ucp/api/ucp.h>

#include "bench/memory.h"
#include "bench/transfer.h"

enum { ADDRESS_BYTES = 64 << 10 };

static struct {
    ucp_context_h context;
    ucp_worker_h worker;
    ucp_ep_h ep;
} bare;

static const ucp_request_param_t PLAIN;

static void succeed(ucs_status_t status)
{
    require(status == UCS_OK, ucs_status_string(status));
}

static void complete(ucs_status_ptr_t request)
{
    if (!UCS_PTR_IS_PTR(request)) {
        succeed(UCS_PTR_STATUS(request));
        return;
    }
    while (ucp_request_check_status(request) == UCS_INPROGRESS)
        ucp_worker_progress(bare.worker);
    succeed(ucp_request_check_status(request));
    ucp_request_free(request);
}

static void ignore_error(SIDL_UNUSED void *context, SIDL_UNUSED ucp_ep_h ep, SIDL_UNUSED ucs_status_t status)
{
}

void bare_ucx_connect(const struct world *world)
{
    const char *transports = getenv("PRMI_UCX_TLS");
    ucp_config_t *config;
    succeed(ucp_config_read("PRMI", NULL, &config));
    if (!transports || strstr(transports, "sm"))
        succeed(ucp_config_modify(config, "MM_ERROR_HANDLING", "y"));
    succeed(ucp_init(&(ucp_params_t){UCP_PARAM_FIELD_FEATURES, .features = UCP_FEATURE_TAG}, config,
                     &bare.context));
    ucp_config_release(config);
    succeed(ucp_worker_create(bare.context, &(ucp_worker_params_t){0}, &bare.worker));

    static char theirs[ADDRESS_BYTES];
    ucp_address_t *own;
    size_t size;
    succeed(ucp_worker_get_address(bare.worker, &own, &size));
    MPI_Sendrecv(own, (int)size, MPI_BYTE, 1 - world->rank, 0, theirs, sizeof theirs, MPI_BYTE,
                 1 - world->rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    ucp_worker_release_address(bare.worker, own);
    const ucp_ep_params_t params = {.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS |
                                                  UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE |
                                                  UCP_EP_PARAM_FIELD_ERR_HANDLER,
                                    .address = (const ucp_address_t *)theirs,
                                    .err_mode = UCP_ERR_HANDLING_MODE_PEER,
                                    .err_handler.cb = ignore_error};
    succeed(ucp_ep_create(bare.worker, &params, &bare.ep));
}

void bare_ucx_close(void)
{
    barrier_yielding();
    complete(ucp_ep_close_nbx(
        bare.ep, &(ucp_request_param_t){UCP_OP_ATTR_FIELD_FLAGS, .flags = UCP_EP_CLOSE_FLAG_FORCE}));
    ucp_worker_destroy(bare.worker);
    ucp_cleanup(bare.context);
}

void bare_ucx_send(const void *bytes, size_t size)
{
    complete(ucp_tag_send_nbx(bare.ep, bytes, size, 0, &PLAIN));
}

void bare_ucx_receive(void *bytes, size_t size)
{
    complete(ucp_tag_recv_nbx(bare.worker, bytes, size, 0, UINT64_MAX, &PLAIN));
}

/* Like a call, it ends with an answer. */
static void move(const struct world *world, void *state)
{
    const struct transfer *transfer = state;
    char answer = 0;
    if (world->is_caller) {
        bare_ucx_send(transfer->given.elements, share_size(&transfer->given) * sizeof(double));
        bare_ucx_receive(&answer, 1);
    } else {
        bare_ucx_receive(transfer->taken.elements, share_size(&transfer->taken) * sizeof(double));
        bare_ucx_send(&answer, 1);
    }
}

static void check(SIDL_UNUSED const struct world *world, void *state)
{
    const struct transfer *transfer = state;
    share_check(&transfer->taken, transfer->taken.elements, transfer->stamp);
}

void bench_ucx(struct world *world, SIDL_UNUSED const char *variant)
{
    struct transfer transfer = transfer_start_vector(world, LONG_VECTOR);
    /* UCX too is to write into huge pages. */
    free(transfer.taken.elements);
    transfer.taken.elements = allocate_huge(share_size(&transfer.taken) * sizeof(double));
    bare_ucx_connect(world);
    const struct way ways[] = {{"prmi", transfer_call, transfer_refill, transfer_check_call, &transfer},
                               {"ucx", move, transfer_refill, check, &transfer},
                               {0}};
    world_compare(world, ways, array_rounds(), 1);
    bare_ucx_close();
    transfer_end(&transfer);
}
