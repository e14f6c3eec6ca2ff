/* Reads a channel's first message: a proxy that connects, or a question. */
#include "bos/server/greeting.h"

#include <prmi.h>

#include "bos/server/admission.h"
#include "prmi/callee/dispatch/orders.h"
#include "prmi/callee/report/status.h"
#include "prmi/cohort/activity.h"
#include "prmi/target/release.h"

/* An object that lives on this process alone gives no text, and the asker's own URL then holds. */
static void locate(const struct sidl_channel *channel, const char *id, struct sidl_buffer *answer,
                   struct sidl_buffer *faults)
{
    void *object = bos_find_object(channel, id, faults);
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
    if (header.kind == PRMI_OPEN && bos_admit(channel, message, &faults))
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
