/* How a proxy's user waits: for calls, for room, and for a flush. */
#include "prmi/proxy.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

#include "prmi/doing.h"
#include "prmi/reference.h"
#include "sidl/runtime/raise.h"
#include "sidl/runtime/upcalls.h"

static bool is_quiet(void *context)
{
    return prmi_track_is_quiet(((const struct prmi_awaited *)context)->track);
}

struct prmi_track *prmi_proxy_track(struct prmi_proxy *proxy, bool *is_caused, sidl_BaseInterface *ex)
{
    uint32_t depth;
    const bool is_callback =
        sidl_cause_find(proxy->caller.welcome.cohort, proxy->caller.welcome.process, true, &depth);
    struct prmi_track *track = prmi_caller_track(&proxy->caller, (uint8_t)(!is_callback        ? 0
                                                                           : depth < UINT8_MAX ? depth
                                                                                               : UINT8_MAX));
    *is_caused = depth > 0;
    if (!track)
        sidl_raise_memory(ex, "a call");
    return track;
}

static void report_stall(void *context, double seconds)
{
    const struct prmi_awaited *awaited = context;
    struct prmi_track *track = awaited->track;
    const struct prmi_caller *caller = track->caller;
    const time_t since = time(NULL) - (time_t)seconds;
    struct tm parts;
    char clock[16];
    char line[sizeof caller->stall_line];
    strftime(clock, sizeof clock, "%T", localtime_r(&since, &parts));
    const bool is_independent =
        track->ring.head == track->ring.tail && (!awaited->call || awaited->call->is_single);
    const struct prmi_sent *oldest = track->ring.head < track->ring.tail
                                         ? prmi_ring_at(&track->ring, track->ring.head, sizeof *oldest)
                                         : NULL;
    const bool is_behind = oldest && oldest->name != awaited->method;
    snprintf(line, sizeof line, "prmi: %s has waited %g s, since %s, in %s.%s%s%s",
             program_invocation_short_name, seconds, clock, caller->name, awaited->method,
             is_behind ? ", behind " : "", is_behind ? oldest->name : "");
    if (is_independent)
        fprintf(stderr, "%s for callee rank %d, from caller rank %d\n", line, caller->partners.first,
                caller->opening.caller);
    else
        prmi_caller_stall(track, line);
}

void prmi_proxy_await(struct prmi_proxy *proxy, struct prmi_awaited *awaited)
{
    if (awaited->done(awaited))
        return;
    const struct prmi_call *call = awaited->call;
    struct sidl_wait wait = {awaited->done, report_stall, awaited, .seconds = proxy->seconds};
    if (call && call->mode == PRMI_SYNCHRONOUS) {
        wait.call = call->is_single
                        ? call->sequence
                        : prmi_call_id(proxy->caller.opening.uuid, call->track->number, call->sequence);
        wait.collective = !call->is_single && proxy->cohort->size > 1;
    }
    const struct prmi_doing before = prmi_doing_swap(
        (struct prmi_doing){PRMI_CALLING, proxy->caller.type,
                            call && call->entry->method->thunk ? awaited->method : "(earlier calls)"});
    if (!sidl_upcalls_loaded()->wait(&wait)) {
        char text[256];
        snprintf(text, sizeof text,
                 "the time limit of %g s has passed in %.64s. The call may still run; the proxy is broken, "
                 "so release it and connect again.",
                 proxy->seconds, awaited->method);
        prmi_caller_fail(&proxy->caller, PRMI_FAULT_TIMEOUT, text);
    }
    if (wait.collective && call->is_lost)
        sidl_upcalls_loaded()->abandon_wait(wait.call);
    prmi_doing_swap(before);
    if (proxy->caller.stall.started)
        sidl_timer_stop(&proxy->caller.stall);
}

void prmi_proxy_forget_keepsakes(struct prmi_proxy *proxy, const struct prmi_track *track, uint64_t sequence)
{
    struct prmi_keepsake *due = NULL;
    struct prmi_keepsake *keepsake, *next;
    sidl_loop_lock();
    DL_FOREACH_SAFE (proxy->keepsakes, keepsake, next) {
        if (track && keepsake->track == track && keepsake->sequence >= sequence)
            break;
        if (!track || keepsake->track == track) {
            DL_DELETE(proxy->keepsakes, keepsake);
            DL_APPEND(due, keepsake);
        }
    }
    sidl_loop_unlock();
    DL_FOREACH_SAFE (due, keepsake, next) {
        prmi_release_all(&keepsake->objects);
        free(keepsake);
    }
}

void prmi_proxy_flush(struct prmi_proxy *proxy, sidl_BaseInterface *ex)
{
    struct prmi_caller *caller = &proxy->caller;
    bool is_caused;
    sidl_loop_lock();
    struct prmi_track *track = prmi_proxy_track(proxy, &is_caused, ex);
    if (track)
        prmi_proxy_await(proxy, &(struct prmi_awaited){is_quiet, track, .method = "(flush)"});
    struct sidl_buffer faults = caller->deferred;
    const char *method = caller->deferred_name;
    caller->deferred = (struct sidl_buffer){0};
    sidl_loop_unlock();
    if (track)
        prmi_proxy_forget_keepsakes(proxy, track, UINT64_MAX);
    if (prmi_faulty(&faults))
        prmi_fault_raise(faults.data, faults.size, caller->name, method, ex);
    sidl_buffer_free(&faults);
}
