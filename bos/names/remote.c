/* Keeps names at a names server. A claim whose channel is lost is made again, so it outlasts a restart. */
#include <stdatomic.h>

#include "bos/names/store.h"
#include "prmi/proxy/proxy.h"
#include "sidl/runtime/io/interrupt.h"
#include "sidl/runtime/object/raise.h"

static const double RENEWAL_SECONDS = 0.5, WITHDRAWAL_SECONDS = 1, HASTY_WITHDRAWAL_SECONDS = 0.01;

/* Asks, and takes BOS_YES or BOS_NO for an answer. The caller ends the question, with the lock. */
static bool ask(struct bos_question *question, const char *place, enum bos_message kind,
                const struct sidl_buffer *request, double seconds, sidl_BaseInterface *ex)
{
    const unsigned mark = sidl_interrupt_mark();
    if (request->failed)
        sidl_raise_memory(ex, "a question about names");
    if (*ex || !prmi_url_check(place, false, ex))
        return false;
    sidl_loop_lock();
    bos_question_ask(question, place, kind, request->data, request->size);
    bos_questions_await(question, 1, seconds);
    const enum bos_message answer = question->answer;
    const bool is_granted = kind == BOS_CLAIM && answer == BOS_YES;
    if (question->channel && !is_granted) {
        sidl_channel_close(question->channel, false);
        question->channel = NULL;
    }
    sidl_loop_unlock();
    if (is_granted || ((answer == BOS_YES || answer == BOS_NO) && !question->rest.failed))
        return true;
    if (question->rest.failed)
        sidl_raise_memory(ex, "a list of names");
    else if (answer)
        sidl_raise(
            ex, "sidl.rmi.ProtocolException",
            "%s is no names server of this version. Set PRMI_NAMES to the URL that `prmi names` prints.",
            place);
    else if (question->is_lost)
        sidl_raise(ex, sidl_loss_class(question->loss),
                   "cannot ask the names server: %s. PRMI_NAMES must be the URL of a running `prmi names`.",
                   sidl_buffer_text(&question->why));
    else if (sidl_is_interrupted(mark))
        sidl_raise(ex, SIDL_INTERRUPTED_EXCEPTION, "prmi_interrupt has ended the wait for the names server.");
    else
        sidl_raise(
            ex, PRMI_TIMEOUT_EXCEPTION,
            "the names server %s did not answer within %.3g s. It may be stopped, or its host out of reach.",
            place, seconds);
    return false;
}

static void end(struct bos_question *question)
{
    sidl_loop_lock();
    bos_question_end(question);
    sidl_loop_unlock();
}

static void take_entry(struct sidl_reader text, const char *place, struct bos_name *entry,
                       sidl_BaseInterface *ex)
{
    const char *fault = bos_name_parse(text.at, text.left, entry);
    if (fault)
        sidl_raise(ex, "sidl.rmi.ProtocolException", "an entry from the names server %s is damaged: %s.",
                   place, fault);
}

static void find(const struct bos_query *query, struct bos_names *found, sidl_BaseInterface *ex)
{
    struct bos_question question = {0};
    struct sidl_buffer request = {0};
    sidl_put_text(&request, query->name ? query->name : "");
    sidl_put_text(&request, query->url ? query->url : "");
    sidl_put_u8(&request, query->is_for_members);
    sidl_put(&request, &query->wait, sizeof query->wait);
    ask(&question, query->place, BOS_FIND, &request, query->seconds + query->wait, ex);
    for (struct sidl_reader each = prmi_bytes_of(&question.rest); !*ex && each.left > 0;) {
        struct bos_name entry;
        take_entry(sidl_get_block(&each), query->place, &entry, ex);
        if (!*ex && !bos_names_add(found, &entry))
            sidl_raise_memory(ex, "a list of names");
    }
    end(&question);
    sidl_buffer_free(&request);
}

static bool remove_entry(uint64_t token, double seconds, sidl_BaseInterface *ex)
{
    struct bos_question question = {0};
    const struct sidl_buffer request = {(unsigned char *)&token, .size = sizeof token};
    const bool is_answered = ask(&question, bos_names_place(), BOS_EXPEL, &request, seconds, ex);
    end(&question);
    return is_answered;
}

static void expel(const struct bos_name *member, sidl_BaseInterface *ex)
{
    remove_entry(member->token, sidl_settings()->connect_seconds, ex);
}

static void renew(struct sidl_timer *timer)
{
    struct bos_claim *claim = SIDL_OWNER_OF(timer, struct bos_claim, renewal);
    bos_question_end(&claim->question);
    bos_question_ask(&claim->question, bos_names_place(), BOS_CLAIM, claim->text.data, claim->text.size);
}

static void renew_soon(struct bos_question *question)
{
    struct bos_claim *claim = SIDL_OWNER_OF(question, struct bos_claim, question);
    claim->renewal.fire = renew;
    if (question->answer != BOS_EXPELLED)
        sidl_timer_start(&claim->renewal, RENEWAL_SECONDS);
}

static bool make_claim(struct bos_claim *claim, struct bos_name *rival, sidl_BaseInterface *ex)
{
    struct bos_question *question = &claim->question;
    const char *place = bos_names_place();
    ask(question, place, BOS_CLAIM, &claim->text, sidl_settings()->connect_seconds, ex);
    if (*ex || !question->channel) {
        if (!*ex)
            take_entry(prmi_bytes_of(&question->rest), place, rival, ex);
        end(question);
        return false;
    }
    sidl_loop_lock();
    question->lost = renew_soon;
    if (question->is_lost)
        renew_soon(question);
    sidl_loop_unlock();
    return true;
}

/* Closing the channel is enough, but nobody should find the name once this has returned. A server that has
 * kept one withdrawal waiting is hardly waited for until it has answered one. */
static void withdraw(struct bos_claim *claim)
{
    static atomic_bool is_silent;
    sidl_BaseInterface ignored = NULL;
    sidl_loop_lock();
    const bool is_listed =
        claim->process == sidl_process_id() && claim->question.answer == BOS_YES && !claim->question.is_lost;
    sidl_timer_stop(&claim->renewal);
    bos_question_end(&claim->question);
    sidl_loop_unlock();
    if (is_listed)
        is_silent =
            !remove_entry(claim->token, is_silent ? HASTY_WITHDRAWAL_SECONDS : WITHDRAWAL_SECONDS, &ignored);
    sidl_release(ignored);
}

const struct bos_store bos_remote_store = {make_claim, withdraw, expel, find};
