/* Takes parcels from channels. */
#include "prmi/intake.h"

#include <stdlib.h>
#include <utlist.h>

#include "prmi/fault.h"
#include "prmi/method.h"
#include "prmi/pool.h"
#include "prmi/shape.h"
#include "sidl/runtime/loop.h"

struct prmi_arrival {
    struct sidl_sink sink;
    struct prmi_intake *intake; /* NULL once it is dropped: the channel's `done` then frees it */
    const struct prmi_parcel *parcel;
    int32_t peer;
    uint64_t tag, orders;
    size_t size, received;
    unsigned char *stash;
    bool ended, whole;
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
    if (whole && arrival->parcel) {
        intake->missing--;
        intake->arrived(intake);
    }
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

static struct prmi_arrival *arrival_from(const struct prmi_intake *intake, int32_t peer)
{
    struct prmi_arrival *arrival = NULL;
    LL_SEARCH_SCALAR(intake->arrivals, arrival, peer, peer);
    return arrival;
}

struct sidl_sink *prmi_intake_accept(struct prmi_intake *intake, int32_t peer, uint64_t tag, uint64_t orders,
                                     size_t size)
{
    const struct prmi_parcel *parcel = intake->schedule ? parcel_for(intake, peer, tag, size) : NULL;
    if (size == 0 || (intake->schedule && !parcel) || arrival_from(intake, peer))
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
                                     .orders = orders,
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
        if (!arrival->parcel) {
            drop(arrival);
            continue;
        }
        LL_PREPEND(intake->arrivals, arrival);
        intake->missing -= arrival->whole;
        if (!intake->stashes) {
            unpack(arrival, 0, arrival->stash, arrival->received);
            prmi_pool_give(arrival->stash);
            arrival->stash = NULL;
        }
    }
}

bool prmi_intake_bind(struct prmi_intake *intake, struct prmi_schedule *schedule, uint64_t tag,
                      const struct sidl_method *method, enum prmi_inout inout,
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
        if (method->params[i].mode == SIDL_MODE_INOUT && inout != PRMI_INOUT_CREATED) {
            if (inout == PRMI_INOUT_GIVEN)
                intake->views[i] = given[i];
            intake->stashes |= inout == PRMI_INOUT_LATER;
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

void prmi_intake_clear(struct prmi_intake *intake)
{
    while (intake->arrivals) {
        struct prmi_arrival *arrival = intake->arrivals;
        intake->arrivals = arrival->next;
        drop(arrival);
    }
    for (size_t i = 0; intake->schedule && i < intake->schedule->slot_count; i++)
        sidl__array_deleteRef(intake->arrays[i]);
    free(intake->views);
    prmi_schedule_release(intake->schedule);
    *intake = (struct prmi_intake){.arrived = intake->arrived};
}
