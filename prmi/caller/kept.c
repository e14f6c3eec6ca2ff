/* Lists the objects that each lane keeps, in the order of their calls. */
#include "prmi/caller/kept.h"

#include <stdio.h>

#include "prmi/caller/caller.h"
#include "prmi/target/release.h"
#include "prmi/target/target.h"
#include "sidl/runtime/object/object.h"

static size_t count_objects(const struct prmi_kept *kept)
{
    return kept->objects.size / sizeof(void *);
}

static void *object_at(const struct prmi_kept *kept, size_t index)
{
    return ((void **)(void *)kept->objects.data)[index];
}

struct prmi_kept *prmi_kept_add(struct prmi_caller_lane *lane, uint64_t sequence, struct sidl_buffer *objects,
                                const char *stem)
{
    struct prmi_kept *kept = malloc(sizeof *kept);
    if (kept)
        *kept = (struct prmi_kept){lane, sequence, .objects = *objects};
    else
        sidl_buffer_free(objects);
    *objects = (struct sidl_buffer){0};
    if (!kept)
        return NULL;
    snprintf(kept->stem, sizeof kept->stem, "%s", stem);
    struct prmi_kept *earlier = lane->kept ? lane->kept->prev : NULL;
    while (earlier && earlier->sequence > sequence)
        earlier = earlier == lane->kept ? NULL : earlier->prev;
    DL_APPEND_ELEM(lane->kept, earlier, kept);
    prmi_claims_send(&kept->objects, stem, lane);
    return kept;
}

/* An independent call has no number, so what it frees goes with the lane's next release. */
bool prmi_kept_entrust(struct prmi_caller *caller, uint64_t call, void *object)
{
    const uint64_t offset = call - prmi_origin_id(caller->opening.uuid);
    const uint64_t sequence = (offset & ((UINT64_C(1) << PRMI_LANE_SHIFT) - 1)) >> 1;
    struct prmi_caller_lane *lane = caller->lanes;
    while (lane && (lane->number != offset >> PRMI_LANE_SHIFT || sequence >= lane->ring.tail))
        lane = lane->next;
    const bool is_numbered = lane != NULL;
    lane = lane ? lane : prmi_caller_lane(caller, 0);
    struct sidl_buffer objects = {0};
    sidl_put(&objects, (void *)&object, sizeof object);
    return lane && !objects.failed && prmi_kept_add(lane, is_numbered ? sequence : 0, &objects, "");
}

void prmi_kept_end_claims(const struct prmi_caller_lane *lane, uint64_t sequence)
{
    for (const struct prmi_kept *each = lane->kept; each && each->sequence <= sequence; each = each->next)
        if (each->sequence == sequence)
            prmi_claims_end(&each->objects, each->stem);
}

struct prmi_kept *prmi_kept_take(struct prmi_caller_lane *lane, uint64_t sequence)
{
    struct prmi_kept *due = NULL;
    while (lane->kept && lane->kept->sequence < sequence) {
        struct prmi_kept *kept = lane->kept;
        struct prmi_sent *sent = prmi_caller_lane_sent(lane, kept->sequence);
        if (sent && sent->kept == kept)
            break;
        DL_DELETE(lane->kept, kept);
        DL_APPEND(due, kept);
        prmi_claims_end(&kept->objects, kept->stem);
    }
    return due;
}

void prmi_kept_abandon(struct prmi_kept *list)
{
    struct prmi_kept *kept, *next;
    DL_FOREACH_SAFE (list, kept, next) {
        for (size_t i = 0; i < count_objects(kept); i++)
            prmi_release_later(object_at(kept, i));
        sidl_buffer_free(&kept->objects);
        free(kept);
    }
}

void prmi_kept_release(struct prmi_kept *list)
{
    struct prmi_kept *kept, *next;
    DL_FOREACH_SAFE (list, kept, next) {
        sidl_release_all(&kept->objects);
        free(kept);
    }
}
