/* A library to preload into MPICH programs that have more ranks than cores: it makes MPI yield the core when
 * it finds nothing to do. Without it a blocking call spins for whole time slices. */
#include <dlfcn.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef unsigned progress_function(void *worker);

static progress_function *real_progress;

__attribute__((constructor)) static void find_real_progress(void)
{
    real_progress = (progress_function *)dlsym(RTLD_NEXT, "ucp_worker_progress");
}

unsigned ucp_worker_progress(void *worker)
{
    if (!real_progress) {
        /* UCX has come later, with a Python extension, and so is not among the global symbols. */
        void *ucx = dlopen("libucp.so.0", RTLD_LAZY | RTLD_NOLOAD);
        real_progress = (progress_function *)dlsym(ucx ? ucx : RTLD_NEXT, "ucp_worker_progress");
    }
    unsigned events = real_progress(worker);
    if (events == 0) {
        sched_yield();
    }
    return events;
}

/* MPICH's launcher gives each rank a session. Where Linux shares the cores out by sessions, that wins a test
 * more of a busy machine, but a yield then reaches no other rank. A process group is all that the launcher
 * needs to signal a rank. */
pid_t setsid(void)
{
    if (!getenv("TEST_OWN_MACHINE")) {
        return (pid_t)syscall(SYS_setsid);
    }
    return setpgid(0, 0) == 0 ? getpid() : -1;
}
