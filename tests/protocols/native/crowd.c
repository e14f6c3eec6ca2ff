/* Usage: crowd COUNT [deferred]
 * That many processes dial one server at once, and are slow to answer its greeting. The server starts with a
 * soft limit on descriptors that is too low for them. With `deferred` its kernel forgets a connection until
 * bytes come on it, as one does whose queue has overflowed. */
#include <math.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "protocols/native/link/link.h"
#include "protocols/native/native.h"
#include "sidl/runtime/object/object.h"
#include "tests/support/require.h"

enum { URL_SIZE = 128, SOFT_LIMIT = 40, MOST_DISPLACED_IN_A_SECOND = 256 };

static struct {
    char url[URL_SIZE];
    atomic_long dialled;
} * shared;
/* Pipes, whose closing lets all clients go on. */
static int may_dial[2], may_answer[2], may_end[2];
static long count, accepted, heard;
static bool is_deferred;

int accept_as_asked(int socket, struct sockaddr *address, socklen_t *size,
                    int flags) __asm__("__real_accept4");
int accept_and_count(int socket, struct sockaddr *address, socklen_t *size,
                     int flags) __asm__("__wrap_accept4");
int accept_and_count(int socket, struct sockaddr *address, socklen_t *size, int flags)
{
    const int connection = accept_as_asked(socket, address, size, flags);
    accepted += connection >= 0;
    return connection;
}

int listen_as_asked(int socket, int backlog) __asm__("__real_listen");
int listen_and_defer(int socket, int backlog) __asm__("__wrap_listen");
int listen_and_defer(int socket, int backlog)
{
    if (is_deferred)
        setsockopt(socket, IPPROTO_TCP, TCP_DEFER_ACCEPT, &(int){3600}, sizeof(int));
    return listen_as_asked(socket, backlog);
}

static struct sidl_sink *hear(SIDL_UNUSED void *context, SIDL_UNUSED const void *header,
                              SIDL_UNUSED size_t size, SIDL_UNUSED size_t body_size)
{
    heard++;
    return NULL;
}

static void refuse_loss(SIDL_UNUSED void *context, SIDL_UNUSED enum sidl_loss loss, const char *why)
{
    fprintf(stderr, "lost: %s\n", why);
    _exit(1);
}

static const struct sidl_channel_handler handler = {hear, refuse_loss};

static bool answer_channel(struct sidl_channel *channel)
{
    channel->handler = &handler;
    sidl_channel_send(channel, "!", 1, NULL);
    return true;
}

static bool has_heard(void *wanted)
{
    return heard >= *(long *)wanted;
}

static void wait_for(const int gate[2])
{
    REQUIRE(read(gate[0], &(char){0}, 1) == 0);
}

static void be_client(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    close(may_dial[1]);
    close(may_answer[1]);
    close(may_end[1]);
    wait_for(may_dial);
    sidl_loop_lock();
    struct sidl_channel *channel = native_open(shared->url, SIDL_SERVICE_TREE, &handler, NULL);
    REQUIRE(channel);
    shared->dialled++;
    wait_for(may_answer);
    sidl_channel_send(channel, "?", 1, NULL);
    sidl_loop_wait(has_heard, &(long){1}, INFINITY);
    sidl_loop_unlock();
    wait_for(may_end);
    _exit(0);
}

int main(int argc, char **argv)
{
    count = strtol(argv[1], NULL, 10);
    is_deferred = argc > 2;
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    REQUIRE(shared != MAP_FAILED && pipe(may_dial) == 0 && pipe(may_answer) == 0 && pipe(may_end) == 0);
    for (long i = 0; i < count; i++) {
        const pid_t child = fork();
        REQUIRE(child >= 0);
        if (child == 0)
            be_client();
    }
    REQUIRE(setrlimit(RLIMIT_NOFILE, &(struct rlimit){SOFT_LIMIT, (rlim_t)(10 * count + 100)}) == 0);
    struct native_failure failure;
    const char *url = native_listen(false, &failure);
    REQUIRE(url);
    snprintf(shared->url, URL_SIZE, "%s", url);
    sidl_loop_lock();
    sidl_channel_serve(SIDL_SERVICE_TREE, answer_channel);
    close(may_dial[1]);
    while (shared->dialled < count)
        usleep(1000);

    const double began = sidl_now();
    sidl_loop_wait(has_heard, &count, 0.1);
    close(may_answer[1]);
    REQUIRE(sidl_loop_wait(has_heard, &count, 60));
    const double seconds = sidl_now() - began;
    printf("%ld dials, %ld accepts, %.2f s\n", count, accepted, seconds);
    /* Only a client that has been silent for a second may lose its place. */
    REQUIRE(accepted <= count + MOST_DISPLACED_IN_A_SECOND * (long)seconds);
    REQUIRE(links_accepted() == (size_t)count);
    close(may_end[1]);
    int status = 0;
    while (wait(&status) > 0)
        REQUIRE(status == 0);
    fflush(stdout);
    _exit(0);
}
