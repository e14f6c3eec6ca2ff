/* The two ends of an encrypted stream in one process, and the secrets that the handshake gives them. */
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <netinet/in.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "protocols/native/carrier/tls.h"
#include "protocols/native/connect/handshake.h"
#include "protocols/native/connect/key.h"
#include "protocols/native/link/sockets.h"
#include "tests/protocols/native/loopback.h"
#include "tests/support/require.h"
#include "tests/support/runner.h"

extern const struct carrier tcp_carrier;

struct end {
    struct link link;
    struct tls *tls;
};

static int key_updates;

int __real_SSL_key_update(SSL *ssl, int kind);
int __wrap_SSL_key_update(SSL *ssl, int kind);

int __wrap_SSL_key_update(SSL *ssl, int kind)
{
    key_updates++;
    return __real_SSL_key_update(ssl, kind);
}

static ssize_t send_bytes(struct end *end, const void *bytes, size_t size)
{
    struct iovec run = {(void *)bytes, size};
    return tls_send(end->tls, &(struct msghdr){.msg_iov = &run, .msg_iovlen = 1}, MSG_NOSIGNAL);
}

static ssize_t receive_bytes(struct end *end, void *to, size_t size)
{
    struct iovec run = {to, size};
    if (!tls_has_input(end->tls))
        poll(&(struct pollfd){end->link.socket.descriptor, .events = POLLIN}, 1, -1);
    return tls_receive(end->tls, &(struct msghdr){.msg_iov = &run, .msg_iovlen = 1});
}

static size_t bytes_of(ssize_t result)
{
    REQUIRE(result >= 0 || errno == EAGAIN);
    return result < 0 ? 0 : (size_t)result;
}

static void connect_sockets(int sockets[2])
{
    struct sockaddr_in address;
    const int listener = listen_on_loopback(&address);
    sockets[0] = socket(AF_INET, SOCK_STREAM, 0);
    REQUIRE(connect(sockets[0], (struct sockaddr *)&address, sizeof address) == 0 &&
            (sockets[1] = accept(listener, NULL, NULL)) >= 0);
    close(listener);
    for (int i = 0; i < 2; i++) {
        socket_tune(sockets[i], false);
        REQUIRE(setsockopt(sockets[i], SOL_SOCKET, SO_SNDBUF, &(int){100000}, sizeof(int)) == 0 &&
                fcntl(sockets[i], F_SETFL, O_NONBLOCK) == 0);
    }
}

/* The second end is the server. */
static bool connect_ends(struct end ends[2], unsigned char servers_secret)
{
    int sockets[2];
    struct native_failure failure;
    connect_sockets(sockets);
    for (int i = 0; i < 2; i++) {
        const struct carrier_setup setup = {.is_server = i, .secret = {i ? servers_secret : 0}};
        ends[i] = (struct end){.link.socket.descriptor = sockets[i]};
        REQUIRE((ends[i].tls = tls_new(&ends[i].link, &setup, &failure)));
    }
    for (int turn = 0; turn < 3; turn++) {
        send_bytes(&ends[turn % 2], NULL, 0);
        REQUIRE(receive_bytes(&ends[1 - turn % 2], &(char){0}, 1) < 0);
    }
    return tls_is_open(ends[0].tls) && tls_is_open(ends[1].tls);
}

static void free_ends(struct end ends[2])
{
    for (int i = 0; i < 2; i++) {
        tls_free(ends[i].tls);
        close(ends[i].link.socket.descriptor);
    }
}

TEST(different_secrets_open_nothing_and_leave_no_error_for_the_program)
{
    struct end ends[2];
    CU_ASSERT(!connect_ends(ends, 1));
    for (int i = 0; i < 2; i++)
        CU_ASSERT(send_bytes(&ends[i], "x", 1) < 0 && errno == EPROTO);
    CU_ASSERT(ERR_peek_error() == 0);
    free_ends(ends);
}

