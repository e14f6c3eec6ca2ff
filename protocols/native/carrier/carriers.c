/* The table of carriers. */
#include "protocols/native/carrier/carriers.h"

/* The best first. */
#define CARRIERS(X)                                                                                          \
    X(shm_carrier)                                                                                           \
    X(tcp_carrier)                                                                                           \
    X(mpi_carrier)                                                                                           \
    X(ucx_carrier)

#define DECLARE(name) extern const struct carrier name;
#define POINT_TO(name) &(name),
CARRIERS(DECLARE)
static const struct carrier *const carriers[] = {CARRIERS(POINT_TO) NULL};

static bool suits(const struct carrier *carrier, bool is_local)
{
    return is_local ? carrier->by_local_socket : carrier->by_tcp;
}

const struct carrier *carrier_demanded(void)
{
    const struct carrier *const *each = carriers;
    while (*each && (*each)->transport != sidl_settings()->transport)
        each++;
    return *each;
}

const struct carrier *carrier_best(bool is_local)
{
    const struct carrier *const *each = carriers;
    while (*each && !suits(*each, is_local))
        each++;
    return *each;
}

const struct carrier *carrier_find(uint32_t number, bool is_local)
{
    const struct carrier *const *each = carriers;
    while (*each && !((*each)->number == number && suits(*each, is_local)))
        each++;
    return *each;
}
