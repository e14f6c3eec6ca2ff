/* Channels between two real processes, over the transport that PRMI_TRANSPORT names. Rank 0 dials, and rank 1
 * sends each message back on its channel. Each rank holds the loop's lock except in its waits. */
#include <math.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

#include "protocols/native/link/link.h"
#include "protocols/native/native.h"
#include "sidl/runtime/base/settings.h"
#include "sidl/runtime/object/object.h"
#include "tests/support/require.h"

enum { MANY = 20000, LONG_BODY = 64 << 20, URL_SIZE = 128 };

struct note {
    enum { ECHO, CALL_BACK, QUIT } kind;
    char url[URL_SIZE];
};

static int echoes, last_echo, echo_before, accepted, lost, wholes, cuts;
static bool has_quit;

static void pull(SIDL_UNUSED struct sidl_source *source, SIDL_UNUSED size_t offset, void *to, size_t size)
{
    memset(to, 0, size);
}

static void end_source(SIDL_UNUSED struct sidl_source *source)
{
}

static void push(SIDL_UNUSED struct sidl_sink *sink, SIDL_UNUSED size_t offset, SIDL_UNUSED const void *from,
                 SIDL_UNUSED size_t size)
{
}

static void end_sink(SIDL_UNUSED struct sidl_sink *sink, bool whole)
{
    wholes += whole;
    cuts += !whole;
}

static struct sidl_sink *take_echo(SIDL_UNUSED void *context, const void *header, size_t size,
                                   size_t body_size)
{
    REQUIRE(size == sizeof(int) && body_size == 0);
    echo_before = last_echo;
    memcpy(&last_echo, header, size);
    echoes++;
    return NULL;
}

static void forbid_loss(SIDL_UNUSED void *context, SIDL_UNUSED enum sidl_loss loss, const char *why)
{
    fprintf(stderr, "%s\n", why);
    REQUIRE(false);
}

static struct sidl_channel *open_to(const char *url)
{
    static const struct sidl_channel_handler handler = {take_echo, forbid_loss};
    struct sidl_channel *channel = native_open(url, SIDL_SERVICE_TREE, &handler, NULL);
    REQUIRE(channel);
    return channel;
}

static void say(struct sidl_channel *channel, struct note note)
{
    sidl_channel_send(channel, &note, sizeof note, NULL);
}

static int count_links(void)
{
    int count = 0;
    for (const struct link *link = links_first(); link; link = link->next)
        count += !link->has_ended;
    return count;
}

/* The echo says how many bodies have arrived whole, in its tens, and how many were cut short. */
static struct sidl_sink *take_note(void *channel, const void *header, size_t size, size_t body_size)
{
    static struct sidl_sink sink = {push, NULL, .done = end_sink};
    if (body_size > 0)
        return &sink;
    struct note note;
    REQUIRE(size == sizeof note);
    memcpy(&note, header, size);
    has_quit |= note.kind == QUIT;
    if (note.kind == CALL_BACK) {
        struct sidl_channel *back = open_to(note.url);
        REQUIRE(count_links() == 1);
        say(back, (struct note){.kind = ECHO});
        sidl_channel_close(back, true);
    }
    sidl_channel_send(channel, &(int){10 * wholes + cuts}, sizeof(int), NULL);
    return NULL;
}

static void lose(void *channel, enum sidl_loss loss, SIDL_UNUSED const char *why)
{
    REQUIRE(loss == SIDL_LOSS_CLOSED);
    lost++;
    sidl_channel_close(channel, false);
}

static bool accept_channel(struct sidl_channel *channel)
{
    static const struct sidl_channel_handler handler = {take_note, lose};
    channel->handler = &handler;
    channel->context = channel;
    accepted++;
    return true;
}

static bool has_echoes(void *count)
{
    return echoes >= *(int *)count;
}

static int ask(struct sidl_channel *channel, struct note note)
{
    int count = echoes + 1;
    say(channel, note);
    sidl_loop_wait(has_echoes, &count, INFINITY);
    return last_echo;
}

