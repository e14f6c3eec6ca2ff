/* Asks a server one question. */
#include "bos/client/inspect.h"

#include "bos/client/connect.h"
#include "bos/thread/wait.h"
#include "prmi/proxy/proxy.h"
#include "sidl/runtime/base/settings.h"
#include "sidl/runtime/object/raise.h"

struct question {
    const char *url;
    struct sidl_buffer *answer;
    struct sidl_buffer faults;
    bool is_over;
};

static struct sidl_sink *take_answer(void *context, const void *bytes, size_t size,
                                     SIDL_UNUSED size_t body_size)
{
    struct question *question = context;
    struct sidl_reader message = sidl_reader_of(bytes, size);
    struct prmi_header header;
    sidl_get(&message, &header, sizeof header);
    if (!question->is_over)
        sidl_put(header.kind == PRMI_ANSWER ? question->answer : &question->faults, message.at, message.left);
    question->is_over = true;
    return NULL;
}

static void lose(void *context, enum sidl_loss loss, const char *why)
{
    struct question *question = context;
    if (!question->is_over)
        prmi_fault_say(&question->faults, prmi_fault_of_loss(loss), "%s.", why);
    question->is_over = true;
}

static bool is_over(void *context)
{
    return ((const struct question *)context)->is_over;
}

static bool ask(const char *url, enum prmi_message_kind kind, double seconds, struct sidl_buffer *answer,
                sidl_BaseInterface *ex)
{
    static const struct sidl_channel_handler handler = {take_answer, lose};
    if (sidl_settings()->error) {
        sidl_raise(ex, PRMI_USAGE_EXCEPTION, "%s", sidl_settings()->error);
        return false;
    }
    struct question question = {.url = url, .answer = answer};
    struct sidl_buffer id = {0};
    sidl_put_text(&id, prmi_id_in_url(url));
    sidl_loop_lock();
    struct sidl_channel *channel = sidl_channel_open(url, SIDL_SERVICE_CALLS, &handler, &question);
    question.faults.failed = !channel;
    if (channel) {
        prmi_say(channel, (struct prmi_header){.kind = (uint8_t)kind}, id.data, id.size);
        const unsigned mark = sidl_interrupt_mark();
        const bool is_answered =
            bos_wait(&(struct sidl_wait){is_over, .context = &question, .seconds = seconds});
        if (!is_answered && sidl_is_interrupted(mark))
            prmi_fault_say(&question.faults, PRMI_FAULT_INTERRUPTED,
                           "prmi_interrupt has ended the wait for it.");
        else if (!is_answered)
            prmi_fault_say(&question.faults, PRMI_FAULT_TIMEOUT, "the server did not answer within %g s.",
                           seconds);
        sidl_channel_close(channel, false);
    }
    sidl_loop_unlock();
    if (prmi_faulty(&question.faults))
        prmi_fault_raise(question.faults.data, question.faults.size, url, NULL, ex);
    sidl_buffer_free(&question.faults);
    sidl_buffer_free(&id);
    return !*ex;
}

bool bos_locate(const char *url, struct prmi_urls *urls, sidl_BaseInterface *ex)
{
    struct sidl_buffer answer = {0};
    struct sidl_buffer own = {0};
    *urls = (struct prmi_urls){0};
    if (ask(url, PRMI_LOCATE, sidl_settings()->connect_seconds, &answer, ex)) {
        const char *all = sidl_get_text(&(struct sidl_reader){answer.data, answer.size, false});
        sidl_buffer_printf(&own, "%s\n", url);
        prmi_urls_split(urls, *all ? all : sidl_buffer_text(&own), ex);
    }
    sidl_buffer_free(&answer);
    sidl_buffer_free(&own);
    return !*ex;
}

bool bos_inspect_status(const char *url, double seconds, struct prmi_status *status, sidl_BaseInterface *ex)
{
    struct sidl_buffer answer = {0};
    *ex = NULL;
    ask(url, PRMI_STATUS, seconds, &answer, ex);
    sidl_get(&(struct sidl_reader){answer.data, answer.size, false}, status, sizeof *status);
    status->activity[sizeof status->activity - 1] = status->waiting[sizeof status->waiting - 1] = '\0';
    sidl_buffer_free(&answer);
    return !*ex;
}

void bos_inspect_stop(const char *url, double seconds, sidl_BaseInterface *ex)
{
    struct sidl_buffer answer = {0};
    *ex = NULL;
    ask(url, PRMI_STOP, seconds, &answer, ex);
    sidl_buffer_free(&answer);
}

sidl_BaseInterface bos_inspect_connect(const struct bos_name *entry, sidl_BaseInterface *ex)
{
    *ex = NULL;
    const struct prmi_urls list = {entry->urls, entry->ranks};
    return prmi_proxy_connect(
        &(struct prmi_connection){&sidl_BaseInterface__type, &list, &prmi_alone, PRMI_TOOL, 0, entry->name},
        ex);
}
