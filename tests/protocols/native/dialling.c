/* Links that two real processes make and end at awkward moments, over the transport that PRMI_TRANSPORT
 * names. Both ranks run each scene. A rank holds the loop's lock except in its waits, so in MPI_Barrier it is
 * as good as stopped. */
#include <math.h>
#include <mpi.h>
#include <netinet/in.h>
#include <poll.h>
#include <string.h>

#include "protocols/native/link/link.h"
#include "protocols/native/native.h"
#include "sidl/runtime/base/settings.h"
#include "sidl/runtime/object/object.h"
#include "tests/support/require.h"

enum { URL_SIZE = 128, BACKLOG = 1500, LONG_BODY = 16 << 20, MOST_LOOKS = 1000, NOT_LOST = -1 };

static int rank;
static char peer[URL_SIZE];
static in_port_t own_port;
/* Messages are numbered, and must arrive in that order. */
static int sent, received, whole_bodies;
static bool is_slow;

/* The linker sends the library's binds here, so that a process listens on the same port each time. */
int bind_as_asked(int socket, const struct sockaddr *address, socklen_t size) __asm__("__real_bind");
int bind_to_own_port(int socket, const struct sockaddr *address, socklen_t size) __asm__("__wrap_bind");
int bind_to_own_port(int socket, const struct sockaddr *address, socklen_t size)
{
    if (address->sa_family != AF_INET)
        return bind_as_asked(socket, address, size);
    struct sockaddr_in own;
    memcpy(&own, address, sizeof own);
    own.sin_port = own_port;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    return bind_as_asked(socket, (const struct sockaddr *)&own, sizeof own);
}

/* A socket that is bound and does not listen keeps other programs off the port. */
static void reserve_port(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    const int holder = socket(AF_INET, SOCK_STREAM, 0);
    REQUIRE(holder >= 0 && bind_to_own_port(holder, (struct sockaddr *)&address, size) == 0 &&
            getsockname(holder, (struct sockaddr *)&address, &size) == 0);
    own_port = address.sin_port;
}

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
    whole_bodies += whole;
}

static struct sidl_sink *take(SIDL_UNUSED void *context, const void *header, size_t size, size_t body_size)
{
    static struct sidl_sink sink = {push, NULL, .done = end_sink};
    REQUIRE(size >= sizeof received && memcmp(header, &received, sizeof received) == 0);
    received++;
    if (is_slow)
        usleep(20);
    return body_size > 0 ? &sink : NULL;
}

static void close_accepted(void *channel, SIDL_UNUSED enum sidl_loss loss, SIDL_UNUSED const char *why)
{
    sidl_channel_close(channel, false);
}

static bool accept_channel(struct sidl_channel *channel)
{
    static const struct sidl_channel_handler handler = {take, close_accepted};
    channel->handler = &handler;
    channel->context = channel;
    return true;
}

struct opened {
    struct sidl_channel *channel;
    int loss;
};

static void note_loss(void *opened, enum sidl_loss loss, SIDL_UNUSED const char *why)
{
    ((struct opened *)opened)->loss = (int)loss;
}

static void open_to_peer(struct opened *opened)
{
    static const struct sidl_channel_handler handler = {take, note_loss};
    *opened = (struct opened){native_open(peer, SIDL_SERVICE_TREE, &handler, opened), NOT_LOST};
    REQUIRE(opened->channel);
    opened->channel->keeps_order = true;
}

static void send_next(const struct opened *opened, struct sidl_source *body)
{
    sidl_channel_send(opened->channel, &(int){sent++}, sizeof sent, body);
}

static bool is_lost(void *opened)
{
    return ((struct opened *)opened)->loss != NOT_LOST;
}

static void expect_loss(struct opened *opened, enum sidl_loss loss)
{
    sidl_loop_wait(is_lost, opened, INFINITY);
    REQUIRE(opened->loss == (int)loss);
    sidl_channel_close(opened->channel, false);
}

static bool has_received(void *count)
{
    return received >= *(int *)count;
}

static bool never(SIDL_UNUSED void *unused)
{
    return false;
}

