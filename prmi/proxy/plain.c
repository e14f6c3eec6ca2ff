/* Makes a collective call that has only a few numbers, on a proxy with nothing else to attend to. It takes
 * the steps of send.c and receive.c that such a call has, and leaves all other calls to those. */
#include "prmi/proxy/proxy.h"

#include "prmi/cohort/mpi/world.h"
#include "prmi/cohort/trace.h"
#include "prmi/wire/summary.h"
#include "sidl/runtime/object/orphans.h"

struct plain_message {
    struct prmi_call_head head;
    unsigned char rest[PRMI_MOST_NUMBER_BYTES + sizeof(struct prmi_marks)];
};

/* Other ranks may make the same call by send.c, so each number is hashed as there: with its padding. */
__attribute__((noinline)) static size_t put_marks(const struct prmi_numbers *numbers, unsigned char *values)
{
    struct prmi_marks marks = {0};
    for (size_t i = 0; i < numbers->count; i++) {
        const struct prmi_number number = numbers->each[i];
        prmi_marks_add(&marks, number.index, values + number.offset - number.padding,
                       (size_t)number.padding + number.size);
    }
    memcpy(values + numbers->size, &marks, sizeof marks);
    return sizeof marks;
}

/* Gives the message's size. */
static size_t pack(const struct prmi_proxy *proxy, const struct prmi_entry *entry, void *const args[],
                   struct plain_message *message)
{
    const bool is_compared =
        proxy->cohort->size > 1 && entry->request.count > 0 && !(entry->method->flags & SIDL_METHOD_RELAXED);
    prmi_numbers_put(&entry->request, args, message->rest);
    return sizeof message->head + entry->request.size +
           (is_compared ? put_marks(&entry->request, message->rest) : 0);
}

/* Lane 0, if the call can go on it at once and has no objects to let go of; else NULL. */
static struct prmi_caller_lane *find_clear_lane(const struct prmi_proxy *proxy,
                                                const struct prmi_entry *entry)
{
    const struct prmi_caller *caller = &proxy->caller;
    struct prmi_caller_lane *lane = caller->lanes;
    const bool is_clear = lane && lane->number == 0 && !lane->kept && !prmi_faulty(&caller->faults) &&
                          (caller->is_asynchronous || !(entry->method->flags & SIDL_METHOD_ONEWAY)) &&
                          prmi_caller_lane_admits(lane, false, entry->request.size);
    return is_clear ? lane : NULL;
}

static bool is_over(void *awaited)
{
    return prmi_call_is_over(((const struct prmi_awaited *)awaited)->call);
}

/* For the lane's last call. Gives up the lock. */
static void await_outcome(struct prmi_proxy *proxy, struct prmi_caller_lane *lane,
                          const struct prmi_entry *entry, void *const args[], struct prmi_scratch *scratch,
                          sidl_BaseInterface *ex)
{
    struct prmi_call call = {entry, PRMI_SYNCHRONOUS, &scratch->reply, .lane = lane,
                             .sequence = lane->ring.tail - 1};
    prmi_call_open(&call);
    prmi_proxy_await(proxy, &(struct prmi_awaited){is_over, lane, &call, .method = entry->method->name});
    sidl_orphans_destroy();
    sidl_loop_unlock();
    prmi_proxy_conclude(proxy, &call, args, scratch, ex);
}

/* NULL unless the proxy has met the method, and the call needs neither a cause nor a trace. */
static const struct prmi_entry *find_plain_entry(const struct prmi_proxy *proxy,
                                                 const struct sidl_method *method)
{
    if (!(method->flags & SIDL_METHOD_COLLECTIVE) || prmi_tracing || sidl_cause_current())
        return NULL;
    const struct prmi_entry *entry = prmi_entry_find(&proxy->entries, method, false);
    return entry && entry->is_plain ? entry : NULL;
}

bool prmi_proxy_call_plainly(struct prmi_proxy *proxy, const struct sidl_method *method, void *const args[],
                             sidl_BaseInterface *ex)
{
    const struct prmi_entry *entry = find_plain_entry(proxy, method);
    if (!entry)
        return false;
    if (!prmi_world_check_transport(ex))
        return true;
    const bool is_oneway = method->flags & SIDL_METHOD_ONEWAY;
    struct prmi_scratch *scratch = is_oneway ? NULL : prmi_scratch_take(ex);
    if (!is_oneway && !scratch)
        return true;
    struct plain_message message;
    const size_t size = pack(proxy, entry, args, &message);
    sidl_loop_lock();
    struct prmi_caller_lane *lane = find_clear_lane(proxy, entry);
    const bool is_sent = lane && prmi_caller_lane_send_plain(lane, entry, &message.head, size);
    if (is_sent)
        proxy->caller.origin.thread = pthread_self();
    if (is_sent && !is_oneway) {
        await_outcome(proxy, lane, entry, args, scratch, ex);
    } else {
        if (is_sent)
            sidl_channel_settle();
        sidl_loop_unlock();
    }
    if (scratch)
        prmi_scratch_give(scratch);
    return is_sent;
}
