/* An exchange: one rank's steps from the terms of an array to its plan.
 *
 * After each step, each of its notes goes to a callee rank. Once all ranks' notes have arrived, those answer
 * (directory/answer.h), and the next step takes the answers. The terms say how many rounds that takes. */
#ifndef REDISTRIB_EXCHANGE_EXCHANGE_H
#define REDISTRIB_EXCHANGE_EXCHANGE_H

#include "redistrib/directory/note.h"

/* Its owner fills in the first group, and zeroes the rest. */
struct redist_exchange {
    const struct redist_stand *stand;
    const struct redist_terms *terms;
    int64_t records_before; /* of the lower ranks of its side */

    int32_t round;
    struct redist_share share;
    struct redist_share staged; /* for a receiver with weights: its sources, as its staging array has them */
    struct redist_holding holding;
    struct redist_plan *plan; /* complete after the last step */
};

/* `answers` is empty at the first step, and is emptied. */
bool redist_exchange_step(struct redist_exchange *exchange, struct redist_mail *answers,
                          struct redist_mail *notes, struct redist_error *error);
/* A measure of the work that its next step takes, without the answers: about a number of loose elements. */
int64_t redist_exchange_bulk(const struct redist_exchange *exchange);
/* Also releases its plan. */
void redist_exchange_clear(struct redist_exchange *exchange);

/* The share that its pieces lie in. */
static inline const struct redist_share *redist_exchange_moved(const struct redist_exchange *exchange)
{
    return exchange->plan->matrix ? &exchange->staged : &exchange->share;
}

#endif
