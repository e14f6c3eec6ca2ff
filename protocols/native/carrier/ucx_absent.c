/* The UCX carrier of a build without UCX: it refuses every link. */
#include "protocols/native/carrier/carriers.h"
#include "protocols/native/carrier/ucx.h"

static bool prepare(struct carrier_setup *setup, struct native_failure *failure)
{
    (void)setup;
    return failure_set(
        failure, SIDL_LOSS_UNREACHABLE,
        "PRMI_TRANSPORT=ucx needs UCX, and this prmi was built without it. Install it (Debian: "
        "libucx-dev) and build prmi again, or choose another transport");
}

const struct carrier ucx_carrier = {.number = UCX_CARRIER_NUMBER,
                                    .transport = SIDL_TRANSPORT_UCX,
                                    .by_local_socket = true,
                                    .by_tcp = true,
                                    .prepare = prepare};

void ucx_carrier_stop(void)
{
}

void ucx_carrier_disown(void)
{
}
