/* A receiver's share of the weights. It tells the directory its targets, and gets their links. Their sources,
 * each once, are then what it wants of the givers, into a staging array. */
#ifndef REDISTRIB_EXCHANGE_MATRIX_H
#define REDISTRIB_EXCHANGE_MATRIX_H

#include "redistrib/exchange/exchange.h"

/* A receiver's share in the weighted dimensions alone: each other one has a single index. */
struct redist_targets {
    struct redist_share share;
    struct redist_boxes boxes;
};

/* They must be cleared in any case. */
bool redist_targets_make(struct redist_targets *targets, const struct redist_exchange *exchange,
                         struct redist_error *error);
void redist_targets_clear(struct redist_targets *targets);

/* Gives the plan its matrix, and the exchange its staged share. Empties the answers. */
bool redist_matrix_make(struct redist_exchange *exchange, struct redist_mail *answers,
                        struct redist_error *error);

/* Once the matrix knows what is offered: gives it the marks of the receiver's array as `written`, unless all
 * would be filled. Refuses a linked source that nobody offers. */
bool redist_matrix_mark(struct redist_exchange *exchange, struct redist_error *error);

#endif
