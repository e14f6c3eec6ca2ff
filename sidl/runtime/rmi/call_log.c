/* Keeps the ledgers, waits on them, and reports their failures. */
#include "sidl/runtime/rmi/call_log.h"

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

static struct sidl_ledger *ledgers;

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
    ledger->process = sidl_process_id();
    if (*url && sidl_upcalls_loaded())
        sidl_upcalls_loaded()->note_link();
    if (handle && !sidl_attach(handle, &ledgers, ledger, release_for_handle)) {
        free(ledger);
        sidl_raise_memory(ex, "a proxy");
        return NULL;
    }
    sidl_loop_lock();
    DL_APPEND(ledgers, ledger);
    sidl_loop_unlock();
    return ledger;
}

struct sidl_ledger *sidl_ledger_of(const void *handle)
{
    return handle ? sidl_attached(handle, &ledgers) : NULL;
}

void sidl_ledger_release(struct sidl_ledger *ledger)
{
    if (!ledger || --ledger->users > 0)
        return;
    sidl_failures_bequeath(&ledger->failures);
    DL_DELETE(ledgers, ledger);
    free(ledger);
}

bool sidl_ledger_check(const struct sidl_ledger *ledger, const char *method, sidl_BaseInterface *ex)
{
    if (ledger->is_interrupted)
        sidl_raise(
            ex, SIDL_INTERRUPTED_EXCEPTION,
            "%s.%s: the server of %s did not answer before prmi_interrupt ended the wait. A call that was "
            "sent may still run. The proxy is broken: release it and connect again.",
            ledger->type, method, ledger->url);
    return !ledger->is_interrupted;
}

void sidl_errand_begin(struct sidl_errand *errand, struct sidl_ledger *ledger)
{
    errand->ledger = ledger;
    ledger->pending++;
}

/* The user of a broken proxy has been told that its calls are in doubt. */
static void record(const struct sidl_errand *errand, struct sidl_reader report)
{
    struct sidl_ledger *ledger = errand->ledger;
    char why[SIDL_FAILURE_TEXT] = "there was no memory for its exception";
    if (report.left > 0)
        sidl_exception_summarize(report, why, sizeof why);
    if (!errand->is_loss || !ledger->is_interrupted)
        sidl_failures_add(&ledger->failures,
                          &(struct sidl_failure){errand->number, ledger->type, errand->method, why, report},
                          true);
}

static void end_errand(struct sidl_errand *errand, bool has_failed, struct sidl_reader report)
{
    struct sidl_ledger *ledger = errand->ledger;
    ledger->pending--;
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

static bool has_none_pending(void *ledger)
{
    return ((const struct sidl_ledger *)ledger)->pending == 0;
}

static void report_stall(void *context, double seconds)
{
    const struct sidl_ledger *ledger = context;
    fprintf(stderr, "prmi: %s has waited %.0f s in %s.(flush) for its earlier calls to run at %s\n",
            program_invocation_short_name, seconds, ledger->type, ledger->url);
}

static void await_pending(struct sidl_ledger *ledger, sidl_BaseInterface *ex)
{
    const struct sidl_wait wait = {has_none_pending, report_stall, ledger, .seconds = INFINITY};
    if (ledger->pending == 0)
        return;
    if (!ledger->is_interrupted && !sidl_wait_for(&wait))
        ledger->is_interrupted = true;
    sidl_ledger_check(ledger, "(flush)", ex);
}

void sidl_ledger_drain(struct sidl_ledger *ledger, sidl_BaseInterface *ex)
{
    sidl_loop_lock();
    await_pending(ledger, ex);
    sidl_orphans_destroy();
    sidl_loop_unlock();
}

void sidl_ledger_flush(struct sidl_ledger *ledger, sidl_BaseInterface *ex)
{
    sidl_ledger_drain(ledger, ex);
    sidl_ledger_collect(ledger, ex);
}

/* Gives the lock up meanwhile. */
static void flush_for_the_end(struct sidl_ledger *ledger, sidl_BaseInterface *ex)
{
    sidl_BaseInterface thrown = NULL;
    ledger->users++;
    if (!ledger->is_interrupted)
        await_pending(ledger, &thrown);
    while (ledger->unheard)
        sidl_errand_drop(ledger->unheard);
    sidl_loop_unlock();
    sidl_ledger_collect(ledger, &thrown);
    sidl_raise_also(ex, thrown);
    sidl_loop_lock();
    sidl_ledger_release(ledger);
}

static bool needs_flush(const struct sidl_ledger *ledger)
{
    return ledger->process == sidl_process_id() && ((ledger->pending > 0 && !ledger->is_interrupted) ||
                                                    ledger->failures.count > 0 || ledger->unheard);
}

/* A flush may change the list. */
void sidl_ledgers_flush(sidl_BaseInterface *ex)
{
    sidl_library_enter();
    sidl_loop_lock();
    for (struct sidl_ledger *ledger = ledgers; ledger;) {
        const bool flushes = needs_flush(ledger);
        if (flushes)
            flush_for_the_end(ledger, ex);
        ledger = flushes ? ledgers : ledger->next;
    }
    sidl_loop_unlock();
    sidl_library_leave();
}
