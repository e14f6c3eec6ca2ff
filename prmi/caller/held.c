/* Keeps each track's keepsakes in the order of their calls. */
#include "prmi/caller/held.h"

#include <stdio.h>

#include "prmi/caller/caller.h"
#include "prmi/proxy/reference.h"
#include "prmi/target/target.h"
#include "sidl/runtime/object/orphans.h"

static size_t count_objects(const struct prmi_keepsake *keepsake)
{
    return keepsake->objects.size / sizeof(void *);
}

static void *object_at(const struct prmi_keepsake *keepsake, size_t index)
{
    return ((void **)(void *)keepsake->objects.data)[index];
}

static struct prmi_keepsake *create(struct prmi_track *track, uint64_t sequence, struct sidl_buffer *objects)
{
    struct prmi_keepsake *keepsake = malloc(sizeof *keepsake);
    if (keepsake)
        *keepsake = (struct prmi_keepsake){track, sequence, .objects = *objects};
    else
        sidl_buffer_free(objects);
    *objects = (struct sidl_buffer){0};
    return keepsake;
}

void prmi_keepsake_lend(struct prmi_track *track, uint64_t call, struct sidl_buffer *objects)
{
    struct prmi_keepsake *keepsake = create(track, call, objects);
    if (keepsake)
        DL_APPEND(track->loans, keepsake);
}

void prmi_keepsakes_end_loans(struct prmi_track *track, uint64_t call)
{
    struct prmi_keepsake *loan, *next;
    DL_FOREACH_SAFE (track->loans, loan, next) {
        if (call && loan->sequence != call)
            continue;
        DL_DELETE(track->loans, loan);
        sidl_release_all_later(&loan->objects);
        free(loan);
        if (call)
            return;
    }
}

struct prmi_keepsake *prmi_keepsake_add(struct prmi_track *track, uint64_t sequence,
                                        struct sidl_buffer *objects, const char *stem)
{
    struct prmi_keepsake *keepsake = create(track, sequence, objects);
    if (!keepsake)
        return NULL;
    snprintf(keepsake->stem, sizeof keepsake->stem, "%s", stem);
    struct prmi_keepsake *earlier = track->keepsakes ? track->keepsakes->prev : NULL;
    while (earlier && earlier->sequence > sequence)
        earlier = earlier == track->keepsakes ? NULL : earlier->prev;
    DL_APPEND_ELEM(track->keepsakes, earlier, keepsake);
    prmi_claims_send(&keepsake->objects, stem, track);
    return keepsake;
}

/* An independent call has no number, so what it frees goes with the track's next release. */
bool prmi_keepsake_entrust(struct prmi_caller *caller, uint64_t call, void *object)
{
    const uint64_t offset = call - prmi_origin_id(caller->opening.uuid);
    const uint64_t sequence = (offset & ((UINT64_C(1) << PRMI_LANE_SHIFT) - 1)) >> 1;
    struct prmi_track *track = caller->tracks;
    while (track && (track->number != offset >> PRMI_LANE_SHIFT || sequence >= track->ring.tail))
        track = track->next;
    const bool is_numbered = track != NULL;
    track = track ? track : prmi_caller_track(caller, 0);
    struct sidl_buffer objects = {0};
    sidl_put(&objects, (void *)&object, sizeof object);
    return track && !objects.failed && prmi_keepsake_add(track, is_numbered ? sequence : 0, &objects, "");
}

void prmi_keepsake_end_claims(const struct prmi_track *track, uint64_t sequence)
{
    for (const struct prmi_keepsake *each = track->keepsakes; each && each->sequence <= sequence;
         each = each->next)
        if (each->sequence == sequence)
            prmi_claims_end(&each->objects, each->stem);
}

struct prmi_keepsake *prmi_keepsakes_take(struct prmi_track *track, uint64_t sequence)
{
    struct prmi_keepsake *due = NULL;
    while (track->keepsakes && track->keepsakes->sequence < sequence) {
        struct prmi_keepsake *keepsake = track->keepsakes;
        struct prmi_sent *sent = prmi_track_sent(track, keepsake->sequence);
        if (sent && sent->keepsake == keepsake)
            break;
        DL_DELETE(track->keepsakes, keepsake);
        DL_APPEND(due, keepsake);
        prmi_claims_end(&keepsake->objects, keepsake->stem);
    }
    return due;
}

void prmi_keepsakes_abandon(struct prmi_keepsake *list)
{
    struct prmi_keepsake *keepsake, *next;
    DL_FOREACH_SAFE (list, keepsake, next) {
        for (size_t i = 0; i < count_objects(keepsake); i++)
            prmi_release_later(object_at(keepsake, i));
        sidl_buffer_free(&keepsake->objects);
        free(keepsake);
    }
}

void prmi_keepsakes_release(struct prmi_keepsake *list)
{
    struct prmi_keepsake *keepsake, *next;
    DL_FOREACH_SAFE (list, keepsake, next) {
        prmi_release_all(&keepsake->objects);
        free(keepsake);
    }
}
