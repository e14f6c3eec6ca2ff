/* A library to preload into MPICH programs that have more ranks than cores: it makes MPI yield the core when
 * it finds nothing to do. Without it a blocking call spins for whole time slices. */
#include <dlfcn.h>
#include <sched.h>

typedef unsigned progress_function(void *worker);

static progress_function *real_progress;

__attribute__((constructor)) static void find_real_progress(void)
{
    real_progress = (progress_function *)dlsym(RTLD_NEXT, "ucp_worker_progress");
}

unsigned ucp_worker_progress(void *worker)
{
    if (!real_progress) {
        find_real_progress();
    }
    unsigned events = real_progress(worker);
    if (events == 0) {
        sched_yield();
    }
    return events;
}
