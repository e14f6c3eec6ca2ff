/* What its waits have shown of the cores that this process runs on, and so how the next one spins and
 * yields. */
#ifndef SIDL_RUNTIME_IO_LOOP_CORES_H
#define SIDL_RUNTIME_IO_LOOP_CORES_H

#include <math.h>
#include <stdbool.h>

enum {
    CORES_SPINS = 96,
    CORES_CROWDED_SPINS = 48, /* less than it costs to switch threads */
    CORES_YIELDS_TO_UNCROWD = 8,
    CORES_MOST_SPIN_CREDIT = 8,
    CORES_WAITS_PER_TRIAL = 8,
    CORES_YIELDS_TO_FORGIVE = 64
};

/* All zeros is a process that has its core to itself. */
struct loop_cores {
    unsigned
        crowding; /* how many yields must yet find no other thread; one alone may just have been unfair */
    unsigned spin_credit, spinless_waits;
    unsigned quick_yields;
    double ban_seconds, banned_until;
};

/* How often a thread that has run out of work polls before it yields. On a crowded core that keeps others
 * from running, and wins only if the peer is running on another core. So there it spins while that has lately
 * paid, and now and then to find out whether it would. */
static inline unsigned cores_allow_spins(struct loop_cores *cores)
{
    if (cores->crowding == 0)
        return CORES_SPINS;
    const bool spins = cores->spin_credit > 0 || ++cores->spinless_waits % CORES_WAITS_PER_TRIAL == 0;
    return spins ? CORES_CROWDED_SPINS : 0;
}

static inline void cores_note_spins(struct loop_cores *cores, bool have_found_work)
{
    if (have_found_work)
        cores->spin_credit += cores->spin_credit < CORES_MOST_SPIN_CREDIT;
    else
        cores->spin_credit -= cores->spin_credit > 0;
}

/* Next to a thread that never yields, each yield gives a whole time slice away, whereas a sleeper is run as
 * soon as it is woken. So a slow yield bans yielding, and for longer each time that it soon happens again. */
static inline void cores_note_yield(struct loop_cores *cores, double start, double end)
{
    const double crowded_seconds = 2e-6; /* another thread ran meanwhile */
    const double slow_seconds = 1e-3;    /* it was one that does not yield */
    const double longest_ban_seconds = 0.5;
    const double took = end - start;
    if (took < slow_seconds) {
        cores->crowding =
            took > crowded_seconds ? CORES_YIELDS_TO_UNCROWD : cores->crowding - (cores->crowding > 0);
        cores->quick_yields += cores->quick_yields < CORES_YIELDS_TO_FORGIVE;
        return;
    }
    const bool again = cores->quick_yields < CORES_YIELDS_TO_FORGIVE;
    cores->ban_seconds = fmin(fmax(again ? 4 * cores->ban_seconds : 0, slow_seconds), longest_ban_seconds);
    cores->banned_until = end + cores->ban_seconds;
    cores->quick_yields = 0;
    cores->crowding = 0;
}

#endif
