/* Checks that a proxy may connect, and opens its session. */
#include "bos/server/admission.h"

#include "prmi/callee/dispatch/from_callers.h"
#include "prmi/callee/dispatch/orders.h"
#include "prmi/target/release.h"
#include "sidl/runtime/object/object.h"
#include "sidl/runtime/rmi/instances.h"

void *bos_find_object(const struct sidl_channel *channel, const char *id, struct sidl_buffer *faults)
{
    void *object = channel->foreign ? sidl_instance_find(id) : sidl_instance_find_exposed(id);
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

bool bos_admit(struct sidl_channel *channel, struct sidl_reader message, struct sidl_buffer *faults)
{
    struct prmi_opening opening;
    sidl_get(&message, &opening, sizeof opening);
    const char *id = sidl_get_text(&message);
    const char *type = sidl_get_text(&message);
    if (message.failed || !is_sound(&opening)) {
        prmi_fault_say(faults, PRMI_FAULT_PROTOCOL, "the request to connect came damaged.");
        return false;
    }
    void *object = bos_find_object(channel, id, faults);
    struct prmi_target *target = object ? prmi_target_find(object) : NULL;
    const bool is_ordinary = opening.role == PRMI_ORDINARY;
    struct prmi_order *order = !target ? NULL : is_ordinary ? prmi_solo_order() : prmi_order_of(target);
    /* The object was there when that proxy connected, so this rank has lost its cohort, or has ended. */
    if (opening.joins && (!order || order->tree.size != opening.callees)) {
        sidl_buffer_clear(faults);
        prmi_fault_say(faults, PRMI_FAULT_LOST, "callee rank %d serves the object no more.", opening.callee);
        prmi_release_later(object);
        return false;
    }
    if (!order)
        return false;
    /* An ordinary proxy compares the types itself: to it, a wrong one is no failure. */
    if (!is_ordinary && !sidl_type_is(sidl_object_type(object), type))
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
    else if (prmi_session_open(order, target, channel, &opening, faults) && is_ordinary)
        sidl_end_count(object, opening.was_given, opening.process);
    prmi_release_later(object);
    return !prmi_faulty(faults);
}
