/* Raises the soft limit on descriptors. It waits for the need, since a program that uses select() relies on
 * the usual limit of 1024. */
#include "sidl/runtime/base/descriptors.h"

#include <limits.h>
#include <poll.h>
#include <sys/resource.h>

enum { LOOKED_AT = 32, KEPT_FREE = 16 };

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

void sidl_keep_descriptors_free(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= limit.rlim_max ||
        limit.rlim_cur > INT_MAX || count_free(limit.rlim_cur) >= KEPT_FREE)
        return;
    const rlim_t wanted = 2 * limit.rlim_cur + LOOKED_AT;
    limit.rlim_cur = wanted < limit.rlim_max ? wanted : limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}
