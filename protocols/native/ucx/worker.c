/* Makes the UCX worker, moves it, and sleeps on it.
 *
 * All senders of a host share one queue in the worker's shared memory. One that is killed or stopped between
 * claiming a place there and filling it blocks the queue for the others. UCX reports no error then, but
 * refuses to sleep although nothing moves. It does the same while a stopped peer's own queue is full. */
#include "protocols/native/ucx/worker.h"

#include "sidl/runtime/io/loop.h"

#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>

/* A worker is stuck after both so many refusals and so long a time. The peer may only be crowded, and a new
 * worker adds to its work. So the time grows with each, until there has been a calm. */
enum { STUCK_REFUSALS = 50, STUCK_GROWTH = 4 };
static const double STUCK_SECONDS = 0.5;
static const double CALM_SECONDS = 60;
/* Naps grow with the wait, so that a crowd leaves the processors to the peer that it waits for. */
static const double SHORTEST_NAP_SECONDS = 10e-6;
static const double LONGEST_NAP_SECONDS = 0.02;
static const double NAP_SHARE_OF_WAIT = 0.25;

enum { QUIET_TURNS = 256 };

struct ucx_worker ucx_worker;

static struct {
    const struct ucx_worker_owner *owner;
    ucp_context_h context;
    bool is_inherited;
    struct sidl_poller poller;
    struct sidl_watch events;
    struct sidl_timer nap;
    unsigned refusals; /* to sleep, since it last moved */
    double refusing_since;
    double patience, was_stuck_at;
    bool is_suspect; /* until it has slept, moving proves nothing: that may be another transport */
} state;

static bool fail(struct native_failure *failure, ucs_status_t status)
{
    return failure_set(failure, status == UCS_ERR_NO_MEMORY ? SIDL_LOSS_RESOURCE : SIDL_LOSS_UNREACHABLE,
                       "PRMI_TRANSPORT=ucx cannot start UCX: %s. Check UCX_TLS and UCX_NET_DEVICES against "
                       "`ucx_info -d`",
                       ucx.status_string(status));
}

static bool progress(void)
{
    if (state.owner->go_first())
        return true;
    if (ucx.worker_progress(ucx_worker.handle) == 0)
        return false;
    if (!state.is_suspect)
        state.refusals = 0;
    return true;
}

static bool poll_worker(struct sidl_poller *poller)
{
    (void)poller;
    const bool moved = progress();
    return state.owner->work() || moved;
}

static void end_nap(struct sidl_timer *timer)
{
    (void)timer;
    const double now = sidl_now();
    if (state.patience == 0 || now - state.was_stuck_at > CALM_SECONDS)
        state.patience = STUCK_SECONDS;
    if (state.refusals < STUCK_REFUSALS || now - state.refusing_since <= state.patience)
        return;
    state.patience *= STUCK_GROWTH;
    state.was_stuck_at = now;
    state.owner->is_stuck();
}

static bool may_sleep(void)
{
    if (ucx.worker_arm(ucx_worker.handle) != UCS_OK)
        return false;
    state.refusals = 0;
    state.is_suspect = false;
    return true;
}

/* A first refusal may be only for an old wake-up. */
static bool arm(struct sidl_poller *poller, bool armed)
{
    (void)poller;
    if (!armed)
        return true;
    if (may_sleep())
        return !state.owner->has_work();
    if (progress() || state.owner->has_work())
        return false;
    if (may_sleep())
        return true;
    if (state.refusals++ == 0)
        state.refusing_since = sidl_now();
    const double nap = SHORTEST_NAP_SECONDS + NAP_SHARE_OF_WAIT * (sidl_now() - state.refusing_since);
    if (!state.nap.started)
        sidl_timer_start(&state.nap, fmin(nap, LONGEST_NAP_SECONDS));
    return true;
}

/* Only arming makes the descriptor quiet again. */
static void answer_events(struct sidl_watch *watch, uint32_t events)
{
    (void)watch;
    (void)events;
    if (!poll_worker(&state.poller) && ucx_worker.handle)
        arm(&state.poller, true);
}

static ucs_status_t start_context(bool shares_memory)
{
    const ucp_params_t params = {.field_mask = UCP_PARAM_FIELD_FEATURES,
                                 .features = UCP_FEATURE_AM | UCP_FEATURE_WAKEUP};
    ucp_config_t *config;
    /* PRMI_UCX_TLS and the like override UCX_TLS and the like, which MPI reads too. */
    ucs_status_t status = ucx.config_read("PRMI", NULL, &config);
    if (status != UCS_OK)
        return status;
    /* A receiver fetches. A sender that wrote to it could not be stopped when that memory is taken back. */
    status = ucx.config_modify(config, "RNDV_SCHEME", "get_zcopy");
    /* A first message then maps the peer's shared memory at once, while the names in its address hold. */
    if (status == UCS_OK)
        status = ucx.config_modify(config, "RESOLVE_REMOTE_EP_ID", "on");
    /* The link's socket tells of a death. Version 1.13 crashes in probing a peer that it could not reach. */
    if (status == UCS_OK)
        status = ucx.config_modify(config, "KEEPALIVE_INTERVAL", "inf");
    /* Otherwise endpoints that survive their peers cannot use shared memory. */
    if (status == UCS_OK && shares_memory)
        status = ucx.config_modify(config, "MM_ERROR_HANDLING", "y");
    if (status == UCS_OK)
        status = ucx.init_version(UCP_API_MAJOR, UCP_API_MINOR, &params, config, &state.context);
    ucx.config_release(config);
    return status;
}

static void end_context(void)
{
    if (state.context)
        ucx.cleanup(state.context);
    state.context = NULL;
}

