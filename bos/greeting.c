/* Reads a channel's first message: a proxy that connects, or a question. */
#include "bos/greeting.h"

#include <prmi.h>

#include "prmi/callee/dispatch/from_callers.h"
#include "prmi/callee/dispatch/orders.h"
#include "prmi/callee/report/status.h"
#include "prmi/cohort/activity.h"
#include "prmi/target/release.h"
#include "protocols/native/calls.h"
#include "sidl/runtime/object/object.h"
#include "sidl/runtime/rmi/instances.h"

/* A new reference, or NULL after a fault. */
static void *find_object(const struct sidl_channel *channel, const char *id, struct sidl_buffer *faults)
{
    void *object = channel->foreign || native_is_exposed(id) ? sidl_instance_find(id) : NULL;
    if (object && !sidl_proxy_remote(object) && prmi_target_of(object))
        return object;
    prmi_release_later(object);
    prmi_fault_say(faults, PRMI_FAULT_NO_OBJECT,
                   "the server has no object '%.64s': it was released, or never published or handed out.",
                   id);
    return NULL;
}

static bool is_sound(const struct prmi_opening *opening)
{
    return opening->callers > 0 && opening->callers <= PRMI_MOST_RANKS && opening->caller >= 0 &&
           opening->caller < opening->callers && opening->role < PRMI_ROLES;
}

static bool open_session(struct sidl_channel *channel, struct sidl_reader message, struct sidl_buffer *faults)
{
    struct prmi_opening opening;
    sidl_get(&message, &opening, sizeof opening);
    const char *id = sidl_get_text(&message);
    const char *type = sidl_get_text(&message);
    if (message.failed || !is_sound(&opening)) {
        prmi_fault_say(faults, PRMI_FAULT_PROTOCOL, "the request to connect came damaged.");
        return false;
    }
    void *object = find_object(channel, id, faults);
    struct prmi_target *target = object ? prmi_target_find(object) : NULL;
    struct prmi_order *order = target ? prmi_order_of(target) : NULL;
    /* The object was there when that proxy connected, so this rank has lost its cohort, or has ended. */
    if (opening.joins && (!order || order->tree.size != opening.callees)) {
        sidl_buffer_clear(faults);
        prmi_fault_say(faults, PRMI_FAULT_LOST, "callee rank %d serves the object no more.", opening.callee);
        prmi_release_later(object);
        return false;
    }
    if (!order)
        return false;
    if (!sidl_type_is(sidl_object_type(object), type))
        prmi_fault_say(faults, PRMI_FAULT_WRONG_TYPE, "the object is a %s, which is no %.200s.",
                       sidl_object_type(object)->name, type);
    else if (opening.callees != order->tree.size)
        prmi_fault_say(faults, PRMI_FAULT_RANK,
                       "the list has %d URL%s, but the object lives on %d rank%s. Give one for each, as "
                       "_getParallelURLs does.",
                       opening.callees, opening.callees == 1 ? "" : "s", order->tree.size,
                       order->tree.size == 1 ? "" : "s");
    else if (opening.callee != order->tree.rank)
        prmi_fault_say(faults, PRMI_FAULT_RANK,
                       "entry %d of the list is the URL of rank %d. Give the URLs in rank order.",
                       opening.callee, order->tree.rank);
    else
        prmi_session_open(order, target, channel, &opening, faults);
    prmi_release_later(object);
    return !prmi_faulty(faults);
}

/* An object that lives on this process alone gives no text, and the asker's own URL then holds. */
static void locate(const struct sidl_channel *channel, const char *id, struct sidl_buffer *answer,
                   struct sidl_buffer *faults)
{
    void *object = find_object(channel, id, faults);
    const struct prmi_target *target = object ? prmi_target_find(object) : NULL;
    sidl_put_text(answer, target && prmi_order_of(target)->tree.size > 1 ? target->urls : "");
    prmi_release_later(object);
}

static void describe(struct sidl_buffer *answer)
{
    const struct prmi_cohort *cohort = prmi_cohort_started();
    struct prmi_status status = {.rank = cohort ? cohort->rank : 0, .ranks = cohort ? cohort->size : 1};
    prmi_activity_describe(status.activity, sizeof status.activity);
    if (prmi_cohort_order())
        prmi_order_describe(prmi_cohort_order(), &status);
    prmi_order_describe(prmi_solo_order(), &status);
    sidl_put(answer, &status, sizeof status);
}

static struct sidl_sink *take_first(void *context, const void *bytes, size_t size,
                                    SIDL_UNUSED size_t body_size)
{
    struct sidl_channel *channel = context;
    struct sidl_reader message = sidl_reader_of(bytes, size);
    struct prmi_header header;
    struct sidl_buffer answer = {0};
    struct sidl_buffer faults = {0};
    sidl_get(&message, &header, sizeof header);
    if (header.kind == PRMI_OPEN && open_session(channel, message, &faults))
        return NULL;
    if (header.kind == PRMI_LOCATE) {
        locate(channel, sidl_get_text(&message), &answer, &faults);
    } else if (header.kind == PRMI_STATUS) {
        describe(&answer);
    } else if (header.kind == PRMI_STOP) {
        prmi_stop();
        sidl_loop_notify();
    } else if (header.kind != PRMI_OPEN) {
        prmi_fault_say(&faults, PRMI_FAULT_PROTOCOL, "the server does not know this request.");
    }
    const bool has_failed = prmi_faulty(&faults);
    const struct sidl_reader said = prmi_bytes_of(has_failed ? &faults : &answer);
    prmi_say(channel, (struct prmi_header){.kind = has_failed ? PRMI_FAREWELL : PRMI_ANSWER}, said.at,
             said.left);
    sidl_channel_close(channel, true);
    sidl_buffer_free(&answer);
    sidl_buffer_free(&faults);
    return NULL;
}

static void lose(void *channel, SIDL_UNUSED enum sidl_loss loss, SIDL_UNUSED const char *why)
{
    sidl_channel_close(channel, false);
}

bool bos_greeting_accept(struct sidl_channel *channel)
{
    static const struct sidl_channel_handler handler = {take_first, lose};
    channel->handler = &handler;
    channel->context = channel;
    return true;
}