/* Keeps the loop going until the peer too is here, and all that both have sent has arrived. None of it may
 * be lost with that channel. */
static void meet(struct opened *opened)
{
    int counts[2];
    MPI_Request request;
    for (int round = 0; round < 2; round++) {
        MPI_Iallgather(&sent, 1, MPI_INT, counts, 1, MPI_INT, MPI_COMM_WORLD, &request);
        for (int done = 0; !done; MPI_Test(&request, &done, MPI_STATUS_IGNORE)) {
            sidl_loop_wait(never, NULL, 1e-3);
            REQUIRE(!opened || !is_lost(opened));
        }
        sidl_loop_wait(has_received, &counts[!rank], INFINITY);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

static int count_links(void)
{
    int count = 0;
    for (const struct link *link = links_first(); link; link = link->next)
        count += !link->has_ended;
    return count;
}

/* As if a whole period had passed. */
static void age_links(void)
{
    for (struct link *link = links_first(); link; link = link->next)
        link->idle.fire(&link->idle);
}

static void wait_for_links(int most)
{
    while (count_links() > most) {
        age_links();
        sidl_loop_wait(never, NULL, 1e-3);
    }
    meet(NULL);
}

static const char *start(void)
{
    struct native_failure failure;
    sidl_loop_unlock();
    REQUIRE(sidl_settings()->transport != SIDL_TRANSPORT_MPI || native_mpi_start(&failure));
    const char *url = native_listen(false, &failure);
    REQUIRE(url);
    sidl_loop_lock();
    return url;
}

static void stop(void)
{
    sidl_channel_drain(INFINITY);
    sidl_loop_unlock();
    native_shutdown();
    sidl_loop_lock();
}

static void both_dial_at_once(void)
{
    struct opened first;
    struct opened second;
    open_to_peer(&first);
    send_next(&first, NULL);
    MPI_Barrier(MPI_COMM_WORLD);
    meet(&first);
    open_to_peer(&second);
    for (int i = 0; i < 100; i++)
        send_next(i % 2 ? &first : &second, NULL);
    meet(&second);
    REQUIRE(count_links() == 2);
    sidl_channel_close(second.channel, true);
    if (rank == 0)
        sidl_channel_close(first.channel, true);
    wait_for_links(1);
    if (rank == 1) {
        REQUIRE(!is_lost(&first));
        send_next(&first, NULL);
        sidl_channel_close(first.channel, true);
    }
    wait_for_links(0);
}

/* Rank 1 has a backlog on the first link when the second is dialled. */
static void order_outlasts_an_idle_link(void)
{
    struct opened opened;
    if (rank == 0) {
        open_to_peer(&opened);
        send_next(&opened, NULL);
    }
    meet(NULL);
    if (rank == 0) {
        for (int i = 0; i < BACKLOG; i++)
            send_next(&opened, NULL);
        sidl_channel_close(opened.channel, true);
        age_links();
        age_links();
        REQUIRE(links_first()->is_leaving || sidl_settings()->transport != SIDL_TRANSPORT_SHM);
        open_to_peer(&opened);
        send_next(&opened, NULL);
        sidl_channel_close(opened.channel, true);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    is_slow = true;
    meet(NULL);
    is_slow = false;
    wait_for_links(0);
}

/* Rank 1 ends, and perhaps starts again, while rank 0 has a channel to it and does not look. */
static void end_unseen(struct opened *old, bool starts_again)
{
    if (rank == 0) {
        open_to_peer(old);
        send_next(old, NULL);
    }
    meet(NULL);
    if (rank == 0) {
        struct pollfd socket = {.fd = links_first()->socket.descriptor, .events = POLLRDHUP};
        REQUIRE(poll(&socket, 1, -1) == 1);
    } else {
        stop();
        if (starts_again)
            start();
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

static void a_new_server_at_the_same_url_is_reached(void)
{
    struct opened old;
    struct opened fresh;
    end_unseen(&old, true);
    if (rank == 0) {
        open_to_peer(&fresh);
        send_next(&fresh, NULL);
        expect_loss(&old, SIDL_LOSS_CLOSED);
    }
    meet(rank == 0 ? &fresh : NULL);
    if (rank == 0)
        sidl_channel_close(fresh.channel, false);
    wait_for_links(0);
}

static void a_server_that_has_ended_is_unreachable(void)
{
    struct opened old;
    struct opened fresh;
    end_unseen(&old, false);
    if (rank == 0) {
        open_to_peer(&fresh);
        expect_loss(&fresh, sidl_settings()->transport == SIDL_TRANSPORT_SHM ? SIDL_LOSS_UNREACHABLE
                                                                             : SIDL_LOSS_VACANT);
        expect_loss(&old, SIDL_LOSS_CLOSED);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 1)
        start();
    wait_for_links(0);
}

/* Rank 0 ends and starts again, while rank 1 looks only now and then. */
static void end_before_a_slow_peer(void)
{
    int count = sent;
    MPI_Bcast(&count, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (rank == 0) {
        stop();
        start();
    }
    for (int looks = 0; rank == 1 && received < count; looks++) {
        REQUIRE(looks < MOST_LOOKS);
        usleep(15000);
        sidl_loop_wait(has_received, &count, 1e-4);
    }
    wait_for_links(0);
}

static void what_lingers_outlasts_the_opening_of_its_link(void)
{
    if (rank == 0) {
        struct opened opened;
        open_to_peer(&opened);
        send_next(&opened, NULL);
        sidl_channel_close(opened.channel, true);
    }
    end_before_a_slow_peer();
}

/* A carrier may send these past the outbox. */
static void short_messages_linger_after_another_channels_long_one(void)
{
    struct sidl_source body = {1 << 20, pull, NULL, .done = end_source};
    struct opened quiet;
    struct opened busy;
    if (rank == 0) {
        open_to_peer(&quiet);
        open_to_peer(&busy);
        send_next(&busy, &body);
    }
    meet(NULL);
    if (rank == 0) {
        for (int i = 0; i < 24; i++)
            sidl_channel_send(quiet.channel, (int[4096]){sent++}, sizeof(int[4096]), NULL);
        sidl_channel_close(busy.channel, false);
        sidl_channel_close(quiet.channel, true);
    }
    end_before_a_slow_peer();
    whole_bodies = 0;
}

/* Rank 0 ends with a long message still to send, while rank 1 opens one channel after another on that link.
 */
static void what_lingers_outlasts_the_end(void)
{
    struct sidl_source body = {LONG_BODY, pull, NULL, .done = end_source};
    struct opened opened;
    if (rank == 0) {
        open_to_peer(&opened);
        send_next(&opened, NULL);
    }
    meet(NULL);
    if (rank == 0) {
        send_next(&opened, &body);
        sidl_channel_close(opened.channel, true);
        stop();
        return;
    }
    for (bool has_ended = false; !has_ended;) {
        open_to_peer(&opened);
        has_ended = sidl_loop_wait(is_lost, &opened, 1e-3);
        sidl_channel_close(opened.channel, false);
    }
    while (count_links() > 0)
        sidl_loop_wait(never, NULL, 1e-3);
    REQUIRE(whole_bodies == 1);
    stop();
}

int main(int argc, char **argv)
{
    char url[URL_SIZE] = "";
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    reserve_port();
    sidl_loop_lock();
    sidl_channel_serve(SIDL_SERVICE_TREE, accept_channel);
    snprintf(url, sizeof url, "%s", start());
    MPI_Sendrecv(url, URL_SIZE, MPI_CHAR, !rank, 0, peer, URL_SIZE, MPI_CHAR, !rank, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    void (*const scenes[])(void) = {both_dial_at_once,
                                    order_outlasts_an_idle_link,
                                    a_new_server_at_the_same_url_is_reached,
                                    a_server_that_has_ended_is_unreachable,
                                    what_lingers_outlasts_the_opening_of_its_link,
                                    short_messages_linger_after_another_channels_long_one,
                                    what_lingers_outlasts_the_end};
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++)
        if (argc == 1 || strchr(argv[1], (int)('0' + i)))
            scenes[i]();
    sidl_loop_unlock();
    return MPI_Finalize();
}