/* UCX lists a context's transports only in words. */
static bool lacks_shared_memory(void)
{
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return false;
    ucx.context_print_info(state.context, stream);
    const bool lacks =
        fclose(stream) == 0 && !strstr(text, "posix/") && !strstr(text, "sysv/") && !strstr(text, "xpmem/");
    free(text);
    return lacks;
}

/* UCX would print a warning about a setting for a transport that the user has left out. */
static ucs_status_t choose_context(void)
{
    const ucs_status_t status = start_context(true);
    if (status != UCS_OK || !lacks_shared_memory())
        return status;
    end_context();
    return start_context(false);
}

static ucs_status_t start_worker(void)
{
    const ucp_worker_params_t params = {.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE,
                                        .thread_mode = UCS_THREAD_MODE_SERIALIZED};
    const ucp_am_handler_param_t handler = {.field_mask =
                                                UCP_AM_HANDLER_PARAM_FIELD_ID | UCP_AM_HANDLER_PARAM_FIELD_CB,
                                            .id = UCX_MESSAGE,
                                            .cb = state.owner->hear};
    ucs_status_t status = state.context ? UCS_OK : choose_context();
    if (status == UCS_OK)
        status = ucx.worker_create(state.context, &params, &ucx_worker.handle);
    if (status == UCS_OK)
        status = ucx.worker_set_am_recv_handler(ucx_worker.handle, &handler);
    if (status == UCS_OK)
        status = ucx.worker_get_efd(ucx_worker.handle, &state.events.descriptor);
    if (status == UCS_OK)
        status = ucx.worker_get_address(ucx_worker.handle, &ucx_worker.address, &ucx_worker.address_size);
    return status;
}

/* UCX starts a thread, which must take none of the program's signals; and it reckons with infinities, which
 * must spring none of its floating-point traps. */
static bool start_shielded(struct native_failure *failure)
{
    sigset_t all, before;
    fenv_t environment;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    feholdexcept(&environment);
    const bool is_loaded = ucx_load(failure);
    const ucs_status_t status = is_loaded ? start_worker() : UCS_OK;
    fesetenv(&environment);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return is_loaded && (status == UCS_OK || fail(failure, status));
}

static bool join_loop(struct native_failure *failure)
{
    state.poller = (struct sidl_poller){.poll = poll_worker, .arm = arm};
    state.events.ready = answer_events;
    state.nap.fire = end_nap;
    if (!sidl_watch_start(&state.events, EPOLLIN))
        return failure_from_system(failure, SIDL_LOSS_RESOURCE, errno, "cannot watch UCX's events");
    sidl_poller_start(&state.poller);
    return true;
}

static void leave_loop(void)
{
    sidl_poller_stop(&state.poller);
    sidl_watch_stop(&state.events);
    sidl_timer_stop(&state.nap);
}

/* Takes the worker out of use. */
static struct ucx_worker retire(void)
{
    const struct ucx_worker old = ucx_worker;
    leave_loop();
    ucx_worker = (struct ucx_worker){.number = old.number + 1};
    state.refusals = 0;
    state.is_suspect = false;
    return old;
}

static void destroy(struct ucx_worker worker)
{
    if (!worker.handle)
        return;
    /* UCX aborts if it still has bytes to fetch, and does not count a fetch that fails as progress. */
    for (int quiet = 0; quiet < QUIET_TURNS;)
        quiet = ucx.worker_progress(worker.handle) > 0 ? 0 : quiet + 1;
    if (worker.address)
        ucx.worker_release_address(worker.handle, worker.address);
    ucx.worker_destroy(worker.handle);
}

bool ucx_worker_open(const struct ucx_worker_owner *owner, struct native_failure *failure)
{
    if (ucx_worker.handle)
        return true;
    if (state.is_inherited)
        return failure_set(
            failure, SIDL_LOSS_UNREACHABLE,
            "PRMI_TRANSPORT=ucx does not work in a child that was forked while its parent used "
            "UCX. Start a program there with exec, or choose another transport");
    state.owner = owner;
    if (start_shielded(failure) && join_loop(failure))
        return true;
    destroy(retire());
    return false;
}

/* The old address may name descriptors, and must not come to mean the new worker's. */
bool ucx_worker_replace(struct native_failure *failure)
{
    const struct ucx_worker old = retire();
    const bool is_open = ucx_worker_open(state.owner, failure);
    destroy(old);
    return is_open;
}

void ucx_worker_end(void)
{
    if (state.is_inherited)
        return;
    destroy(retire());
    end_context();
}

void ucx_worker_disown(void)
{
    state.is_inherited = state.context;
    ucx_worker.handle = NULL;
    if (!sidl_loop_is_torn())
        leave_loop();
}

void ucx_worker_suspect(void)
{
    state.is_suspect = true;
}

ucs_status_t ucx_worker_connect(const void *address, ucp_err_handler_t failed, ucp_ep_h *ep)
{
    const ucp_ep_params_t params = {.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS |
                                                  UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE |
                                                  UCP_EP_PARAM_FIELD_ERR_HANDLER,
                                    .address = address,
                                    .err_mode = UCP_ERR_HANDLING_MODE_PEER,
                                    .err_handler = failed};
    fenv_t environment;
    feholdexcept(&environment);
    const ucs_status_t status = ucx.ep_create(ucx_worker.handle, &params, ep);
    fesetenv(&environment);
    return status;
}

/* A process that exits without ending the library still has its helper thread when UCX's destructors run. */
__attribute__((destructor)) static void leave_at_exit(void)
{
    if (!state.owner || !sidl_loop_lock_at_exit())
        return;
    leave_loop();
    sidl_loop_unlock();
}
