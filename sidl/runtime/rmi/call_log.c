/* Keeps the call logs, waits on them, and reports their failures. */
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

static struct sidl_call_log *call_logs;

static void release_for_handle(void *call_log)
{
    sidl_loop_lock();
    sidl_call_log_release(call_log);
    sidl_loop_unlock();
}

struct sidl_call_log *sidl_call_log_create(void *handle, const char *type, const char *url,
                                           sidl_BaseInterface *ex)
{
    const size_t type_size = strlen(type) + 1;
    const size_t url_size = strlen(url) + 1;
    struct sidl_call_log *call_log = sidl_allocate(sizeof *call_log + type_size + url_size, "a proxy", ex);
    if (!call_log)
        return NULL;
    call_log->users = handle ? 2 : 1;
    call_log->type = memcpy(call_log + 1, type, type_size);
    call_log->url = memcpy((char *)(call_log + 1) + type_size, url, url_size);
    call_log->process = sidl_process_id();
    if (*url && sidl_upcalls_loaded())
        sidl_upcalls_loaded()->note_link();
    if (handle && !sidl_attach(handle, &call_logs, call_log, release_for_handle)) {
        free(call_log);
        sidl_raise_memory(ex, "a proxy");
        return NULL;
    }
    sidl_loop_lock();
    DL_APPEND(call_logs, call_log);
    sidl_loop_unlock();
    return call_log;
}

struct sidl_call_log *sidl_call_log_of(const void *handle)
{
    return handle ? sidl_attached(handle, &call_logs) : NULL;
}

void sidl_call_log_release(struct sidl_call_log *call_log)
{
    if (!call_log || --call_log->users > 0)
        return;
    sidl_failures_bequeath(&call_log->failures);
    DL_DELETE(call_logs, call_log);
    free(call_log);
}

bool sidl_call_log_check(const struct sidl_call_log *call_log, const char *method, sidl_BaseInterface *ex)
{
    if (call_log->is_interrupted)
        sidl_raise(
            ex, SIDL_INTERRUPTED_EXCEPTION,
            "%s.%s: the server of %s did not answer before prmi_interrupt ended the wait. A call that was "
            "sent may still run. The proxy is broken: release it and connect again.",
            call_log->type, method, call_log->url);
    return !call_log->is_interrupted;
}

void sidl_logged_call_begin(struct sidl_logged_call *logged, struct sidl_call_log *call_log)
{
    logged->call_log = call_log;
    call_log->pending++;
}

/* The user of a broken proxy has been told that its calls are in doubt. */
static void record(const struct sidl_logged_call *logged, struct sidl_reader report)
{
    struct sidl_call_log *call_log = logged->call_log;
    char why[SIDL_FAILURE_TEXT] = "there was no memory for its exception";
    if (report.left > 0)
        sidl_exception_summarize(report, why, sizeof why);
    if (!logged->is_loss || !call_log->is_interrupted)
        sidl_failures_add(
            &call_log->failures,
            &(struct sidl_failure){logged->number, call_log->type, logged->method, why, report, NULL}, true);
}

static void end_call(struct sidl_logged_call *logged, bool has_failed, struct sidl_reader report)
{
    struct sidl_call_log *call_log = logged->call_log;
    call_log->pending--;
    if (!has_failed || logged->is_heard)
        return;
    if (logged->has_ticket) {
        sidl_put(&logged->report, report.at, report.left);
        DL_APPEND(call_log->unheard, logged);
    } else {
        record(logged, report);
    }
}

void sidl_logged_call_end(struct sidl_logged_call *logged, struct sidl_reader report, bool is_loss)
{
    logged->is_loss = is_loss;
    end_call(logged, report.left > 0, report);
}

void sidl_logged_call_fail(struct sidl_logged_call *logged, sidl_BaseInterface thrown, bool is_loss)
{
    struct sidl_buffer report = {0};
    sidl_exception_encode(thrown, &report);
    sidl_release(thrown);
    logged->is_loss = is_loss;
    end_call(logged, true, sidl_reader_of(report.data, report.failed ? 0 : report.size));
    sidl_buffer_free(&report);
}

