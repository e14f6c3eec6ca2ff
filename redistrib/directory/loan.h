/* A loan: links that a note carries without a copy. They stay where the weights, or an earlier note, have
 * them, so those that never leave their rank are read from there when its matrix is made. */
#ifndef REDISTRIB_DIRECTORY_LOAN_H
#define REDISTRIB_DIRECTORY_LOAN_H

#include "redistrib/part/weights.h"

/* All zeros is empty. */
struct redist_loan {
    struct redist_stretch {
        int64_t before;
        const struct redist_link *first;
    } * stretches;
    size_t count, capacity;
    size_t links;
    struct redist_links **owners; /* references */
    size_t owner_count, owner_capacity;
};

/* Appends some links of the owner's. False if memory ran out. */
bool redist_loan_add(struct redist_loan *loan, struct redist_links *owner, const struct redist_link *first,
                     size_t count);
void redist_loan_clear(struct redist_loan *loan);

static inline size_t redist_stretch_length(const struct redist_loan *loan, size_t number)
{
    const size_t end = number + 1 < loan->count ? (size_t)loan->stretches[number + 1].before : loan->links;
    return end - (size_t)loan->stretches[number].before;
}

#endif
