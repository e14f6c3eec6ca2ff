/* meddler PORT up|down DEED: a relay on loopback for one link to that port. It prints its own port, keeps
 * what passes in the files `up` and `down`, and does its deed to the stream towards the server, or from it:
 *   nothing
 *   strip                        turns the handshake's wish into "never"
 *   change, replay, swap, drop   a record of TLS, in the middle of a message
 *   cut, tear                    ends the stream before that record, or within it
 *   close                        ends it with an alert that claims a proper end */
#include <arpa/inet.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "protocols/native/connect/handshake.h"
#include "tests/protocols/native/loopback.h"
#include "tests/support/require.h"

enum { HEAD_BYTES = 5, FULL_BYTES = 16384, VICTIM = 12 };

static int from, to, capture;
static const char *deed;

static bool is(const char *name)
{
    return strcmp(deed, name) == 0;
}

static _Noreturn void end_stream(void)
{
    shutdown(to, SHUT_WR);
    _exit(0);
}

static void take(void *bytes, size_t size)
{
    if (recv(from, bytes, size, MSG_WAITALL) != (ssize_t)size)
        end_stream();
}

static void give(const void *bytes, size_t size)
{
    REQUIRE(write(capture, bytes, size) == (ssize_t)size);
    send(to, bytes, size, MSG_NOSIGNAL);
}

static void pass_handshake(bool is_up)
{
    struct transcript messages;
    if (is_up) {
        char *rest = (char *)&messages.request + MAGIC_BYTES;
        take(&messages.request, MAGIC_BYTES);
        give(&messages.request, MAGIC_BYTES);
        take(rest, sizeof messages.request - MAGIC_BYTES);
        messages.request.wish = is("strip") ? WISH_NEVER : messages.request.wish;
        give(rest, sizeof messages.request - MAGIC_BYTES);
        return;
    }
    take(&messages.greeting, sizeof messages.greeting);
    give(&messages.greeting, sizeof messages.greeting);
    take(&messages.verdict, sizeof messages.verdict);
    messages.verdict.wish = is("strip") ? WISH_NEVER : messages.verdict.wish;
    give(&messages.verdict, sizeof messages.verdict);
}

static size_t take_record(unsigned char *record)
{
    take(record, HEAD_BYTES);
    const size_t size = (size_t)record[3] << 8 | record[4];
    take(record + HEAD_BYTES, size);
    return HEAD_BYTES + size;
}

/* More of its message follows a full record. */
static void meddle(void)
{
    static const unsigned char close_notify[] = {21, 3, 3, 0, 2, 1, 0};
    static unsigned char record[HEAD_BYTES + UINT16_MAX], next[sizeof record];
    size_t size = take_record(record);
    for (int full = 0; size < FULL_BYTES || ++full < VICTIM; size = take_record(record))
        give(record, size);
    if (is("change"))
        record[size / 2] ^= 1;
    else if (is("replay"))
        give(record, size);
    else if (is("swap"))
        give(next, take_record(next));
    else if (is("tear"))
        give(record, size / 2);
    else if (is("close"))
        give(close_notify, sizeof close_notify);
    if (is("cut") || is("tear") || is("close"))
        end_stream();
    if (!is("drop"))
        give(record, size);
}

static _Noreturn void relay(bool is_up)
{
    static unsigned char bytes[1 << 16];
    capture = creat(is_up ? "up" : "down", 0600);
    pass_handshake(is_up);
    if (!is("nothing") && !is("strip"))
        meddle();
    for (ssize_t size; (size = recv(from, bytes, sizeof bytes, 0)) > 0;)
        give(bytes, (size_t)size);
    end_stream();
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 4);
    struct sockaddr_in address;
    const int listener = listen_on_loopback(&address);
    printf("%d\n", ntohs(address.sin_port));
    fflush(stdout);
    const int ends[] = {accept(listener, NULL, NULL), socket(AF_INET, SOCK_STREAM, 0)};
    address.sin_port = htons((uint16_t)strtol(argv[1], NULL, 10));
    REQUIRE(ends[0] >= 0 && connect(ends[1], (struct sockaddr *)&address, sizeof address) == 0);
    for (int is_up = 0; is_up < 2; is_up++) {
        to = ends[is_up];
        from = ends[!is_up];
        deed = is_up == (strcmp(argv[2], "up") == 0) ? argv[3] : "nothing";
        setsockopt(to, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
        if (fork() == 0)
            relay(is_up);
    }
    for (int status; wait(&status) > 0;)
        REQUIRE(status == 0);
    return 0;
}
