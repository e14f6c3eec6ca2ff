/* Cuts the global array into blocks and lists, and deals out records. */
#include "tests/prmi/simulation/arrays.h"

enum { MOST_RECORDS = 6, NO_RECORDS = 5 /* the layout in which no rank has any */ };

static uint64_t scramble(int64_t first, int64_t second)
{
    return random_next(&(struct random){(uint64_t)first << 32 | (uint64_t)second});
}

static void take_range(struct indices *indices, int64_t lower, int64_t end)
{
    indices->lower = lower;
    indices->count = end - lower;
    for (int64_t i = 0; i < indices->count; i++)
        indices->each[i] = lower + i;
}

/* Spreads a range over the whole array, so that it meets the directories of many callee ranks. */
static void permute(struct indices *indices, int64_t key)
{
    indices->lower = 0;
    for (int64_t i = 0; i < indices->count; i++) {
        const int64_t index = (indices->each[i] * 733 + key) % LENGTH;
        indices->each[i] = index ^ index >> 3;
    }
}

/* Where a caller rank's block begins. Each layout moves only some of these. */
static int64_t callers_border(int layout, int64_t rank, int64_t ranks)
{
    if (rank == ranks)
        return LENGTH + (layout == LAYOUTS - 1 ? MORE : 0);
    return LENGTH * rank / ranks + (rank > 0 && rank % 3 == layout % 3 && layout < LAYOUTS - 1 ? layout : 0);
}

/* Where a callee rank's part begins. */
static int64_t callees_border(int partition, int64_t rank)
{
    const int64_t size = world.callees, spare = LENGTH - size;
    return rank + (partition == 1 ? spare * rank * rank / (size * size)
                                  : spare - spare * (size - rank) * (size - rank) / (size * size));
}

/* Here too most ranks keep their counts from one layout to the next. */
static int64_t records_before(int layout, int rank)
{
    int64_t records = 0;
    for (int each = 0; each < rank && layout != NO_RECORDS; each++)
        records += (int64_t)(scramble(each % 3 == layout % 3 ? layout : 0, each) % (MOST_RECORDS + 1));
    return records;
}

/* In odd layouts the owners change at each call, although the counts stay. */
int32_t owner_of(const struct planned_call *call, int64_t record)
{
    return (int32_t)(scramble(call->layout % 2 ? call->number : 0, record) % (2 * (uint64_t)world.callees));
}

static void find_list(const struct planned_call *call, int rank, struct indices *indices)
{
    const int layout = call->layout % (LAYOUTS - 1);
    take_range(indices, callers_border(layout, rank, call->proxy->callers),
               callers_border(layout, rank + 1, call->proxy->callers));
    permute(indices, 0);
}

void find_given(const struct planned_call *call, int rank, struct indices *indices)
{
    const enum giving gives = method_facts[call->method].gives;
    if (gives == GIVES_LISTS) {
        find_list(call, rank, indices);
    } else if (gives == GIVES_BLOCKS) {
        take_range(indices, callers_border(call->layout, rank, call->proxy->callers),
                   callers_border(call->layout, rank + 1, call->proxy->callers));
    } else {
        take_range(indices, records_before(call->layout, rank), records_before(call->layout, rank + 1));
        indices->lower = 0;
    }
}

static void take_block(struct indices *indices, int64_t length, int64_t rank, int64_t ranks)
{
    const int64_t block = (length + ranks - 1) / ranks;
    take_range(indices, MIN(rank * block, length), MIN((rank + 1) * block, length));
}

static void find_partition(int partition, int rank, struct indices *indices)
{
    take_range(indices, callees_border(partition, rank), callees_border(partition, rank + 1));
}

static void find_routed(const struct planned_call *call, int rank, struct indices *indices)
{
    const int64_t records = records_before(call->layout, call->proxy->callers);
    indices->lower = indices->count = 0;
    for (int64_t record = 0; record < records; record++)
        if (owner_of(call, record) % world.callees == rank)
            indices->each[indices->count++] = record;
}

bool find_received(const struct planned_call *call, int rank, int partition, struct indices *indices)
{
    const enum giving gives = method_facts[call->method].gives;
    if (gives == GIVES_RAGGED)
        take_block(indices, records_before(call->layout, call->proxy->callers), rank, world.callees);
    else if (gives == GIVES_ROUTED)
        find_routed(call, rank, indices);
    else
        find_partition(partition, rank, indices);
    if (gives == GIVES_LISTS)
        permute(indices, 1 + partition);
    return gives != GIVES_BLOCKS || (call->method == SPREAD && partition);
}

/* Between most layouts only the last rank's bounds change, which another's failure must not hide. */
void find_offered(const struct planned_call *call, int rank, struct indices *indices)
{
    const bool has_more = rank == world.callees - 1 && call->layout % 2;
    take_range(indices, callees_border(call->layout / 10, rank),
               callees_border(call->layout / 10, rank + 1) + (has_more ? MORE : 0));
}

void find_fetched(const struct planned_call *call, int rank, struct indices *indices)
{
    const int64_t length = LENGTH + (call->layout % 2 ? MORE : 0);
    if (call->proxy->fetches_blocks)
        take_block(indices, length, rank, call->proxy->callers);
    else
        take_range(indices, 0, length);
}

static void set_list(struct prmi_parts *parts, const struct indices *indices, int hash, int ranks)
{
    struct redist_error error;
    struct redist_part *part = redist_part_create();
    CHECK(redist_part_set(part, 0, REDIST_LISTED, 0, &error) &&
          redist_part_add_indices(part, 0, &(struct redist_indices){indices->each, indices->count, 1, false},
                                  &error));
    rank_set_part(parts, part, (struct common_part){"listed", (uint64_t)hash, .ranks = ranks});
}

void set_callers_parts(struct prmi_parts *parts, const struct planned_call *call, int rank)
{
    if (method_facts[call->method].gives == GIVES_LISTS) {
        struct indices indices;
        find_list(call, rank, &indices);
        set_list(parts, &indices, 1 + call->layout, call->proxy->callers);
    } else if (call->method == FETCH && call->proxy->fetches_blocks) {
        struct redist_error error;
        struct redist_part *part = redist_part_create();
        CHECK(redist_part_set(part, 0, REDIST_BLOCKS, 0, &error));
        rank_set_part(parts, part, (struct common_part){"fetched", 1, .ranks = call->proxy->callers});
    }
}

void set_callees_parts(struct prmi_parts *parts, int partition, int rank)
{
    struct indices indices;
    find_partition(partition, rank, &indices);
    if (partition) {
        struct redist_error error;
        struct redist_part *part = redist_part_create();
        CHECK(redist_part_add_range(part, 0, indices.lower, indices.lower + indices.count - 1, 1, &error));
        rank_set_part(parts, part, (struct common_part){"a", (uint64_t)partition, .ranks = world.callees});
    }
    permute(&indices, 1 + partition);
    set_list(parts, &indices, 1 + partition, world.callees);
}
