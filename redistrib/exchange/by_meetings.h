/* The pieces of a rank that has asked the directory. */
#ifndef REDISTRIB_EXCHANGE_BY_MEETINGS_H
#define REDISTRIB_EXCHANGE_BY_MEETINGS_H

#include "redistrib/exchange/exchange.h"

/* What the peers hold, as far as this rank has met it. All zeros is empty. */
struct redist_peers {
    struct redist_holding *headers;
    size_t count, capacity;
    /* If the rank is one product of lists, and has met no loose element: the lines of each box that it has
     * met.
     */
    bool are_boxes;
    struct redist_line *lines;
    size_t box_count, line_capacity;
    unsigned char *counts; /* for redist_find_repeats, once it is needed */
};

/* Adds the pieces to the plan, and empties the answers. `peers` must be cleared in any case. */
bool redist_plan_by_meetings(struct redist_exchange *exchange, struct redist_mail *answers,
                             struct redist_peers *peers, struct redist_error *error);
void redist_peers_clear(struct redist_peers *peers);

#endif
