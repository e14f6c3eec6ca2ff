/* Trades outlines with the peer through the board's pages, and copies a chunk by them. */
#include "protocols/native/direct/party.h"

#include "sidl/runtime/io/memory_file.h"

enum {
    BYTES_PER_PLACES_BYTE =
        64, /* an outline is made and read in each call, so it must be small beside its body */
    SHORT_PLACES = 4096,
    SHORTEST_KERNEL_RUN = 8192, /* on average; the kernel pins the pages of each run apart */
    SPARE_RUNS = 8
};

struct shown_region {
    char *start;
    uint64_t size;
    uint64_t may_be_mapped;
    uint64_t number, offset; /* of its block, if that is shared; and within it */
};

/* A page begins with this. The regions follow, and then the places. */
struct page_head {
    struct card card;
    uint64_t chunk_bytes, regions, places;
};

enum {
    MOST_PLACES =
        BOARD_PAGE_BYTES - sizeof(struct page_head) - SIDL_MOST_REGIONS * sizeof(struct shown_region)
};

static unsigned char *page_of(const struct party *party, enum role writer)
{
    struct board_pages *pages = party->neighbour->pages[party->role];
    return writer == ROLE_GIVER ? pages->givers : pages->takers;
}

static void show_regions(struct party *party, const struct sidl_outline *outline, struct shown_region shown[])
{
    size_t all = 0;
    size_t mappable = 0;
    for (size_t i = 0; i < outline->count; i++) {
        const struct sidl_region *region = &outline->regions[i];
        struct sidl_block *block =
            region->may_be_mapped ? sidl_block_find(region->start, region->size) : NULL;
        shown[i] = (struct shown_region){region->start, region->size, .may_be_mapped = block != NULL};
        all += region->size;
        if (block)
            party->blocks[party->block_count++] = block;
        const bool is_untouched = block && block->is_untouched && party->role == ROLE_TAKER;
        party->is_untouched |= is_untouched;
        if (!block || block->file < 0 || is_untouched)
            continue;
        shown[i].number = block->number;
        shown[i].offset = (size_t)(region->start - sidl_block_memory(block));
        mappable += region->size;
        mappings_send(&party->neighbour->mappings, block);
    }
    party->is_mappable = mappable > all / 2;
}

bool party_show(struct party *party)
{
    struct neighbour *neighbour = party->neighbour;
    struct sidl_outline outline;
    outline.count = 0;
    outline.places = (struct sidl_buffer){0};
    const size_t most = smaller(SHORT_PLACES + party->size / BYTES_PER_PLACES_BYTE, MOST_PLACES);
    if (!party->direct->ops->outline(party->direct, &outline, most) || outline.places.failed)
        outline.count = outline.places.size = 0;
    const struct page_head head = {neighbour_own_card(neighbour), party->chunk_bytes, outline.count,
                                   outline.places.size};
    const size_t places_at = sizeof head + outline.count * sizeof(struct shown_region);
    unsigned char *page = page_of(party, party->role);
    const bool has_room =
        sidl_memory_file_back(page, &neighbour->backed[party->role], places_at + head.places);
    if (has_room) {
        memcpy(page, &head, sizeof head);
        show_regions(party, &outline, (struct shown_region *)(void *)(page + sizeof head));
    }
    if (has_room && head.places > 0)
        memcpy(page + places_at, outline.places.data, head.places);
    sidl_buffer_free(&outline.places);
    return has_room;
}

/* A giver may have begun its next offer meanwhile. */
static bool copy_page(const struct party *party, struct page_head *head, struct shown_region shown[],
                      struct sidl_buffer *places)
{
    const unsigned char *page = page_of(party, party->role == ROLE_GIVER ? ROLE_TAKER : ROLE_GIVER);
    memcpy(head, page, sizeof *head);
    if (head->regions > SIDL_MOST_REGIONS || head->places > MOST_PLACES)
        return false;
    memcpy(shown, page + sizeof *head, head->regions * sizeof *shown);
    sidl_put(places, page + sizeof *head + head->regions * sizeof *shown, head->places);
    struct claims claims = atomic_load(&party_board(party)->claims);
    /* An exchange, which no processor puts before those reads. */
    while (!atomic_compare_exchange_weak(&party_board(party)->claims, &claims, claims))
        continue;
    return claims.serial == party->serial && !places->failed;
}

