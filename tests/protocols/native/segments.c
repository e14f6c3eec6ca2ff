/* Which of the TCP carrier's writes let the kernel hold their last bytes back. The writes go nowhere. */
#include <sys/socket.h>
#include <unistd.h>

#include "protocols/native/carrier/carriers.h"
#include "protocols/native/link/channels.h"
#include "tests/support/require.h"
#include "tests/support/runner.h"

enum { MEBIBYTE = 1 << 20 };

extern const struct carrier tcp_carrier;

static unsigned char body[4 * MEBIBYTE];
static struct {
    size_t held_back;
    bool is_last_held_back;
} writes;

static ssize_t note_write(size_t size, int flags)
{
    writes.is_last_held_back = flags & MSG_MORE;
    writes.held_back += writes.is_last_held_back;
    return (ssize_t)size;
}

ssize_t __wrap_send(int socket, const void *bytes, size_t size, int flags);
ssize_t __wrap_sendmsg(int socket, const struct msghdr *message, int flags);

ssize_t __wrap_send(int socket, const void *bytes, size_t size, int flags)
{
    (void)socket;
    (void)bytes;
    return note_write(size, flags);
}

ssize_t __wrap_sendmsg(int socket, const struct msghdr *message, int flags)
{
    (void)socket;
    size_t size = 0;
    for (size_t i = 0; i < message->msg_iovlen; i++)
        size += message->msg_iov[i].iov_len;
    return note_write(size, flags);
}

static void pull(struct sidl_source *source, size_t offset, void *to, size_t size)
{
    (void)source;
    memcpy(to, body + offset, size);
}

static size_t peek(struct sidl_source *source, size_t offset, const void **at)
{
    *at = body + offset;
    return source->size - offset;
}

static void end_source(struct sidl_source *source)
{
    (void)source;
}

/* Gives the number of writes that were held back. */
static size_t send_body(struct link *link, struct sidl_channel *channel, size_t size, bool is_in_a_row)
{
    struct sidl_source source = {size, pull, is_in_a_row ? peek : NULL, .done = end_source};
    writes.held_back = 0;
    sidl_channel_send(channel, "header", 6, &source);
    while (link->outbox.waiting)
        link_flush(link);
    outbox_report(&link->outbox);
    REQUIRE(!writes.is_last_held_back);
    return writes.held_back;
}

TEST(only_long_writes_before_the_end_of_a_message_are_held_back)
{
    static const struct sidl_channel_handler handler;
    int sockets[2];
    struct native_failure failure;
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, sockets) == 0);
    sidl_loop_lock();
    struct link *link = link_new("the other end", false);
    REQUIRE(tcp_carrier.carry(link, &(struct carrier_setup){0}, &failure));
    link_start(link, sockets[0], false);
    struct sidl_channel *channel = channel_open(link, SIDL_SERVICE_TREE, &handler, NULL);
    for (int is_in_a_row = 0; is_in_a_row < 2; is_in_a_row++) {
        CU_ASSERT(send_body(link, channel, 64 << 10, is_in_a_row) == 0);
        CU_ASSERT(send_body(link, channel, sizeof body, is_in_a_row) >= 3);
        /* The end falls on both sides of a slice's. */
        for (size_t size = MEBIBYTE - 128; size <= MEBIBYTE + 128; size += SIDL_CHUNK_UNIT)
            send_body(link, channel, size, is_in_a_row);
    }
    sidl_channel_close(channel, false);
    link_lose_peer(link, 0);
    close(sockets[1]);
    sidl_loop_unlock();
    test_keep_descriptors();
}
