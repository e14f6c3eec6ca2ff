/* Applies the rules for oneway calls that cause each other. */
#include "sidl/runtime/io/callbacks.h"

#include "sidl/runtime/base/settings.h"
#include "sidl/runtime/io/loop.h"

static const double PAUSE_SECONDS = 0.05;

static const struct sidl_waiter *find_innermost(const struct sidl_chain *chain, uint64_t process)
{
    for (uint32_t i = chain->count; i-- > 0;)
        if (chain->waiters[i].process == process)
            return &chain->waiters[i];
    return NULL;
}

bool sidl_chain_has_process(const struct sidl_chain *chain, uint64_t process)
{
    return find_innermost(chain, process) != NULL;
}

void sidl_cause_set_oneway_caller(struct sidl_cause *cause, struct sidl_waiter caller)
{
    struct sidl_chain *chain = &cause->chain;
    const struct sidl_waiter *own = chain->count > 0 ? find_innermost(chain, sidl_process_id()) : NULL;
    if (!own || own->waiting != SIDL_NOBODY_WAITS)
        cause->caller = caller;
    if (own)
        return;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < chain->count; i++)
        if (chain->waiters[i].waiting != SIDL_NOBODY_WAITS)
            chain->waiters[kept++] = chain->waiters[i];
    chain->count = kept;
}

bool sidl_oneways_begin_anew(void)
{
    const struct sidl_cause *cause = sidl_cause_current();
    return cause && cause->caller.call == 0;
}

void sidl_callback_overdraw(size_t bytes, bool (*has_room)(void *context), void *context)
{
    struct sidl_cause *cause = sidl_cause_current();
    const struct sidl_settings *settings = sidl_settings();
    const size_t least = settings->window_bytes / settings->window_calls + 1;
    if (cause->overdraft >= settings->window_bytes && sidl_loop_wait(has_room, context, PAUSE_SECONDS))
        return;
    cause->overdraft =
        (cause->overdraft < settings->window_bytes ? cause->overdraft : 0) + (bytes > least ? bytes : least);
}
