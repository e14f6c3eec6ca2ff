/* Takes parcels from channels. */
#include "prmi/plan/receiver.h"

#include <stdlib.h>
#include <utlist.h>

#include "prmi/cohort/fault.h"
#include "prmi/plan/pool.h"
#include "prmi/plan/shape.h"
#include "prmi/wire/method.h"
#include "sidl/runtime/io/loop.h"

struct prmi_arrival {
    struct sidl_sink sink;
    struct prmi_intake *intake;       /* NULL once it is dropped: the channel's `done` then frees it */
    const struct prmi_parcel *parcel; /* NULL for a stray, and for any before the intake is bound */
    int32_t peer;
    uint64_t tag, orders;
    size_t size, received;
    unsigned char *stash;
    bool ended, whole, is_kept;
    struct prmi_arrival *next;
};

static void unpack(const struct prmi_arrival *arrival, size_t offset, const unsigned char *from, size_t size)
{
    const struct prmi_intake *intake = arrival->intake;
    while (size > 0) {
        const struct prmi_stretch stretch = prmi_parcel_stretch(arrival->parcel, offset, size);
        const size_t param = stretch.segment->param;
        redist_unpack(stretch.segment->piece, &intake->views[param], prmi_order_in(arrival->orders, param),
                      stretch.start, stretch.count, from);
        offset += stretch.size;
        from += stretch.size;
        size -= stretch.size;
    }
}

static void push(struct sidl_sink *sink, size_t offset, const void *from, size_t size)
{
    struct prmi_arrival *arrival = SIDL_OWNER_OF(sink, struct prmi_arrival, sink);
    if (arrival->stash)
        memcpy(arrival->stash + offset, from, size);
    else if (arrival->intake)
        unpack(arrival, offset, from, size);
    arrival->received = offset + size;
}

/* A stash that may yet be given up is only pushed into, so that `received` tells how much of it is there. */
static size_t place(struct sidl_sink *sink, size_t offset, void **at)
{
    const struct prmi_arrival *arrival = SIDL_OWNER_OF(sink, struct prmi_arrival, sink);
    if (!arrival->intake || !arrival->parcel)
        return 0;
    if (!arrival->stash)
        return prmi_parcel_run(arrival->parcel, arrival->intake->views, arrival->orders, offset, at);
    *at = arrival->stash + offset;
    return arrival->size - offset;
}

static void done(struct sidl_sink *sink, bool whole)
{
    struct prmi_arrival *arrival = SIDL_OWNER_OF(sink, struct prmi_arrival, sink);
    struct prmi_intake *intake = arrival->intake;
    if (!intake) {
        free(arrival);
        return;
    }
    arrival->ended = true;
    arrival->whole = whole;
    intake->missing -= whole && arrival->parcel;
    if (whole && (arrival->parcel || intake->keeps_strays))
        intake->arrived(intake);
}

static void drop(struct prmi_arrival *arrival)
{
    prmi_pool_give(arrival->stash);
    arrival->stash = NULL;
    arrival->intake = NULL;
    if (arrival->ended)
        free(arrival);
}

static const struct prmi_parcel *parcel_for(const struct prmi_intake *intake, int32_t peer, uint64_t tag,
                                            size_t size)
{
    const struct prmi_parcel *parcel =
        tag == intake->tag ? prmi_schedule_parcel(intake->schedule, peer) : NULL;
    return parcel && parcel->size == size ? parcel : NULL;
}

static struct prmi_arrival *find_arrival(const struct prmi_intake *intake, int32_t peer, uint64_t tag)
{
    struct prmi_arrival *arrival = intake->arrivals;
    while (arrival && (arrival->peer != peer || arrival->tag != tag))
        arrival = arrival->next;
    return arrival;
}

static struct prmi_arrival *arrival_from(const struct prmi_intake *intake, int32_t peer)
{
    return find_arrival(intake, peer, intake->tag);
}

struct sidl_sink *prmi_intake_accept(struct prmi_intake *intake, int32_t peer, uint64_t tag,
                                     const struct prmi_piece_head *head, size_t size)
{
    const struct prmi_parcel *parcel = intake->schedule ? parcel_for(intake, peer, tag, size) : NULL;
    const bool is_useless = intake->schedule && !parcel && (!intake->keeps_strays || tag == intake->tag);
    if (size == 0 || is_useless || find_arrival(intake, peer, tag))
        return NULL;
    const bool stashes = !parcel || intake->stashes;
    struct prmi_arrival *arrival = malloc(sizeof *arrival);
    unsigned char *stash = stashes ? prmi_pool_take(size) : NULL;
    if (!arrival || (stashes && !stash)) {
        free(arrival);
        prmi_pool_give(stash);
        intake->starved = true;
        return NULL;
    }
    *arrival = (struct prmi_arrival){.sink = {push, place, done},
                                     .intake = intake,
                                     .parcel = parcel,
                                     .peer = peer,
                                     .tag = tag,
                                     .orders = head->orders,
                                     .is_kept = head->header.flags & PRMI_PIECE_KEPT,
                                     .size = size,
                                     .stash = stash};
    LL_PREPEND(intake->arrivals, arrival);
    return &arrival->sink;
}

