/* Copies between two processes through the kernel. */
#include "protocols/native/direct/neighbour.h"

#include "protocols/native/link/sockets.h"
#include "sidl/runtime/base/process.h"

#include <errno.h>
#include <unistd.h>

enum { WRITER_NAP_MICROSECONDS = 50 };

/* A forked child has no links, until it makes its own. */
static uint64_t own_place(void)
{
    static pid_t asker;
    static uint64_t place;
    if (asker != getpid())
        place = sidl_proc_is_own() ? sidl_place("pid") : 0;
    asker = getpid();
    return place;
}

static int socket_of(const struct neighbour *neighbour)
{
    return neighbour->mappings.link->socket.descriptor;
}

struct card neighbour_own_card(const struct neighbour *neighbour)
{
    return (struct card){own_place(), getpid(), &neighbour->boards[ROLE_TAKER]->writer};
}

void neighbour_read_card(struct neighbour *neighbour, const struct card *card)
{
    if (neighbour->is_known)
        return;
    neighbour->is_known = true;
    neighbour->far_writer = card->writer;
    if (card->place == 0 || card->place != own_place() || card->pid != socket_own_peer(socket_of(neighbour)))
        return;
    neighbour->pid = (pid_t)card->pid;
    const uint64_t birth = sidl_process_birth(neighbour->pid);
    neighbour->watched = birth != 0 && birth != SIDL_BIRTH_UNKNOWN ? neighbour->pid : 0;
}

/* A refusal, as by Yama or a container, holds for good. */
static bool is_whole(struct neighbour *neighbour, ssize_t copied, const struct iovec runs[], size_t count)
{
    if (copied < 0 && errno != EFAULT && errno != ENOMEM)
        neighbour->pid = 0;
    for (size_t i = 0; i < count; i++)
        copied -= (ssize_t)runs[i].iov_len;
    return copied == 0;
}

bool neighbour_read(struct neighbour *neighbour, const struct sidl_runs *runs)
{
    const ssize_t copied =
        process_vm_readv(neighbour->pid, runs->own, runs->count, runs->theirs, runs->count, 0);
    return is_whole(neighbour, copied, runs->own, runs->count);
}

bool neighbour_write(struct neighbour *neighbour, const struct sidl_runs *runs)
{
    static const int nobody;
    struct board *board = neighbour->boards[ROLE_GIVER];
    struct iovec sources[SIDL_MOST_RUNS + 1];
    const size_t count = runs->count + 1;
    memcpy(sources, runs->own, runs->count * sizeof *sources);
    memcpy(board->targets, runs->theirs, runs->count * sizeof *sources);
    sources[runs->count] = (struct iovec){(void *)&nobody, sizeof nobody};
    board->targets[runs->count] = (struct iovec){neighbour->far_writer, sizeof nobody};
    atomic_store(&board->writer, gettid());
    const struct claims claims = atomic_load(&board->claims);
    /* After a long stop, the number of a taker that has died may be another process's. */
    const bool may = !(claims.flags & CLAIM_REFUSED) && !socket_is_hung_up(socket_of(neighbour));
    const ssize_t copied =
        may ? process_vm_writev(neighbour->pid, sources, count, board->targets, count, 0) : 0;
    atomic_store(&board->writer, 0);
    return is_whole(neighbour, copied, sources, count);
}

/* The kernel reads the targets when the call begins, so a writer that has stopped before that will write
 * nothing. One that is in the call cannot be stopped there, and soon ends it. */
void neighbour_stop_writer(struct neighbour *neighbour)
{
    struct board *board = neighbour->boards[ROLE_TAKER];
    const int writer = atomic_load(&board->writer);
    if (writer <= 0 || !neighbour->watched)
        return;
    for (size_t i = 0; i <= SIDL_MOST_RUNS; i++)
        __atomic_store_n(&board->targets[i].iov_len, 0, __ATOMIC_SEQ_CST);
    while (atomic_load(&board->writer) && !sidl_thread_rests(neighbour->watched, writer) &&
           !socket_is_hung_up(socket_of(neighbour)))
        usleep(WRITER_NAP_MICROSECONDS);
}
