/* Keeps the ledgers of ordinary proxies, waits on them, and reports their failures. */
#include "sidl/runtime/rmi/ledger.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <utlist.h>

#include "sidl/runtime/io/loop.h"
#include "sidl/runtime/marshal/codec.h"
#include "sidl/runtime/object/object.h"
#include "sidl/runtime/object/orphans.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/object/text.h"
#include "sidl/runtime/object/waiting.h"

/* How long the library's end waits for clients while none of them answers. */
static const double PATIENCE_SECONDS = 2;

static struct {
    struct sidl_ledger *ledgers;
    uint64_t ended; /* errands */
} process;

static void release_for_handle(void *ledger)
{
    sidl_loop_lock();
    sidl_ledger_release(ledger);
    sidl_loop_unlock();
}

struct sidl_ledger *sidl_ledger_create(void *handle, const char *type, const char *url,
                                       sidl_BaseInterface *ex)
{
    const size_t type_size = strlen(type) + 1;
    const size_t url_size = strlen(url) + 1;
    struct sidl_ledger *ledger = sidl_allocate(sizeof *ledger + type_size + url_size, "a proxy", ex);
    if (!ledger)
        return NULL;
    ledger->users = handle ? 2 : 1;
    ledger->type = memcpy(ledger + 1, type, type_size);
    ledger->url = memcpy((char *)(ledger + 1) + type_size, url, url_size);
    ledger->seconds = INFINITY;
    ledger->process = sidl_process_id();
    if (*url && sidl_upcalls_loaded())
        sidl_upcalls_loaded()->note_link();
    if (handle && !sidl_attach(handle, &process, ledger, release_for_handle)) {
        free(ledger);
        sidl_raise_memory(ex, "a proxy");
        return NULL;
    }
    sidl_loop_lock();
    DL_APPEND(process.ledgers, ledger);
    sidl_loop_unlock();
    return ledger;
}

struct sidl_ledger *sidl_ledger_of(const void *handle)
{
    return handle ? sidl_attached(handle, &process) : NULL;
}

void sidl_ledger_release(struct sidl_ledger *ledger)
{
    if (!ledger || --ledger->users > 0)
        return;
    sidl_failures_bequeath(&ledger->failures);
    DL_DELETE(process.ledgers, ledger);
    free(ledger);
}

bool sidl_ledger_check(const struct sidl_ledger *ledger, const char *method, sidl_BaseInterface *ex)
{
    const enum sidl_breakage breakage = ledger->breakage;
    if (breakage == SIDL_SOUND)
        return true;
    const bool is_late = breakage == SIDL_TIMED_OUT;
    sidl_raise(ex, is_late ? "sidl.rmi.TimeOutException" : SIDL_INTERRUPTED_EXCEPTION,
               "%s.%s: the server of %s did not answer %s. A call that was sent may still run. The proxy is "
               "broken: release it and connect again.",
               ledger->type, method, ledger->url,
               is_late ? "within the proxy's time limit" : "before prmi_interrupt ended the wait");
    return false;
}

static void report_stall(void *context, double seconds)
{
    const struct sidl_vigil *vigil = context;
    fprintf(stderr, "prmi: %s has waited %.0f s in %s.%s for %s %s\n", program_invocation_short_name, seconds,
            vigil->ledger->type, vigil->method, vigil->awaited, vigil->ledger->url);
}

static bool keep_vigil(struct sidl_vigil *vigil, double seconds)
{
    return sidl_wait_for(&(struct sidl_wait){.done = vigil->done,
                                             .stalled = report_stall,
                                             .context = vigil,
                                             .call = vigil->call,
                                             .seconds = seconds,
                                             .origin = vigil->ledger->origin.id});
}