/* Gives the reach that most of their bytes are in. */
static enum reach find_regions(struct party *party, const struct shown_region shown[],
                               struct sidl_outline *theirs)
{
    size_t all = 0;
    size_t mapped = 0;
    size_t shareable = 0;
    for (size_t i = 0; i < theirs->count; i++)
        all += shown[i].size;
    for (size_t i = 0; i < theirs->count; i++) {
        struct sidl_region *region = &theirs->regions[i];
        *region =
            (struct sidl_region){shown[i].start, shown[i].size, .may_be_mapped = shown[i].may_be_mapped != 0};
        if (shown[i].number)
            region->mapped = mappings_hold(&party->neighbour->mappings, party->role, shown[i].number,
                                           shown[i].offset, region->size, all / 2 <= party->size);
        mapped += region->mapped ? region->size : 0;
        shareable += region->may_be_mapped ? region->size : 0;
    }
    party->is_peer_shareable = shareable > all / 2;
    return mapped > all / 2 ? REACH_BY_MAPPING : party->uses_kernel ? REACH_BY_KERNEL : REACH_NONE;
}

void party_meet(struct party *party, bool allows_kernel)
{
    struct page_head head;
    struct shown_region shown[SIDL_MOST_REGIONS];
    struct sidl_outline theirs;
    theirs.places = (struct sidl_buffer){0};
    if (copy_page(party, &head, shown, &theirs.places) && head.chunk_bytes > 0 &&
        head.chunk_bytes % SIDL_CHUNK_UNIT == 0 && head.chunk_bytes <= SIZE_MAX / UINT16_MAX) {
        neighbour_read_card(party->neighbour, &head.card);
        if (party->role == ROLE_TAKER)
            party->chunk_bytes = head.chunk_bytes;
        party->uses_kernel = allows_kernel && party->neighbour->pid;
        theirs.count = head.regions;
        const enum reach reach = find_regions(party, shown, &theirs);
        party->reach =
            head.regions > 0 && reach != REACH_NONE && party->direct->ops->meet(party->direct, &theirs)
                ? reach
                : REACH_NONE;
    }
    sidl_buffer_free(&theirs.places);
}

void party_wish(const struct party *party)
{
    for (size_t i = 0; i < party->block_count; i++)
        party->blocks[i]->is_wished = true;
}

bool party_copy(struct party *party, size_t chunk)
{
    const size_t offset = party_offset(party, chunk);
    const size_t size = party_offset(party, chunk + 1) - offset;
    struct sidl_runs rest;
    rest.count = 0;
    rest.capacity = party->uses_kernel && party->neighbour->pid
                        ? smaller(SPARE_RUNS + size / SHORTEST_KERNEL_RUN, SIDL_MOST_RUNS)
                        : 0;
    const bool is_copied = party->direct->ops->copy(party->direct, offset, size, &rest) &&
                           (rest.count == 0 || (party->role == ROLE_GIVER ? neighbour_write : neighbour_read)(
                                                   party->neighbour, &rest));
    if (!is_copied && party->reach == REACH_BY_KERNEL)
        party->reach = REACH_NONE;
    return is_copied;
}

void party_leave(struct party *party)
{
    party->direct->ops->part(party->direct);
    party->direct->lease = NULL;
    party->direct->taken = 0;
    party->direct = NULL;
    party->reach = REACH_NONE;
    party->block_count = 0;
    party->is_peer_shareable = party->is_untouched = false;
    mappings_let_go(&party->neighbour->mappings, party->role);
}
