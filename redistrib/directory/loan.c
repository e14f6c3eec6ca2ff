/* Keeps stretches of links, and their owners alive. */
#include "redistrib/directory/loan.h"

#include <stdlib.h>

bool redist_loan_add(struct redist_loan *loan, struct redist_links *owner, const struct redist_link *first,
                     size_t count)
{
    const size_t last = loan->count - 1;
    const bool is_new_owner = loan->owner_count == 0 || loan->owners[loan->owner_count - 1] != owner;
    if (is_new_owner) {
        if (!redist_reserve(&loan->owners, &loan->owner_capacity, loan->owner_count + 1, sizeof(void *)))
            return false;
        loan->owners[loan->owner_count++] = redist_links_retain(owner);
    }
    if (is_new_owner || loan->count == 0 ||
        loan->stretches[last].first + redist_stretch_length(loan, last) != first) {
        if (!redist_reserve(&loan->stretches, &loan->capacity, loan->count + 1, sizeof *loan->stretches))
            return false;
        loan->stretches[loan->count++] = (struct redist_stretch){(int64_t)loan->links, first};
    }
    loan->links += count;
    return true;
}

void redist_loan_clear(struct redist_loan *loan)
{
    for (size_t i = 0; i < loan->owner_count; i++)
        redist_links_release(loan->owners[i]);
    free((void *)loan->owners);
    free(loan->stretches);
    *loan = (struct redist_loan){0};
}