bool sidl_ledger_await(struct sidl_vigil *vigil, sidl_BaseInterface *ex)
{
    struct sidl_ledger *ledger = vigil->ledger;
    if (ledger->breakage != SIDL_SOUND)
        return sidl_ledger_check(ledger, vigil->method, ex);
    const unsigned mark = sidl_interrupt_mark();
    if (vigil->done(vigil) || keep_vigil(vigil, ledger->seconds))
        return true;
    ledger->breakage = sidl_is_interrupted(mark) ? SIDL_INTERRUPTED : SIDL_TIMED_OUT;
    return sidl_ledger_check(ledger, vigil->method, ex);
}

bool sidl_ledger_test(struct sidl_vigil *vigil)
{
    return vigil->ledger->breakage != SIDL_SOUND || keep_vigil(vigil, 0);
}

void sidl_errand_begin(struct sidl_errand *errand, struct sidl_ledger *ledger)
{
    errand->ledger = ledger;
    if (ledger->pending++ == 0)
        sidl_origin_open(&ledger->origin, sidl_new_call_id());
    ledger->origin.thread = pthread_self();
}

/* The user of a broken proxy has been told that its calls are in doubt. */
static void record(const struct sidl_errand *errand, struct sidl_reader report)
{
    struct sidl_ledger *ledger = errand->ledger;
    char why[SIDL_FAILURE_TEXT] = "there was no memory for its exception";
    if (report.left > 0)
        sidl_exception_summarize(report, why, sizeof why);
    if (!errand->is_loss || (!ledger->is_clients && ledger->breakage == SIDL_SOUND))
        sidl_failures_add(&ledger->failures,
                          &(struct sidl_failure){errand->number, ledger->type, errand->method, why, report},
                          true);
    else if (ledger->excused++ == 0 && ledger->is_clients)
        fprintf(stderr, "prmi: %s: %s.%s (call %" PRIu64 ") failed: %s\n", program_invocation_short_name,
                ledger->type, errand->method, errand->number, why);
}

static void end_errand(struct sidl_errand *errand, bool has_failed, struct sidl_reader report)
{
    struct sidl_ledger *ledger = errand->ledger;
    process.ended++;
    if (--ledger->pending == 0)
        sidl_origin_close(&ledger->origin);
    if (!has_failed || errand->is_heard)
        return;
    if (errand->has_ticket) {
        sidl_put(&errand->report, report.at, report.left);
        DL_APPEND(ledger->unheard, errand);
    } else {
        record(errand, report);
    }
}

void sidl_errand_end(struct sidl_errand *errand, struct sidl_reader report, bool is_loss)
{
    errand->is_loss = is_loss;
    end_errand(errand, report.left > 0, report);
}

void sidl_errand_fail(struct sidl_errand *errand, sidl_BaseInterface thrown, bool is_loss)
{
    struct sidl_buffer report = {0};
    sidl_exception_encode(thrown, &report);
    sidl_release(thrown);
    errand->is_loss = is_loss;
    end_errand(errand, true, sidl_reader_of(report.data, report.failed ? 0 : report.size));
    sidl_buffer_free(&report);
}

static void unlist(struct sidl_errand *errand)
{
    if (!errand->prev)
        return;
    DL_DELETE(errand->ledger->unheard, errand);
    errand->prev = NULL;
    sidl_buffer_free(&errand->report);
}

void sidl_errand_hear(struct sidl_errand *errand)
{
    errand->is_heard = true;
    unlist(errand);
}

void sidl_errand_drop(struct sidl_errand *errand)
{
    errand->has_ticket = false;
    if (errand->prev)
        record(errand, sidl_reader_of(errand->report.data, errand->report.size));
    unlist(errand);
}

void sidl_ledger_collect(struct sidl_ledger *ledger, sidl_BaseInterface *ex)
{
    sidl_loop_lock();
    struct sidl_failures collected = sidl_failures_collect(&ledger->failures);
    sidl_loop_unlock();
    const bool is_first = !*ex && collected.count > 0;
    if (is_first)
        *ex = sidl_exception_decode(collected.report.data, collected.report.size);
    sidl_failures_tell(&collected, *ex, is_first);
}