TEST(a_long_stream_changes_its_key)
{
    enum { RUNS = 256, ROUNDS = 520 };
    struct end ends[2];
    unsigned char sent[RUNS], received[RUNS];
    struct iovec runs[RUNS];
    REQUIRE(connect_ends(ends, 0));
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < RUNS; i++) {
            sent[i] = (unsigned char)(round + i);
            runs[i] = (struct iovec){&sent[i], 1};
        }
        REQUIRE(tls_send(ends[0].tls, &(struct msghdr){.msg_iov = runs, .msg_iovlen = RUNS}, 0) == RUNS);
        for (size_t count = 0; count < RUNS;)
            count += bytes_of(receive_bytes(&ends[1], received + count, RUNS - count));
        REQUIRE(memcmp(sent, received, RUNS) == 0);
    }
    CU_ASSERT_EQUAL(key_updates, 2);
    free_ends(ends);
}

TEST(only_a_close_is_a_proper_end)
{
    for (int closes = 0; closes < 2; closes++) {
        struct end ends[2];
        char bytes[2 * TLS_CLOSE_BYTES];
        REQUIRE(connect_ends(ends, 0));
        if (closes)
            tls_close(ends[0].tls);
        send_bytes(&ends[0], NULL, 0);
        shutdown(ends[0].link.socket.descriptor, SHUT_WR);
        poll(&(struct pollfd){ends[1].link.socket.descriptor, .events = POLLRDHUP}, 1, -1);
        CU_ASSERT(recv(ends[1].link.socket.descriptor, bytes, sizeof bytes, MSG_PEEK) ==
                  closes * TLS_CLOSE_BYTES);
        CU_ASSERT(receive_bytes(&ends[1], bytes, sizeof bytes) == 0);
        sidl_loop_lock();
        tls_lose_peer(ends[1].tls, 0);
        sidl_task_cancel(&ends[1].link.task);
        sidl_loop_unlock();
        CU_ASSERT(strstr(ends[1].link.failure.text, closes ? "closed the connection" : "was cut") != NULL);
        free_ends(ends);
    }
    test_keep_descriptors();
}

/* The close comes in one read with the frame before it, and the socket shows nothing after that. */
TEST(a_link_acts_on_all_that_it_has_read)
{
    int sockets[2];
    struct native_failure failure;
    connect_sockets(sockets);
    sidl_loop_lock();
    struct link *link = link_new("the other end", false);
    link->users++;
    REQUIRE(
        tcp_carrier.carry(link, &(struct carrier_setup){.is_server = true, .is_encrypted = true}, &failure));
    link_start(link, sockets[1], false);
    struct end end = {.link.socket.descriptor = sockets[0]};
    REQUIRE((end.tls = tls_new(&end.link, &(struct carrier_setup){0}, &failure)));
    send_bytes(&end, NULL, 0);
    while (poll(&(struct pollfd){sockets[0], .events = POLLIN}, 1, 1) == 0)
        sidl_loop_turn();
    while (!tls_is_open(end.tls))
        bytes_of(receive_bytes(&end, &(char){0}, 1));
    REQUIRE(send_bytes(&end, &(struct frame){.length_and_kind = FRAME_STAY}, sizeof(struct frame)) > 0);
    tls_close(end.tls);
    send_bytes(&end, NULL, 0);
    while (!link->has_ended && poll(&(struct pollfd){sockets[1], .events = POLLIN}, 1, 10000) > 0)
        link->socket.ready(&link->socket, EPOLLIN);
    CU_ASSERT(strstr(link->failure.text, "closed the connection") != NULL);
    link_release(link);
    sidl_loop_turn();
    tls_free(end.tls);
    close(sockets[0]);
    sidl_loop_unlock();
    test_keep_descriptors();
}

static unsigned char much[1 << 20];

