/* Starts the library's threads: those for its own work, and those that run a user's methods. */
#include "sidl/runtime/io/loop.h"

#include <errno.h>
#include <link.h>
#include <signal.h>
#include <sys/resource.h>

enum {
    GUARD_BYTES = 1 << 20, /* as below the main thread's stack, so that a large frame does not step over it */
    LEAST_STACK_BYTES = 1 << 20,
    UNLIMITED_STACK_BYTES = 1 << 30,
    SHARE_OF_ADDRESS_SPACE = 8
};

int sidl_thread_start(pthread_t *thread, void *(*run)(void *argument), void *argument)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int error = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

static int add_thread_locals(struct dl_phdr_info *module, size_t size, void *total)
{
    (void)size;
    for (int i = 0; i < module->dlpi_phnum; i++)
        if (module->dlpi_phdr[i].p_type == PT_TLS)
            *(size_t *)total += module->dlpi_phdr[i].p_memsz;
    return 0;
}

static rlim_t limit_of(unsigned resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

/* Unlike the main thread's, a thread's whole stack counts against the limits on memory from the start. */
static size_t wanted_stack_bytes(void)
{
    const rlim_t stack = limit_of(RLIMIT_STACK);
    if (stack < SIZE_MAX / 2)
        return (size_t)stack;
    const rlim_t space = limit_of(RLIMIT_AS);
    const rlim_t data = limit_of(RLIMIT_DATA);
    const rlim_t share = (space < data ? space : data) / SHARE_OF_ADDRESS_SPACE;
    return share < UNLIMITED_STACK_BYTES ? (size_t)share : UNLIMITED_STACK_BYTES;
}

/* A new thread inherits the signal mask and the floating-point environment. */
int sidl_thread_start_for_methods(pthread_t *thread, void *(*run)(void *argument), void *argument)
{
    /* The C library takes a thread's own variables out of its stack. */
    size_t overhead = LEAST_STACK_BYTES;
    dl_iterate_phdr(add_thread_locals, &overhead);
    pthread_attr_t attributes;
    int error = pthread_attr_init(&attributes);
    if (error)
        return error;
    pthread_attr_setguardsize(&attributes, GUARD_BYTES);
    size_t bytes = wanted_stack_bytes();
    do {
        pthread_attr_setstacksize(&attributes, bytes + overhead);
        error = pthread_create(thread, &attributes, run, argument);
        bytes /= 2;
    } while (error == EAGAIN && bytes >= LEAST_STACK_BYTES);
    pthread_attr_destroy(&attributes);
    return error;
}
