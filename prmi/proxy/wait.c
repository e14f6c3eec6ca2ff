/* Which lane a proxy's user is on, and how it waits. */
#include "prmi/proxy/proxy.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

#include "prmi/callee/state.h"
#include "prmi/cohort/activity.h"
#include "sidl/runtime/io/callbacks.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/object/upcalls.h"

bool prmi_proxy_is_called_back(const struct prmi_proxy *proxy)
{
    const struct prmi_opening *own = &proxy->caller.opening;
    uint32_t depth;
    return sidl_cause_find(own->cohort, own->callers == 1 ? own->process : 0, false, &depth);
}

/* A call to a cohort that waits for the running call is always a callback. If that cohort has gone on, a call
 * on an object that it passed is one; and so is the answer to a callback of its own. A oneway call that
 * answers a callback is none, or two programs that pass a oneway call back and forth would nest deeper each
 * time. */
__attribute__((noinline)) static bool is_callback(const struct prmi_proxy *proxy, enum prmi_mode mode,
                                                  uint32_t *depth)
{
    const struct prmi_welcome *peer = &proxy->caller.welcome;
    if (sidl_cause_find(peer->cohort, peer->process, true, depth))
        return true;
    if (*depth == 0 || !sidl_cause_find(peer->cohort, peer->process, false, depth))
        return false;
    const bool answers = prmi_proxy_is_called_back(proxy);
    return mode == PRMI_ONEWAY ? proxy->is_argument && !answers : proxy->is_argument || answers;
}

/* No other rank has to come to the same answer, so any call to a process that has led to the running call is
 * a callback. Until the welcome has named the process, it may be any. */
static struct prmi_caller_lane *ordinary_lane(struct prmi_caller *caller, enum prmi_mode mode,
                                              bool *is_caused)
{
    const uint64_t process = caller->welcome.process;
    uint32_t depth;
    *is_caused = sidl_cause_current() && !(mode == PRMI_ONEWAY && sidl_oneways_begin_anew());
    return prmi_caller_lane(caller,
                            *is_caused && (sidl_cause_find(0, process, false, &depth) || process == 0));
}

static struct prmi_caller_lane *parallel_lane(struct prmi_proxy *proxy, enum prmi_mode mode, bool *is_caused)
{
    uint32_t depth = 0;
    const bool calls_back = sidl_cause_current() && is_callback(proxy, mode, &depth);
    const uint32_t number = !calls_back ? 0 : depth < UINT8_MAX ? depth : UINT8_MAX;
    /* A oneway call's callbacks would come when those that caused it wait no more. */
    *is_caused = depth > 0 && (number > 0 || mode != PRMI_ONEWAY);
    return prmi_caller_lane(&proxy->caller, (uint8_t)number);
}

struct prmi_caller_lane *prmi_proxy_lane(struct prmi_proxy *proxy, enum prmi_mode mode, bool *is_caused,
                                         sidl_BaseInterface *ex)
{
    struct prmi_caller_lane *lane = prmi_caller_is_ordinary(&proxy->caller)
                                        ? ordinary_lane(&proxy->caller, mode, is_caused)
                                        : parallel_lane(proxy, mode, is_caused);
    if (!lane)
        sidl_raise_memory(ex, "a call");
    return lane;
}

