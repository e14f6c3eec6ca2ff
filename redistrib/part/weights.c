/* Keeps links, and sums them up. */
#include "redistrib/part/weights.h"

#include <stdlib.h>
#include <xxhash.h>

struct redist_links *redist_links_adopt(struct redist_link *each)
{
    struct redist_links *links = malloc(sizeof *links);
    if (links)
        *links = (struct redist_links){1, .each = each};
    return links;
}

struct redist_links *redist_links_create(size_t room)
{
    struct redist_link *each = redist_allocate(room, sizeof *each);
    struct redist_links *links = each ? redist_links_adopt(each) : NULL;
    if (!links)
        free(each);
    return links;
}

void redist_links_seal(struct redist_links *links)
{
    enum { BATCH = 4096 }; /* is read a second time from the cache */
    uint32_t first_target = UINT32_MAX;
    uint32_t last_target = 0;
    uint32_t last_source = 0;
    links->hash = 0;
    for (size_t from = 0; from < links->count; from += BATCH) {
        const struct redist_link *batch = links->each + from;
        const size_t count = links->count - from < BATCH ? links->count - from : BATCH;
        links->hash = XXH3_64bits_withSeed(batch, count * sizeof *batch, links->hash);
        for (size_t i = 0; i < count; i++) {
            first_target = batch[i].target < first_target ? batch[i].target : first_target;
            last_target = batch[i].target > last_target ? batch[i].target : last_target;
            last_source = batch[i].source > last_source ? batch[i].source : last_source;
        }
    }
    links->first_target = first_target;
    links->last_target = links->count ? (int64_t)last_target : -1;
    links->last_source = links->count ? (int64_t)last_source : -1;
}

struct redist_links *redist_links_retain(struct redist_links *links)
{
    if (links)
        links->references++;
    return links;
}

void redist_links_release(struct redist_links *links)
{
    if (!links || --links->references > 0)
        return;
    free(links->each);
    free(links);
}
