/* The process at the other end of a shared-memory link, and the two ways into its memory: mappings of its
 * shared blocks, and the kernel's process_vm_readv and process_vm_writev. The system may forbid either. All
 * of it needs the loop's lock. */
#ifndef PROTOCOLS_NATIVE_DIRECT_NEIGHBOUR_H
#define PROTOCOLS_NATIVE_DIRECT_NEIGHBOUR_H

#include "protocols/native/direct/board.h"
#include "protocols/native/direct/mappings.h"

#include <sys/types.h>

/* The link's carrier sets the first group, and zeroes the rest. */
struct neighbour {
    struct mappings mappings;
    struct board *boards[ROLES]; /* on which this process has that role */
    struct board_pages *pages[ROLES];

    size_t backed[ROLES]; /* of the page that this process writes */
    bool is_known;
    pid_t pid;        /* 0 if the kernel does not copy for this process */
    pid_t watched;    /* the same, unless its threads cannot be watched */
    void *far_writer; /* where it has the `writer` of the board on which it takes */
};

/* What a process says of itself, beside each outline. */
struct card {
    uint64_t place; /* of its process ids; 0 if its /proc is another's */
    int64_t pid;
    void *writer;
};

struct card neighbour_own_card(const struct neighbour *neighbour);
void neighbour_read_card(struct neighbour *neighbour, const struct card *card);

/* Have the kernel copy the runs. False if not all were copied. */
bool neighbour_read(struct neighbour *neighbour, const struct sidl_runs *runs);
bool neighbour_write(struct neighbour *neighbour, const struct sidl_runs *runs);
/* For a taker that has refused: returns once no process_vm_writev of the giver's can reach this process. */
void neighbour_stop_writer(struct neighbour *neighbour);

#endif