static void many_channels_share_a_link(const char *url)
{
    static struct sidl_channel *channels[MANY];
    for (int i = 0; i < MANY; i++)
        say(channels[i] = open_to(url), (struct note){.kind = ECHO});
    sidl_loop_wait(has_echoes, &(int){MANY}, INFINITY);
    REQUIRE(count_links() == 1);
    for (int i = 0; i < MANY; i++)
        sidl_channel_close(channels[i], i % 2);
}

static void a_long_body_holds_up_only_its_sequence(const char *url)
{
    struct sidl_source body = {LONG_BODY, pull, NULL, .done = end_source};
    struct sidl_channel *channels[3];
    for (int i = 0; i < 3; i++) {
        channels[i] = open_to(url);
        channels[i]->keeps_order = i < 2;
    }
    ask(channels[0], (struct note){.kind = ECHO});
    int count = echoes + 2;
    sidl_channel_send(channels[0], "", 0, &body);
    say(channels[1], (struct note){.kind = ECHO});
    say(channels[2], (struct note){.kind = ECHO});
    sidl_loop_wait(has_echoes, &count, INFINITY);
    REQUIRE(echo_before == 0 && last_echo == 10);

    sidl_channel_send(channels[0], "", 0, &body);
    const bool has_begun = sidl_channel_queued(channels[0]) < LONG_BODY;
    sidl_channel_close(channels[0], false);
    const int bodies = ask(channels[1], (struct note){.kind = ECHO});
    REQUIRE(bodies == 11 || (bodies == 10 && !has_begun));
    sidl_channel_close(channels[1], false);
    sidl_channel_close(channels[2], false);
}

static const char *listen_here(void)
{
    struct native_failure failure;
    sidl_loop_unlock();
    const char *url = native_listen(false, &failure);
    sidl_loop_lock();
    REQUIRE(url);
    return url;
}

static bool has_lost_all(SIDL_UNUSED void *unused)
{
    return accepted > 0 && lost == accepted;
}

/* This process starts to listen only now. */
static void a_callback_and_another_url_use_the_same_link(const char *url)
{
    struct sidl_channel *channel = open_to(url);
    ask(channel, (struct note){.kind = ECHO});
    struct note note = {.kind = CALL_BACK};
    snprintf(note.url, sizeof note.url, "%s/id", listen_here());
    ask(channel, note);
    sidl_loop_wait(has_lost_all, NULL, INFINITY);
    REQUIRE(links_accepted() == 0);

    char alias[URL_SIZE];
    snprintf(alias, sizeof alias, NATIVE_SCHEME "localhost%s", strrchr(url, ':'));
    struct sidl_channel *second = open_to(alias);
    ask(second, (struct note){.kind = ECHO});
    REQUIRE(count_links() == 1);
    sidl_channel_close(second, false);
    sidl_channel_close(channel, false);
}

static bool has_no_link(SIDL_UNUSED void *unused)
{
    return count_links() == 0;
}

static void dial(const char *url)
{
    many_channels_share_a_link(url);
    a_long_body_holds_up_only_its_sequence(url);
    a_callback_and_another_url_use_the_same_link(url);
    sidl_loop_wait(has_no_link, NULL, INFINITY);
    struct sidl_channel *channel = open_to(url);
    ask(channel, (struct note){.kind = QUIT});
    sidl_channel_close(channel, true);
}

static bool is_over(SIDL_UNUSED void *unused)
{
    return has_quit && has_lost_all(unused);
}

int main(int argc, char **argv)
{
    int rank;
    char url[URL_SIZE] = "";
    struct native_failure failure;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    REQUIRE(sidl_settings()->transport != SIDL_TRANSPORT_MPI || native_mpi_start(&failure));
    sidl_loop_lock();
    sidl_channel_serve(SIDL_SERVICE_TREE, accept_channel);
    if (rank == 1)
        snprintf(url, sizeof url, "%s", listen_here());
    MPI_Bcast(url, sizeof url, MPI_CHAR, 1, MPI_COMM_WORLD);
    if (rank == 0)
        dial(url);
    else
        sidl_loop_wait(is_over, NULL, INFINITY);
    sidl_channel_drain(10);
    sidl_loop_unlock();
    native_shutdown();
    return MPI_Finalize();
}