static void report_stall(void *context, double seconds)
{
    const struct prmi_awaited *awaited = context;
    struct prmi_caller_lane *lane = awaited->lane;
    const struct prmi_caller *caller = lane->caller;
    const time_t since = time(NULL) - (time_t)seconds;
    struct tm parts;
    char clock[16];
    char line[sizeof caller->stall_line];
    strftime(clock, sizeof clock, "%T", localtime_r(&since, &parts));
    const struct prmi_sent *oldest = prmi_caller_lane_sent(lane, lane->ring.head);
    const bool is_independent = !oldest && (!awaited->call || awaited->call->is_independent);
    const bool is_behind = oldest && oldest->name != awaited->method;
    const char *server = caller->server;
    snprintf(line, sizeof line, "prmi: %s has waited %g s, since %s, in %s.%s%s%s%s%s%s",
             program_invocation_short_name, seconds, clock, caller->name, awaited->method,
             server ? " on '" : "", server ? server : "", server ? "'" : "", is_behind ? ", behind " : "",
             is_behind ? oldest->name : "");
    if (prmi_caller_is_ordinary(caller))
        fprintf(stderr, "%s for the server of %s\n", line, caller->urls[0]);
    else if (awaited->is_for_cohort)
        fprintf(stderr, "%s for the other caller ranks to receive its results\n", line);
    else if (caller->tree && prmi_order_on(caller->tree)->rendezvous.is_open)
        fprintf(
            stderr,
            "%s for a collective callback, which needs all ranks of this program to wait in the library\n",
            line);
    else if (caller->is_broken)
        fprintf(stderr, "%s for the other caller ranks to see that the callee is lost\n", line);
    else if (is_independent)
        fprintf(stderr, "%s for callee rank %d, from caller rank %d\n", line, caller->partners.first,
                caller->opening.caller);
    else
        prmi_caller_stall(lane, line);
}

static struct sidl_wait wait_of(const struct prmi_proxy *proxy, struct prmi_awaited *awaited)
{
    const struct prmi_call *call = awaited->call;
    const struct prmi_caller_lane *lane = awaited->lane;
    const unsigned char *uuid = proxy->caller.opening.uuid;
    struct sidl_wait wait = {awaited->done, report_stall, awaited, .seconds = proxy->seconds,
                             .origin = prmi_origin_id(uuid)};
    if (call ? !call->is_independent : !prmi_caller_is_ordinary(&proxy->caller))
        wait.place = prmi_call_id(uuid, lane->number, call ? call->sequence : lane->ring.tail);
    if (call && call->mode == PRMI_SYNCHRONOUS) {
        wait.call = call->is_independent ? call->sequence : wait.place;
        wait.collective = !call->is_independent && proxy->cohort->size > 1;
    }
    return wait;
}

static void give_up(struct prmi_proxy *proxy, const char *method, bool is_interrupted)
{
    char text[256];
    const int length = is_interrupted
                           ? snprintf(text, sizeof text, "prmi_interrupt has ended the wait")
                           : snprintf(text, sizeof text, "the time limit of %g s has passed", proxy->seconds);
    snprintf(text + length, sizeof text - (size_t)length,
             " in %.64s. The call may still run; the proxy is broken, so release it and connect again.",
             method);
    prmi_caller_fail(&proxy->caller, is_interrupted ? PRMI_FAULT_INTERRUPTED : PRMI_FAULT_TIMEOUT, text);
}

bool prmi_proxy_await(struct prmi_proxy *proxy, struct prmi_awaited *awaited)
{
    if (awaited->done(awaited))
        return true;
    if (proxy->caller.is_impatient)
        return false;
    const struct prmi_call *call = awaited->call;
    const struct sidl_wait wait = wait_of(proxy, awaited);
    const struct prmi_activity before = prmi_activity_swap((struct prmi_activity){
        PRMI_CALLING, proxy->caller.type, call ? awaited->method : "(a flush, a release or a full window)"});
    const bool is_done = sidl_upcalls_loaded()->wait(&wait);
    if (!is_done)
        give_up(proxy, awaited->method, sidl_is_interrupted(sidl_interrupt_mark()));
    if (wait.collective && call->is_lost)
        sidl_upcalls_loaded()->abandon_wait(wait.call);
    prmi_activity_swap(before);
    if (proxy->caller.stall.started)
        sidl_timer_stop(&proxy->caller.stall);
    return is_done;
}

bool prmi_proxy_test(struct prmi_proxy *proxy, struct prmi_awaited *awaited)
{
    struct sidl_wait wait = wait_of(proxy, awaited);
    wait.seconds = 0;
    return sidl_upcalls_loaded()->wait(&wait);
}
