/* Keeps, for each thread, the cause of the call that it runs. */
#include "sidl/runtime/cause.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <utlist.h>
#include <uuid/uuid.h>

#include "sidl/runtime/settings.h"

static _Thread_local struct sidl_cause *current __attribute__((tls_model("initial-exec")));

static struct {
    pthread_once_t once;
    uint64_t id;
    atomic_uint_fast64_t calls;
} process = {.once = PTHREAD_ONCE_INIT};

static void draw_process_id(void)
{
    uuid_t random;
    uuid_generate_random(random);
    memcpy(&process.id, random, sizeof process.id);
}

static void name_process(void)
{
    draw_process_id();
    pthread_atfork(NULL, NULL, draw_process_id);
}

/* A random UUID's version bits keep this from being 0. */
uint64_t sidl_process_id(void)
{
    pthread_once(&process.once, name_process);
    return process.id;
}

uint64_t sidl_new_call_id(void)
{
    return sidl_process_id() + atomic_fetch_add_explicit(&process.calls, 1, memory_order_relaxed) + 1;
}

static uint32_t count_waiters(const struct sidl_cause *cause)
{
    return cause ? cause->chain.count + (cause->caller.call != 0) : 0;
}

static const struct sidl_waiter *waiter_at(const struct sidl_cause *cause, uint32_t index)
{
    return index < cause->chain.count ? &cause->chain.waiters[index] : &cause->caller;
}

void sidl_chain_put(struct sidl_buffer *to)
{
    const uint32_t count = count_waiters(current);
    sidl_put_u32(to, count);
    for (uint32_t i = 0; i < count; i++)
        sidl_put(to, waiter_at(current, i), sizeof(struct sidl_waiter));
}

bool sidl_chain_get(struct sidl_reader *from, struct sidl_chain *chain)
{
    *chain = (struct sidl_chain){0};
    const uint32_t count = sidl_get_u32(from);
    if (count == 0)
        return !from->failed;
    const size_t size = count * sizeof(struct sidl_waiter);
    const void *bytes = sidl_take(from, size);
    if (!bytes || count > sidl_settings()->max_depth)
        return false;
    chain->waiters = malloc(size);
    if (!chain->waiters)
        return false;
    memcpy(chain->waiters, bytes, size);
    chain->count = count;
    return true;
}

void sidl_chain_free(struct sidl_chain *chain)
{
    free(chain->waiters);
    *chain = (struct sidl_chain){0};
}

void sidl_cause_enter(struct sidl_cause *cause)
{
    cause->outer = current;
    current = cause;
}

void sidl_cause_leave(struct sidl_cause *cause)
{
    while (cause->debts) {
        struct sidl_debt *debt = cause->debts;
        sidl_debt_cancel(debt);
        debt->settle(debt);
    }
    current = cause->outer;
}

bool sidl_cause_has(const struct sidl_cause *cause, uint64_t call)
{
    for (uint32_t i = count_waiters(cause); i-- > 0;) {
        if (waiter_at(cause, i)->call == call)
            return true;
    }
    return false;
}

const struct sidl_waiter *sidl_cause_find(uint64_t cohort, uint64_t process_id, uint32_t *depth)
{
    *depth = count_waiters(current);
    for (uint32_t i = *depth; i-- > 0;) {
        const struct sidl_waiter *waiter = waiter_at(current, i);
        if ((cohort && waiter->cohort == cohort) || (process_id && waiter->process == process_id))
            return waiter;
    }
    return NULL;
}

void sidl_debt_add(struct sidl_debt *debt)
{
    if (debt->owner || !current)
        return;
    debt->owner = current;
    DL_APPEND(current->debts, debt);
}

void sidl_debt_cancel(struct sidl_debt *debt)
{
    if (!debt->owner)
        return;
    DL_DELETE(debt->owner->debts, debt);
    debt->owner = NULL;
}
