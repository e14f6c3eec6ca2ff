/* Waits through libprmi's executor if there is one, and otherwise in the loop. */
#include "sidl/runtime/object/waiting.h"

#include "sidl/runtime/io/check.h"
#include "sidl/runtime/io/loop.h"
#include "sidl_dynamic.h"

static _Thread_local bool ignores_interrupts;

bool sidl_wait_for(const struct sidl_wait *wait)
{
    const struct sidl_upcalls *upcalls = sidl_upcalls_loaded();
    return upcalls ? upcalls->wait(wait) : sidl_loop_wait(wait->done, wait->context, wait->seconds);
}

bool sidl_wait_quietly(bool (*done)(void *context), void *context, double seconds)
{
    return sidl_wait_for(&(struct sidl_wait){.done = done, .context = context, .seconds = seconds});
}

void sidl_thread_ignore_interrupts(void)
{
    ignores_interrupts = true;
}

bool sidl_thread_heeds_interrupts(void)
{
    return !ignores_interrupts;
}

bool sidl_may_wait(sidl_BaseInterface *ex)
{
    if (!sidl_check_is_running())
        return true;
    sidl_raise(
        ex, "sidl.PreViolation",
        "a signal handler that runs while its thread waits in prmi cannot make remote calls, serve or wait. "
        "It can stop or interrupt: do that, and the rest once the wait has ended.");
    return false;
}
