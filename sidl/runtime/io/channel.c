/* What all kinds of channel share: who takes them, their draining, and the exceptions for their losses. */
#include "sidl/runtime/io/channel.h"

#include "sidl/runtime/io/loop.h"

#include <math.h>
#include <utlist.h>

/* Nothing signals that a peer's host has acknowledged the last bytes, so draining looks now and then. */
static const double DRAIN_LOOK_SECONDS = 5e-3;

static struct {
    bool (*takers[SIDL_SERVICE_COUNT])(struct sidl_channel *channel);
    struct sidl_backlog *backlogs;
    void (*settle)(void);
} channels;

void sidl_channel_serve(enum sidl_service service, bool (*accept)(struct sidl_channel *channel))
{
    channels.takers[service] = accept;
}

bool sidl_channel_accept(enum sidl_service service, struct sidl_channel *channel)
{
    return (unsigned)service < SIDL_SERVICE_COUNT && channels.takers[service] &&
           channels.takers[service](channel);
}

void sidl_backlog_start(struct sidl_backlog *backlog)
{
    if (backlog->started)
        return;
    backlog->started = true;
    DL_APPEND(channels.backlogs, backlog);
}

void sidl_backlog_stop(struct sidl_backlog *backlog)
{
    if (!backlog->started)
        return;
    backlog->started = false;
    DL_DELETE(channels.backlogs, backlog);
}

static bool none_lingers(void *unused)
{
    (void)unused;
    return !channels.backlogs;
}

static size_t bytes_left(void)
{
    size_t left = 0;
    struct sidl_backlog *backlog;
    DL_FOREACH (channels.backlogs, backlog)
        left += backlog->left(backlog);
    return left;
}

void sidl_backlogs_wait(double patience)
{
    size_t left = bytes_left();
    double deadline = sidl_now() + patience;
    while (left > 0) {
        sidl_loop_wait(none_lingers, NULL, fmin(patience, DRAIN_LOOK_SECONDS));
        const size_t before = left;
        left = bytes_left();
        if (left != before)
            deadline = sidl_now() + patience;
        else if (sidl_now() >= deadline)
            return;
    }
}

void sidl_channel_settle(void)
{
    if (channels.settle)
        channels.settle();
}

void sidl_channel_on_settle(void (*settle)(void))
{
    channels.settle = settle;
}

const char *sidl_loss_class(enum sidl_loss loss)
{
    switch (loss) {
    case SIDL_LOSS_CLOSED:
        return "sidl.prmi.PeerLostException";
    case SIDL_LOSS_UNREACHABLE:
    case SIDL_LOSS_VACANT:
        return "sidl.rmi.ConnectException";
    case SIDL_LOSS_UNBOUND:
        return "sidl.rmi.BindException";
    case SIDL_LOSS_TIMEOUT:
        return "sidl.rmi.TimeOutException";
    case SIDL_LOSS_UNTRUSTED:
        return "sidl.prmi.AuthenticationException";
    case SIDL_LOSS_PROTOCOL:
        return "sidl.rmi.ProtocolException";
    case SIDL_LOSS_RESOURCE:
        break;
    }
    return "sidl.rmi.NetworkException";
}
