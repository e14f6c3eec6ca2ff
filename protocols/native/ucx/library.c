/* Loads UCX, and takes away the signal handlers that come with it. */
#include "protocols/native/ucx/library.h"

#include <dlfcn.h>
#include <signal.h>

#define LOOK_UP(prefix, name) is_loaded = is_loaded && (ucx.name = dlsym(library, #prefix "_" #name));

struct ucx_functions ucx;

/* A UCX that was not there before catches SIGSEGV, SIGHUP and others as it starts, on a stack of its own. */
static void *open_without_handlers(void)
{
    struct sigaction before[NSIG] = {0};
    stack_t stack;
    for (int number = 1; number < NSIG; number++)
        sigaction(number, NULL, &before[number]);
    sigaltstack(NULL, &stack);

    /* The bare name comes first, since it finds a copy that MPI has already. */
    void *library = dlopen(UCX_SONAME, RTLD_NOW);
    if (!library && UCX_FOLDER[0])
        library = dlopen(UCX_FOLDER "/" UCX_SONAME, RTLD_NOW);

    struct sigaction after;
    for (int number = 1; number < NSIG; number++)
        if (sigaction(number, NULL, &after) == 0 && after.sa_handler != before[number].sa_handler)
            sigaction(number, &before[number], NULL);
    sigaltstack(&stack, NULL);
    return library;
}

bool ucx_load(struct native_failure *failure)
{
    static bool is_loaded;
    if (is_loaded)
        return true;
    void *library = open_without_handlers();
    is_loaded = library;
    UCX_FUNCTIONS(LOOK_UP)
    return is_loaded || failure_set(failure, SIDL_LOSS_UNREACHABLE,
                                    "PRMI_TRANSPORT=ucx cannot load UCX: %s. Install " UCX_SONAME
                                    ", or add its folder to LD_LIBRARY_PATH",
                                    dlerror());
}