static bool has_none_pending(void *vigil)
{
    return ((const struct sidl_vigil *)vigil)->ledger->pending == 0;
}

static void await_pending(struct sidl_ledger *ledger, sidl_BaseInterface *ex)
{
    if (ledger->pending > 0)
        sidl_ledger_await(&(struct sidl_vigil){ledger, has_none_pending, .method = "(flush)",
                                               .awaited = "its earlier calls to run at"},
                          ex);
}

void sidl_ledger_flush(struct sidl_ledger *ledger, sidl_BaseInterface *ex)
{
    sidl_loop_lock();
    await_pending(ledger, ex);
    if (ledger->excused > 0 && sidl_ledger_check(ledger, "(flush)", ex))
        sidl_raise(ex, "sidl.prmi.PeerLostException",
                   "%s: the process of %s has gone, and %" PRIu64 " of the calls to it may not have run.",
                   ledger->type, ledger->url, ledger->excused);
    ledger->excused = 0;
    sidl_orphans_destroy();
    sidl_loop_unlock();
    sidl_ledger_collect(ledger, ex);
}

static struct sidl_ledger *find_busy(bool is_clients)
{
    struct sidl_ledger *ledger;
    DL_FOREACH (process.ledgers, ledger)
        if (ledger->pending > 0 && ledger->process == sidl_process_id() && ledger->breakage == SIDL_SOUND &&
            ledger->is_clients == is_clients)
            break;
    return ledger;
}

static bool has_any_ended(void *seen)
{
    return process.ended != *(const uint64_t *)seen;
}

void sidl_ledger_drain(struct sidl_ledger *ledger, sidl_BaseInterface *ex)
{
    sidl_loop_lock();
    if (!ledger->is_clients)
        await_pending(ledger, ex);
    for (size_t before = SIZE_MAX; ledger->is_clients && ledger->pending > 0 && ledger->pending < before;) {
        before = ledger->pending;
        sidl_wait_quietly(has_none_pending, &(struct sidl_vigil){.ledger = ledger}, PATIENCE_SECONDS);
    }
    sidl_loop_unlock();
}

/* Gives the lock up meanwhile. */
static void flush_for_the_end(struct sidl_ledger *ledger, bool waits, sidl_BaseInterface *ex)
{
    sidl_BaseInterface thrown = NULL;
    ledger->users++;
    if (waits)
        await_pending(ledger, &thrown);
    while (ledger->unheard)
        sidl_errand_drop(ledger->unheard);
    sidl_loop_unlock();
    sidl_ledger_collect(ledger, &thrown);
    sidl_raise_also(ex, thrown);
    sidl_loop_lock();
    sidl_ledger_release(ledger);
}

static struct sidl_ledger *find_failed(void)
{
    struct sidl_ledger *ledger = process.ledgers;
    while (ledger &&
           ((ledger->failures.count == 0 && !ledger->unheard) || ledger->process != sidl_process_id()))
        ledger = ledger->next;
    return ledger;
}

void sidl_ledgers_flush(sidl_BaseInterface *ex)
{
    sidl_library_enter();
    sidl_loop_lock();
    struct sidl_ledger *ledger;
    /* No other thread is left to run their callbacks. */
    DL_FOREACH (process.ledgers, ledger)
        ledger->origin.thread = pthread_self();
    for (;;) {
        uint64_t seen = process.ended;
        if ((ledger = find_busy(false)))
            flush_for_the_end(ledger, true, ex);
        else if (!find_busy(true) || !sidl_wait_quietly(has_any_ended, &seen, PATIENCE_SECONDS))
            break;
    }
    while ((ledger = find_failed()))
        flush_for_the_end(ledger, false, ex);
    sidl_loop_unlock();
    sidl_library_leave();
}