static void adopt_early_arrivals(struct prmi_intake *intake)
{
    struct prmi_arrival *early = intake->arrivals;
    intake->arrivals = NULL;
    while (early) {
        struct prmi_arrival *arrival = early;
        early = early->next;
        arrival->parcel = parcel_for(intake, arrival->peer, arrival->tag, arrival->size);
        if (!arrival->parcel && (!intake->keeps_strays || arrival->tag == intake->tag)) {
            drop(arrival);
            continue;
        }
        LL_PREPEND(intake->arrivals, arrival);
        if (!arrival->parcel)
            continue;
        intake->missing -= arrival->whole;
        if (!intake->stashes) {
            unpack(arrival, 0, arrival->stash, arrival->received);
            prmi_pool_give(arrival->stash);
            arrival->stash = NULL;
        }
    }
}

bool prmi_intake_bind(struct prmi_intake *intake, struct prmi_schedule *schedule, uint64_t tag,
                      const struct sidl_method *method, enum prmi_homes homes,
                      const struct redist_view given[], struct sidl_buffer *faults)
{
    intake->views = calloc(schedule->slot_count, sizeof *intake->views + sizeof *intake->arrays);
    if (!intake->views) {
        prmi_fault_say(faults, PRMI_FAULT_MEMORY, "out of memory for its arrays.");
        return false;
    }
    intake->arrays = (struct sidl__array **)(void *)&intake->views[schedule->slot_count];
    intake->schedule = prmi_schedule_retain(schedule);
    intake->tag = tag;
    intake->missing = schedule->parcel_count;
    intake->stashes = schedule->combines;
    for (size_t i = 0; i < schedule->slot_count; i++) {
        const struct prmi_slot *slot = &schedule->slots[prmi_primal(method, i)];
        if (!slot->plan)
            continue;
        if (homes == PRMI_ALL_GIVEN ||
            (method->params[i].mode == SIDL_MODE_INOUT && homes != PRMI_ALL_CREATED)) {
            if (homes != PRMI_INOUT_LATER)
                intake->views[i] = given[i];
            intake->stashes |= homes == PRMI_INOUT_LATER;
            continue;
        }
        intake->arrays[i] =
            prmi_array_create(&method->params[i], &slot->shape, redist_plan_has_holes(slot->plan), faults);
        if (!intake->arrays[i]) {
            prmi_intake_clear(intake);
            return false;
        }
        intake->views[i] = prmi_view_of(intake->arrays[i]);
    }
    adopt_early_arrivals(intake);
    return true;
}

bool prmi_intake_awaits(const struct prmi_intake *intake, int32_t peer)
{
    const struct prmi_arrival *arrival = arrival_from(intake, peer);
    return intake->schedule && prmi_schedule_parcel(intake->schedule, peer) && !(arrival && arrival->whole);
}

static enum redist_number number_of(const struct sidl_param *param)
{
    static const enum redist_number numbers[] = {
        [SIDL_KIND_BOOL] = REDIST_BOOL,         [SIDL_KIND_CHAR] = REDIST_CHAR,
        [SIDL_KIND_DCOMPLEX] = REDIST_DCOMPLEX, [SIDL_KIND_DOUBLE] = REDIST_DOUBLE,
        [SIDL_KIND_FCOMPLEX] = REDIST_FCOMPLEX, [SIDL_KIND_FLOAT] = REDIST_FLOAT,
        [SIDL_KIND_INT] = REDIST_INT,           [SIDL_KIND_LONG] = REDIST_LONG};
    return numbers[sidl_param_array_type(param)];
}

/* Lists where the stashes hold each of a parameter's pieces. */
static struct redist_gathered gather(const struct prmi_intake *intake, const struct redist_plan *plan,
                                     size_t param, const void *pieces[], enum redist_order orders[])
{
    for (size_t p = 0; p < redist_plan_pieces(plan); p++) {
        const struct prmi_arrival *arrival =
            arrival_from(intake, redist_piece_peer(redist_plan_piece(plan, p)));
        const struct prmi_segment *segment = arrival->parcel->segments;
        while (segment->param != param)
            segment++;
        pieces[p] = arrival->stash + segment->offset;
        orders[p] = prmi_order_in(arrival->orders, param);
    }
    return (struct redist_gathered){intake->views[param], pieces, orders};
}