static void unlist(struct sidl_logged_call *logged)
{
    if (!logged->prev)
        return;
    DL_DELETE(logged->call_log->unheard, logged);
    logged->prev = NULL;
    sidl_buffer_free(&logged->report);
}

void sidl_logged_call_hear(struct sidl_logged_call *logged)
{
    logged->is_heard = true;
    unlist(logged);
}

void sidl_logged_call_drop(struct sidl_logged_call *logged)
{
    logged->has_ticket = false;
    if (logged->prev)
        record(logged, sidl_reader_of(logged->report.data, logged->report.size));
    unlist(logged);
}

void sidl_call_log_collect(struct sidl_call_log *call_log, sidl_BaseInterface *ex)
{
    sidl_loop_lock();
    struct sidl_failures collected = sidl_failures_collect(&call_log->failures);
    sidl_loop_unlock();
    const bool is_first = !*ex && collected.count > 0;
    if (is_first)
        *ex = sidl_exception_decode(collected.report.data, collected.report.size);
    sidl_failures_tell(&collected, *ex, is_first);
}

static bool has_none_pending(void *call_log)
{
    return ((const struct sidl_call_log *)call_log)->pending == 0;
}

static void report_stall(void *context, double seconds)
{
    const struct sidl_call_log *call_log = context;
    fprintf(stderr, "prmi: %s has waited %.0f s in %s.(flush) for its earlier calls to run at %s\n",
            program_invocation_short_name, seconds, call_log->type, call_log->url);
}

static void wait_or_break(struct sidl_call_log *call_log)
{
    const struct sidl_wait wait = {has_none_pending, report_stall, call_log, .seconds = INFINITY};
    if (!call_log->is_interrupted && !sidl_wait_for(&wait))
        call_log->is_interrupted = true;
}

static void await_pending(struct sidl_call_log *call_log, sidl_BaseInterface *ex)
{
    if (call_log->pending == 0)
        return;
    wait_or_break(call_log);
    sidl_call_log_check(call_log, "(flush)", ex);
}

void sidl_call_log_drain(struct sidl_call_log *call_log, sidl_BaseInterface *ex)
{
    sidl_loop_lock();
    await_pending(call_log, ex);
    sidl_orphans_destroy();
    sidl_loop_unlock();
}

void sidl_call_log_flush(struct sidl_call_log *call_log, sidl_BaseInterface *ex)
{
    sidl_call_log_drain(call_log, ex);
    sidl_call_log_collect(call_log, ex);
}

/* Gives the lock up meanwhile. */
static void flush_for_the_end(struct sidl_call_log *call_log, sidl_BaseInterface *ex)
{
    sidl_BaseInterface thrown = NULL;
    call_log->users++;
    if (!call_log->is_interrupted)
        await_pending(call_log, &thrown);
    while (call_log->unheard)
        sidl_logged_call_drop(call_log->unheard);
    sidl_loop_unlock();
    sidl_call_log_collect(call_log, &thrown);
    sidl_raise_also(ex, thrown);
    sidl_loop_lock();
    sidl_call_log_release(call_log);
}

static bool needs_flush(const struct sidl_call_log *call_log)
{
    return call_log->process == sidl_process_id() && ((call_log->pending > 0 && !call_log->is_interrupted) ||
                                                      call_log->failures.count > 0 || call_log->unheard);
}

/* A flush may change the list. */
void sidl_call_logs_flush(sidl_BaseInterface *ex)
{
    sidl_library_enter();
    sidl_loop_lock();
    for (struct sidl_call_log *call_log = call_logs; call_log;) {
        const bool flushes = needs_flush(call_log);
        if (flushes)
            flush_for_the_end(call_log, ex);
        call_log = flushes ? call_logs : call_log->next;
    }
    sidl_loop_unlock();
    sidl_library_leave();
}

void sidl_call_logs_settle(void)
{
    for (struct sidl_call_log *call_log = call_logs; call_log;) {
        if (call_log->process != sidl_process_id() || call_log->pending == 0 || call_log->is_interrupted) {
            call_log = call_log->next;
            continue;
        }
        call_log->users++;
        wait_or_break(call_log);
        sidl_call_log_release(call_log);
        call_log = call_logs;
    }
}
