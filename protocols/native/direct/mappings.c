/* Maps the blocks whose descriptors a peer sends, and keeps them for later calls. */
#include "protocols/native/direct/mappings.h"

#include "protocols/native/direct/board.h"
#include "protocols/native/link/sockets.h"
#include "sidl/runtime/io/memory_file.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

/* Mapping all pages at once takes a quarter of the time of their faults, but holds the lock. */
enum { MOST_PREPARED_BYTES = 1 << 30 };

static const double IDLE_SECONDS = 5;

struct mapping {
    char *start; /* NULL for a free place */
    size_t size;
    uint64_t number;
    bool is_held[ROLES], is_prepared;
    double used;
};

static void unmap(struct mappings *mappings, struct mapping *mapping)
{
    atomic_store(&mappings->own[mapping - mappings->each], 0);
    munmap(mapping->start, mapping->size);
    *mapping = (struct mapping){0};
}

static bool is_held(const struct mapping *mapping)
{
    return mapping->is_held[ROLE_GIVER] || mapping->is_held[ROLE_TAKER];
}

/* Its owner has given it up, so that this mapping may be all that keeps its memory. */
static bool is_dead(const struct mapping *mapping)
{
    return memcmp(mapping->start + mapping->size - sizeof mapping->number, &mapping->number,
                  sizeof mapping->number) != 0;
}

static void unmap_unused(struct mappings *mappings)
{
    const double now = sidl_now();
    for (struct mapping *mapping = mappings->each; mapping < mappings->each + BOARD_MAPPINGS; mapping++)
        if (mapping->start && !is_held(mapping) && (now - mapping->used > IDLE_SECONDS || is_dead(mapping)))
            unmap(mappings, mapping);
}

static void sweep(struct sidl_timer *timer)
{
    struct mappings *mappings = SIDL_OWNER_OF(timer, struct mappings, timer);
    unmap_unused(mappings);
    for (size_t i = 0; i < BOARD_MAPPINGS && !timer->started; i++)
        if (mappings->each[i].start)
            sidl_timer_start(timer, IDLE_SECONDS);
}

static struct mapping *find(const struct mappings *mappings, uint64_t number)
{
    for (size_t i = 0; mappings->each && i < BOARD_MAPPINGS; i++)
        if (mappings->each[i].number == number)
            return &mappings->each[i];
    return NULL;
}

/* A free place, or else that of the mapping which has been idle longest. */
static struct mapping *make_room(struct mappings *mappings)
{
    if (!mappings->each && !(mappings->each = calloc(BOARD_MAPPINGS, sizeof *mappings->each)))
        return NULL;
    unmap_unused(mappings);
    struct mapping *oldest = NULL;
    for (struct mapping *mapping = mappings->each; mapping < mappings->each + BOARD_MAPPINGS; mapping++)
        if (!is_held(mapping) && (!oldest || mapping->used < oldest->used))
            oldest = mapping;
    if (oldest && oldest->start)
        unmap(mappings, oldest);
    return oldest;
}

/* A process whose address space is limited keeps that for its own memory. */
static void add(struct mappings *mappings, int descriptor)
{
    const size_t size = sidl_memory_file_size(descriptor);
    struct rlimit limit;
    uint64_t number;
    if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY || size < sizeof number ||
        pread(descriptor, &number, sizeof number, (off_t)(size - sizeof number)) != sizeof number ||
        number == 0 || find(mappings, number))
        return;
    struct mapping *mapping = make_room(mappings);
    char *start = mapping ? sidl_memory_file_map(descriptor, size) : NULL;
    if (!start)
        return;
    *mapping = (struct mapping){start, size, number, .used = sidl_now()};
    atomic_store(&mappings->own[mapping - mappings->each], number);
    mappings->timer.fire = sweep;
    if (!mappings->timer.started)
        sidl_timer_start(&mappings->timer, IDLE_SECONDS);
}

/* 0, or why nothing came. */
static int receive(struct mappings *mappings)
{
    char wake_ups[64];
    int descriptor = -1;
    const ssize_t size =
        socket_receive(mappings->link->socket.descriptor, wake_ups, sizeof wake_ups, &descriptor);
    if (descriptor >= 0) {
        add(mappings, descriptor);
        close(descriptor);
    }
    return size > 0 || (size < 0 && errno == EMFILE) ? 0 : size < 0 ? errno : EPIPE;
}

bool mappings_receive(struct mappings *mappings)
{
    const int error = receive(mappings);
    return error == 0 || socket_must_wait(error);
}

void mappings_send(const struct mappings *mappings, const struct sidl_block *block)
{
    for (size_t i = 0; i < BOARD_MAPPINGS; i++)
        if (atomic_load_explicit(&mappings->peers[i], memory_order_relaxed) == block->number)
            return;
    socket_send(mappings->link->socket.descriptor, "", 1, block->file);
}

char *mappings_hold(struct mappings *mappings, enum role role, uint64_t number, size_t offset, size_t size,
                    bool is_dense)
{
    struct mapping *mapping;
    /* This may take a wake-up that a sleeping thread counts on. */
    while (!(mapping = find(mappings, number)) && receive(mappings) == 0)
        sidl_loop_rearm();
    if (!mapping || offset > mapping->size || size > mapping->size - offset)
        return NULL;
    mapping->is_held[role] = true;
    if (is_dense && !mapping->is_prepared && size <= MOST_PREPARED_BYTES) {
        const size_t before = offset % (size_t)getpagesize();
        madvise(mapping->start + offset - before, before + size, MADV_POPULATE_READ);
        mapping->is_prepared = true;
    }
    return mapping->start + offset;
}

void mappings_let_go(struct mappings *mappings, enum role role)
{
    const double now = sidl_now();
    for (size_t i = 0; mappings->each && i < BOARD_MAPPINGS; i++) {
        if (mappings->each[i].is_held[role])
            mappings->each[i].used = now;
        mappings->each[i].is_held[role] = false;
    }
}

/* A forked child has neither the boards nor the mappings. */
void mappings_clear(struct mappings *mappings)
{
    sidl_timer_stop(&mappings->timer);
    for (size_t i = 0; mappings->each && !mappings->link->is_inherited && i < BOARD_MAPPINGS; i++)
        if (mappings->each[i].start)
            unmap(mappings, &mappings->each[i]);
    free(mappings->each);
}
