/* One thread for each lookup of a host name. */
#include "protocols/native/connect/resolver.h"

#include "sidl/runtime/io/loop.h"

#include <errno.h>
#include <netdb.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

struct lookup {
    lookup_answer *answer; /* NULL once cancelled */
    void *context;
    struct sidl_task report;
    int status;
    struct addresses addresses;
    char host[HOST_SIZE];
};

static void report(struct sidl_task *task)
{
    struct lookup *lookup = SIDL_OWNER_OF(task, struct lookup, report);
    if (lookup->answer)
        lookup->answer(lookup->context, &lookup->addresses,
                       lookup->addresses.count ? NULL : gai_strerror(lookup->status));
    free(lookup);
}

static void *look_up(void *argument)
{
    struct lookup *lookup = argument;
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM};
    struct addrinfo *found = NULL;
    lookup->status = getaddrinfo(lookup->host, NULL, &hints, &found);
    if (lookup->status == 0) {
        for (const struct addrinfo *entry = found; entry; entry = entry->ai_next)
            addresses_add(&lookup->addresses, entry->ai_addr);
        freeaddrinfo(found);
    }
    sidl_loop_lock();
    sidl_task_defer(&lookup->report);
    sidl_loop_unlock();
    return NULL;
}

struct lookup *lookup_start(const char *host, lookup_answer *answer, void *context)
{
    struct lookup *lookup = malloc(sizeof *lookup);
    if (!lookup)
        return NULL;
    *lookup = (struct lookup){.answer = answer, .context = context, .report.run = report};
    snprintf(lookup->host, sizeof lookup->host, "%s", host);
    pthread_t thread;
    const int error = sidl_thread_start(&thread, look_up, lookup);
    if (error) {
        free(lookup);
        errno = error;
        return NULL;
    }
    pthread_detach(thread);
    return lookup;
}

void lookup_cancel(struct lookup *lookup)
{
    lookup->answer = NULL;
}