static void unpack_gathered(const struct redist_plan *plan, const struct redist_gathered *gathered)
{
    for (size_t p = 0; p < redist_plan_pieces(plan); p++) {
        const struct redist_piece *piece = redist_plan_piece(plan, p);
        redist_unpack(piece, &gathered->view, gathered->orders[p], 0, redist_piece_elements(piece),
                      gathered->pieces[p]);
    }
}

static bool finish_argument(const struct prmi_intake *intake, const struct sidl_method *method, size_t param,
                            struct redist_error *error)
{
    const struct redist_plan *plan = intake->schedule->slots[param].plan;
    const size_t count = redist_plan_pieces(plan);
    const void **pieces = calloc(2 * count + 1, sizeof *pieces);
    enum redist_order *orders = calloc(2 * count + 1, sizeof *orders);
    bool good = pieces && orders;
    error->out_of_memory = !good;
    struct redist_gathered both[2];
    size_t rows = 0;
    if (good)
        both[rows++] = gather(intake, plan, param, pieces, orders);
    for (size_t i = 0; rows == 1 && i <= method->count; i++) {
        if (i != param && prmi_primal(method, i) == param)
            both[rows++] = gather(intake, plan, i, pieces + count, orders + count);
    }
    if (good && redist_plan_combines(plan)) {
        good =
            redist_combine(plan, number_of(&method->params[param]), both, rows > 1 ? both + 1 : NULL, error);
    } else {
        for (size_t row = 0; row < rows; row++)
            unpack_gathered(plan, &both[row]);
    }
    free(pieces);
    free(orders);
    return good;
}

bool prmi_intake_finish(struct prmi_intake *intake, const struct sidl_method *method,
                        struct sidl_buffer *faults)
{
    if (!intake->stashes)
        return true;
    intake->stashes = false;
    for (size_t i = 0; i < intake->schedule->slot_count; i++) {
        struct redist_error error = {0};
        if (intake->schedule->slots[i].plan && !finish_argument(intake, method, i, &error)) {
            prmi_fault_layout(faults, method->params[i].name, &error);
            return false;
        }
    }
    for (struct prmi_arrival *arrival = intake->arrivals; arrival; arrival = arrival->next) {
        prmi_pool_give(arrival->stash);
        arrival->stash = NULL;
    }
    return true;
}

static void release_arrays(struct prmi_intake *intake)
{
    for (size_t i = 0; intake->schedule && i < intake->schedule->slot_count; i++)
        sidl__array_deleteRef(intake->arrays[i]);
    free(intake->views);
    prmi_schedule_release(intake->schedule);
    *intake = (struct prmi_intake){intake->arrived, intake->arrivals, .keeps_strays = intake->keeps_strays};
}

/* What has not come yet is packed too, and overwritten when it does. */
static bool pack_again(struct prmi_arrival *arrival)
{
    if (!arrival->stash && (arrival->stash = prmi_pool_take(arrival->size)))
        prmi_parcel_pack(arrival->parcel, arrival->intake->views, arrival->orders, 0, arrival->stash,
                         arrival->size);
    return arrival->stash != NULL;
}

static void drop_at(struct prmi_arrival **place)
{
    struct prmi_arrival *arrival = *place;
    *place = arrival->next;
    drop(arrival);
}

bool prmi_intake_unbind(struct prmi_intake *intake)
{
    bool has_room = !intake->starved;
    for (struct prmi_arrival **place = &intake->arrivals; *place;) {
        struct prmi_arrival *arrival = *place;
        if (arrival->parcel && !arrival->is_kept)
            has_room = has_room && pack_again(arrival);
        if (arrival->parcel && (arrival->is_kept || !has_room)) {
            drop_at(place);
        } else {
            arrival->parcel = NULL;
            place = &arrival->next;
        }
    }
    release_arrays(intake);
    return has_room;
}

bool prmi_intake_take_stray(struct prmi_intake *intake, uint16_t epoch, struct prmi_stray *stray)
{
    for (struct prmi_arrival **place = &intake->arrivals; *place;) {
        struct prmi_arrival *arrival = *place;
        if (arrival->parcel || !prmi_tag_is_past(arrival->tag, epoch) ||
            !(arrival->whole || arrival->is_kept)) {
            place = &arrival->next;
        } else if (arrival->is_kept) {
            drop_at(place);
        } else {
            *stray = (struct prmi_stray){arrival->peer, arrival->orders, arrival->stash, arrival->size};
            arrival->stash = NULL;
            drop_at(place);
            return true;
        }
    }
    return false;
}

void prmi_intake_drop_strays(struct prmi_intake *intake)
{
    for (struct prmi_arrival **place = &intake->arrivals; *place;) {
        if ((*place)->parcel)
            place = &(*place)->next;
        else
            drop_at(place);
    }
}

void prmi_intake_clear(struct prmi_intake *intake)
{
    while (intake->arrivals)
        drop_at(&intake->arrivals);
    release_arrays(intake);
}
