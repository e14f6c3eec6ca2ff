/* Answers questions about names: in every process, whether it holds an entry; and in a names server, the
 * rest.
 */
#include "bos/names/server.h"

#include <stdlib.h>
#include <utlist.h>

#include "bos/names/life.h"
#include "bos/names/listening.h"

/* A channel, and what its question has left here. */
struct guest {
    struct sidl_channel *channel;
    struct guest **list; /* NULL, or that of the holders or of the seekers */
    struct guest *prev, *next;
    struct bos_name entry; /* a holder's */
    struct sidl_buffer question;
    struct bos_query query; /* a seeker's, within its question */
    struct sidl_timer patience;
};

static struct {
    bool is_serving;
    struct guest *holders, *seekers;
} server;

static void enlist(struct guest *guest, struct guest **list)
{
    if (guest->list)
        DL_DELETE(*guest->list, guest);
    guest->list = list;
    if (list)
        DL_APPEND(*list, guest);
}

static void dismiss(struct guest *guest)
{
    enlist(guest, NULL);
    sidl_timer_stop(&guest->patience);
    sidl_channel_close(guest->channel, true);
    bos_name_free(&guest->entry);
    sidl_buffer_free(&guest->question);
    free(guest);
}

static void answer(struct guest *guest, enum bos_message kind, const struct sidl_buffer *rest)
{
    if (!rest || !rest->failed)
        bos_say(guest->channel, kind, rest ? rest->data : NULL, rest ? rest->size : 0);
    dismiss(guest);
}

static const struct guest *find_holder(const struct guest *from, const struct bos_query *query)
{
    while (from && !bos_query_matches(query, &from->entry))
        from = from->next;
    return from;
}

static void tell_entries(struct guest *seeker)
{
    struct sidl_buffer entries = {0};
    for (const struct guest *holder = server.holders; (holder = find_holder(holder, &seeker->query));
         holder = holder->next)
        sidl_put_block(&entries, holder->question.data, holder->question.size);
    answer(seeker, BOS_YES, &entries);
    sidl_buffer_free(&entries);
}

static void lose_patience(struct sidl_timer *timer)
{
    tell_entries(SIDL_OWNER_OF(timer, struct guest, patience));
}

static void find(struct guest *guest, struct sidl_reader question)
{
    struct bos_query *query = &guest->query;
    const char *name = sidl_get_text(&question);
    const char *url = sidl_get_text(&question);
    *query = (struct bos_query){
        .name = *name ? name : NULL, .url = *url ? url : NULL, .is_for_members = sidl_get_u8(&question)};
    sidl_get(&question, &query->wait, sizeof query->wait);
    if (question.failed) {
        answer(guest, BOS_NOT_SERVED, NULL);
    } else if (query->wait > 0 && !find_holder(server.holders, query)) {
        enlist(guest, &server.seekers);
        guest->patience.fire = lose_patience;
        sidl_timer_start(&guest->patience, query->wait);
    } else {
        tell_entries(guest);
    }
}

static void claim(struct guest *guest, struct sidl_reader question)
{
    if (bos_name_parse(question.at, question.left, &guest->entry)) {
        answer(guest, BOS_NOT_SERVED, NULL);
        return;
    }
    const struct bos_query same = {.name = guest->entry.name};
    const struct guest *rival = guest->entry.is_member ? NULL : find_holder(server.holders, &same);
    if (rival) {
        answer(guest, BOS_NO, &rival->question);
        return;
    }
    if (!bos_say(guest->channel, BOS_YES, NULL, 0)) {
        dismiss(guest);
        return;
    }
    enlist(guest, &server.holders);
    struct guest *seeker, *next;
    DL_FOREACH_SAFE (server.seekers, seeker, next)
        if (bos_query_matches(&seeker->query, &guest->entry))
            tell_entries(seeker);
}

static void expel(struct guest *guest, uint64_t token)
{
    struct guest *holder;
    DL_SEARCH_SCALAR(server.holders, holder, entry.token, token);
    if (holder)
        answer(holder, BOS_EXPELLED, NULL);
    answer(guest, BOS_YES, NULL);
}

static struct sidl_sink *take_question(void *context, const void *bytes, size_t size,
                                       SIDL_UNUSED size_t body_size)
{
    struct guest *guest = context;
    struct sidl_reader message = sidl_reader_of(bytes, size);
    const enum bos_message kind = sidl_get_u8(&message);
    sidl_put(&guest->question, message.at, message.left);
    struct sidl_reader question = sidl_reader_of(guest->question.data, guest->question.size);
    if (guest->list || guest->question.failed)
        dismiss(guest);
    else if (kind == BOS_HOLDS)
        answer(guest, bos_life_holds(sidl_get_u64(&question)) ? BOS_YES : BOS_NO, NULL);
    else if (kind == BOS_CLAIM && server.is_serving)
        claim(guest, question);
    else if (kind == BOS_FIND && server.is_serving)
        find(guest, question);
    else if (kind == BOS_EXPEL && server.is_serving)
        expel(guest, sidl_get_u64(&question));
    else
        answer(guest, BOS_NOT_SERVED, NULL);
    return NULL;
}

static void lose(void *guest, SIDL_UNUSED enum sidl_loss loss, SIDL_UNUSED const char *why)
{
    dismiss(guest);
}

bool bos_names_accept(struct sidl_channel *channel)
{
    static const struct sidl_channel_handler handler = {take_question, lose};
    struct guest *guest = calloc(1, sizeof *guest);
    if (!guest)
        return false;
    guest->channel = channel;
    channel->handler = &handler;
    channel->context = guest;
    return true;
}

const char *bos_names_serve(bool spans_hosts, sidl_BaseInterface *ex)
{
    *ex = NULL;
    sidl_loop_lock();
    server.is_serving = true;
    sidl_loop_unlock();
    return bos_listen(spans_hosts, ex);
}