/* Gives how many bytes the stream took before its socket was full. */
static size_t fill_socket(struct end *end)
{
    size_t sent = 0;
    while (!tls_has_output(end->tls))
        sent += bytes_of(send_bytes(end, much, sizeof much));
    REQUIRE(tls_staged(end->tls) > 0 && tls_staged(end->tls) <= sent);
    return sent;
}

static void drain(struct end ends[2], size_t size)
{
    while (size > 0) {
        bytes_of(send_bytes(&ends[0], NULL, 0));
        do
            size -= bytes_of(receive_bytes(&ends[1], much, 5000));
        while (tls_has_input(ends[1].tls));
    }
    REQUIRE(tls_staged(ends[0].tls) == 0);
}

static size_t heap_bytes(void)
{
    return mallinfo2().uordblks + mallinfo2().hblkhd;
}

TEST(a_link_holds_little_while_its_socket_is_full_and_no_buffer_at_rest)
{
    enum { PAIRS = 20, RESTING_BYTES = 42 << 10, FULL_BYTES = RESTING_BYTES + (48 << 10) };
    static struct end first[2], pairs[PAIRS][2];
    size_t sent[PAIRS];
    REQUIRE(connect_ends(first, 0));
    drain(first, fill_socket(first));
    const size_t before = heap_bytes();
    for (int i = 0; i < PAIRS; i++) {
        REQUIRE(connect_ends(pairs[i], 0));
        sent[i] = fill_socket(pairs[i]);
    }
    CU_ASSERT(heap_bytes() < before + (size_t)PAIRS * FULL_BYTES);
    for (int i = 0; i < PAIRS; i++)
        drain(pairs[i], sent[i]);
    CU_ASSERT(heap_bytes() < before + (size_t)PAIRS * RESTING_BYTES);
    for (int i = 0; i < PAIRS; i++)
        free_ends(pairs[i]);
    free_ends(first);
}

static bool settle(const struct transcript *transcript, unsigned char key_byte, struct carrier_setup *setup)
{
    const unsigned char key[KEY_BYTES] = {key_byte};
    struct native_failure failure;
    return handshake_settle(transcript, &tcp_carrier, key, setup, &failure);
}

TEST(a_secret_depends_on_the_key_and_both_nonces_and_is_no_proof)
{
    struct carrier_setup setups[4];
    for (unsigned char i = 0; i < 4; i++) {
        struct transcript transcript = {.greeting.nonce = {i == 1},
                                        .request = {.wish = WISH_ALWAYS, .nonce = {i == 2}},
                                        .verdict.wish = WISH_ALWAYS};
        const unsigned char key[KEY_BYTES] = {i == 3};
        handshake_prove(&transcript, PROVER_CLIENT, key);
        handshake_prove(&transcript, PROVER_SERVER, key);
        REQUIRE(settle(&transcript, key[0], &setups[i]));
        const unsigned char *secret = setups[i].secret;
        CU_ASSERT(!memmem(&transcript, sizeof transcript, secret, CARRIER_SECRET_BYTES));
        CU_ASSERT(i == 0 || memcmp(secret, setups[0].secret, CARRIER_SECRET_BYTES) != 0);
    }
}

/* A tunnel ends on loopback at both hosts; a router may lead back to the host that a link has left. */
TEST(auto_encrypts_if_either_the_hosts_or_an_address_tell_so)
{
    struct carrier_setup setup;
    struct transcript tunnel = {.request = {.wish = WISH_IF_APART, .identity.host = "one"},
                                .verdict = {.wish = WISH_IF_APART, .identity.host = "another"}};
    CU_ASSERT(settle(&tunnel, 0, &setup) && setup.is_encrypted);
    tunnel.verdict.wish = WISH_NEVER;
    CU_ASSERT(!settle(&tunnel, 0, &setup));
    const struct transcript router = {.request.wish = WISH_AS_REMOTE, .verdict.wish = WISH_IF_APART};
    CU_ASSERT(settle(&router, 0, &setup) && setup.is_encrypted);
}
