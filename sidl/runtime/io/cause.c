/* Keeps, for each thread, the cause of the call that it runs. */
#include "sidl/runtime/io/cause.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <utlist.h>
#include <uuid/uuid.h>

#include "sidl/runtime/base/settings.h"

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

void sidl_chain_put(struct sidl_buffer *to, bool only_waiting)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < count_waiters(current); i++)
        count += !only_waiting || waiter_at(current, i)->waiting;
    sidl_put_u32(to, count);
    for (uint32_t i = 0; i < count_waiters(current); i++)
        if (!only_waiting || waiter_at(current, i)->waiting)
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
    cause->entry = sidl_library_suspend();
    current = cause;
}

void sidl_cause_leave(struct sidl_cause *cause)
{
    sidl_library_resume(cause->entry);
    current = cause->outer;
}

struct sidl_cause *sidl_cause_current(void)
{
    return current;
}

bool sidl_cause_has(const struct sidl_cause *cause, uint64_t call)
{
    for (uint32_t i = count_waiters(cause); i-- > 0;) {
        if (waiter_at(cause, i)->call == call)
            return true;
    }
    return false;
}

const struct sidl_waiter *sidl_cause_find(uint64_t cohort, uint64_t process_id, bool only_waiting,
                                          uint32_t *depth)
{
    *depth = count_waiters(current);
    for (uint32_t i = *depth; i-- > 0;) {
        const struct sidl_waiter *waiter = waiter_at(current, i);
        if ((cohort && waiter->cohort == cohort && (!only_waiting || waiter->waiting == SIDL_COHORT_WAITS)) ||
            (process_id && waiter->process == process_id && (!only_waiting || waiter->waiting)))
            return waiter;
    }
    return NULL;
}

/* Each proxy is an origin, and a process may have tens of thousands. */
static struct sidl_origin **origins_like(uint64_t id)
{
    enum { LISTS = 1021 };
    static struct sidl_origin *lists[LISTS];
    return &lists[id % LISTS];
}

void sidl_origin_open(struct sidl_origin *origin, uint64_t id)
{
    origin->id = id;
    origin->thread = pthread_self();
    DL_PREPEND(*origins_like(id), origin);
}

void sidl_origin_close(struct sidl_origin *origin)
{
    if (origin->id)
        DL_DELETE(*origins_like(origin->id), origin);
    origin->id = 0;
}

struct sidl_origin *sidl_origin_find(uint64_t id)
{
    struct sidl_origin *origin = id ? *origins_like(id) : NULL;
    while (origin && origin->id != id)
        origin = origin->next;
    return origin;
}

const struct sidl_waiter *sidl_cause_origin(const struct sidl_cause *cause)
{
    for (uint32_t i = count_waiters(cause); i-- > 0;)
        if (sidl_origin_find(waiter_at(cause, i)->origin))
            return waiter_at(cause, i);
    return NULL;
}

/* It is in two lists. */
struct sidl_debt {
    struct sidl_cause *debtor;
    struct sidl_creditor *creditor;
    struct sidl_debt *prev, *next;                 /* the debtor's */
    struct sidl_debt *prev_claimed, *next_claimed; /* the creditor's */
};

bool sidl_debt_add(struct sidl_creditor *creditor)
{
    struct sidl_debt *debt = NULL;
    if (current)
        DL_SEARCH_SCALAR(current->debts, debt, creditor, creditor);
    if (debt || !current)
        return true;
    debt = malloc(sizeof *debt);
    if (!debt)
        return false;
    *debt = (struct sidl_debt){.debtor = current, .creditor = creditor};
    DL_APPEND(current->debts, debt);
    DL_APPEND2(creditor->debts, debt, prev_claimed, next_claimed);
    return true;
}

static void remove_debt(struct sidl_debt *debt)
{
    DL_DELETE(debt->debtor->debts, debt);
    DL_DELETE2(debt->creditor->debts, debt, prev_claimed, next_claimed);
    free(debt);
}

static void pay(struct sidl_debt *debt)
{
    struct sidl_cause *debtor = debt->debtor;
    remove_debt(debt);
    if (!debtor->debts && debtor->cleared)
        debtor->cleared(debtor);
}

void sidl_debts_pay(struct sidl_creditor *creditor)
{
    while (creditor->debts)
        pay(creditor->debts); /* NOLINT(clang-analyzer-unix.Malloc): it leaves the list */
}

static bool has_process(const struct sidl_cause *cause, uint64_t process_id)
{
    for (uint32_t i = 0; i < count_waiters(cause); i++)
        if (waiter_at(cause, i)->process == process_id)
            return true;
    return false;
}

void sidl_debts_forgive(struct sidl_creditor *creditor, uint64_t process_id)
{
    struct sidl_debt *debt, *next;
    DL_FOREACH_SAFE2 (creditor->debts, debt, next, next_claimed)
        if (!has_process(debt->debtor, process_id))
            pay(debt);
}

void sidl_cause_cancel_debts(struct sidl_cause *cause)
{
    while (cause->debts)
        remove_debt(cause->debts); /* NOLINT(clang-analyzer-unix.Malloc): it leaves the list */
}
