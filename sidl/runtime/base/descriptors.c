/* Raises the soft limit on descriptors. It waits for the need, since a program that uses select() relies on
 * the usual limit of 1024. */
#include "sidl/runtime/base/descriptors.h"

#include <limits.h>
#include <poll.h>
#include <stdatomic.h>
#include <sys/resource.h>

enum { LOOKED_AT = 32, KEPT_FREE = 16 };

static atomic_size_t reserved;

/* Numbers are given out from the lowest, so the last below the limit tell how many are left. */
static int count_free(rlim_t limit)
{
    struct pollfd last[LOOKED_AT];
    const nfds_t count = limit < LOOKED_AT ? limit : LOOKED_AT;
    for (nfds_t i = 0; i < count; i++)
        last[i] = (struct pollfd){.fd = (int)(limit - 1 - i)};
    poll(last, count, 0);
    int closed = 0;
    for (nfds_t i = 0; i < count; i++)
        closed += last[i].revents == POLLNVAL;
    return closed;
}

/* False if they are not to be had. */
static bool keep_free(size_t more)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur > INT_MAX)
        return true;
    while (limit.rlim_cur < more || count_free(limit.rlim_cur - more) < KEPT_FREE) {
        if (limit.rlim_cur >= limit.rlim_max)
            return false;
        const rlim_t wanted = 2 * limit.rlim_cur + LOOKED_AT;
        limit.rlim_cur = wanted < limit.rlim_max ? wanted : limit.rlim_max;
        if (setrlimit(RLIMIT_NOFILE, &limit) != 0)
            return false;
    }
    return true;
}

void sidl_keep_descriptors_free(void)
{
    keep_free(reserved);
}

bool sidl_reserve_descriptors(size_t count)
{
    reserved = count;
    return keep_free(count);
}
