/* Sends a call's pieces by its plan, and again whenever the callee names another.
 *
 * An asynchronous call's arrays may have changed by then. Nothing is kept against that rare day: the callee
 * bounces the pieces, from which the arrays are put together again. Only where the plan leaves elements out
 * must the arrays be copied beforehand. */
#include "prmi/caller/caller.h"

#include "prmi/plan/shape.h"
#include "sidl/runtime/array/array.h"

/* The library's own copy of a call's parallel arguments. */
struct prmi_copy {
    struct prmi_intake intake; /* of the bounces */
    struct prmi_track *track;
    uint64_t sequence;
    bool is_whole;
    size_t count;
    struct sidl__array **arrays;
    struct redist_view views[];
};

void prmi_copy_free(struct prmi_copy *copy)
{
    if (!copy)
        return;
    prmi_intake_clear(&copy->intake);
    for (size_t i = 0; i < copy->count; i++)
        sidl__array_deleteRef(copy->arrays[i]);
    free(copy);
}

static void send_loads(struct prmi_caller *caller, struct prmi_shipment *shipment)
{
    /* Ranks begin with different peers, so that no callee rank is everybody's first. */
    const size_t count = shipment->schedule->parcel_count;
    for (size_t i = 0; i < count; i++) {
        struct prmi_load *load = &shipment->loads[(i + (size_t)caller->opening.caller) % count];
        struct sidl_channel *channel = prmi_caller_channel(caller, load->parcel->peer);
        if (channel)
            prmi_load_send(load, channel);
        else
            load->source.done(&load->source);
    }
}

/* NULL if there is nothing to send. */
static struct prmi_shipment *create_shipment(struct prmi_track *track, uint64_t sequence,
                                             const struct redist_view views[], bool is_kept)
{
    const struct prmi_sent *sent = prmi_track_sent(track, sequence);
    const struct prmi_plan *plan = sent->plan;
    const struct prmi_piece_head head = {
        {PRMI_PIECE, track->number, 0, is_kept ? PRMI_PIECE_KEPT : 0, sent->epoch, sequence},
        .plan = plan->id};
    if (plan->there->parcel_count == 0)
        return NULL;
    struct prmi_shipment *shipment = prmi_shipment_create(plan->there, plan->method, views, head);
    if (!shipment)
        prmi_caller_fail(track->caller, PRMI_FAULT_MEMORY, "out of memory for a call.");
    return shipment;
}

static void ship_copy(struct prmi_copy *copy)
{
    struct prmi_caller *caller = copy->track->caller;
    struct prmi_shipment *shipment = create_shipment(copy->track, copy->sequence, copy->views, true);
    if (!shipment)
        return;
    for (size_t i = 0; i < copy->count; i++)
        sidl__array_addRef(shipment->arrays[i] = copy->arrays[i]);
    send_loads(caller, shipment);
    prmi_shipment_release(shipment);
}

static void take_whole_bounces(struct prmi_intake *intake)
{
    struct prmi_copy *copy = SIDL_OWNER_OF(intake, struct prmi_copy, intake);
    if (!prmi_intake_is_whole(intake))
        return;
    copy->is_whole = true;
    prmi_intake_clear(intake);
    ship_copy(copy);
}

/* It has no elements yet. NULL if the caller has been broken for lack of memory. */
static struct prmi_copy *open_copy(struct prmi_track *track, uint64_t sequence)
{
    struct prmi_sent *sent = prmi_track_sent(track, sequence);
    if (sent->copy)
        return sent->copy;
    const struct sidl_method *method = sent->plan->method;
    const size_t count = method->count + 1U;
    struct prmi_copy *copy = calloc(1, sizeof *copy + count * (sizeof *copy->views + sizeof *copy->arrays));
    struct sidl_buffer faults = {.failed = !copy};
    struct redist_shape shapes[count];
    prmi_shapes_get(prmi_bytes_of(&sent->plan->shapes), method, shapes);
    if (copy)
        *copy = (struct prmi_copy){{.arrived = take_whole_bounces},
                                   track,
                                   sequence,
                                   .count = count,
                                   .arrays = (struct sidl__array **)(void *)&copy->views[count]};
    for (size_t i = 0; i < count && !prmi_faulty(&faults); i++) {
        if (prmi_moves(&method->params[i], SIDL_MODE_IN) && shapes[i].dims > 0)
            copy->arrays[i] = prmi_array_create(&method->params[i], &shapes[i], false, &faults);
        copy->views[i] = prmi_view_of(copy->arrays[i]);
    }
    sent->copy = copy;
    if (!prmi_faulty(&faults))
        return copy;
    prmi_caller_break(track->caller, prmi_bytes_of(&faults));
    sidl_buffer_free(&faults);
    return NULL;
}

static bool fill_array(struct sidl__array *array, const struct redist_view *view)
{
    int32_t stride[REDIST_MAX_DIMS];
    for (int32_t dim = 0; dim < array->d_dimen; dim++)
        stride[dim] = (int32_t)view->stride[dim];
    struct sidl__array *given =
        sidl_array_borrow(array->d_type, view->first, array->d_dimen, array->d_lower, array->d_upper, stride);
    if (given)
        sidl_array_copy(given, array);
    sidl__array_deleteRef(given);
    return given || !view->first;
}

static void copy_and_ship(struct prmi_track *track, uint64_t sequence, const struct redist_view views[])
{
    struct prmi_copy *copy = open_copy(track, sequence);
    for (size_t i = 0; copy && i < copy->count; i++) {
        if (copy->arrays[i] && !fill_array(copy->arrays[i], &views[i])) {
            prmi_caller_fail(track->caller, PRMI_FAULT_MEMORY, "out of memory for a copy of its arrays.");
            return;
        }
    }
    if (!copy)
        return;
    copy->is_whole = true;
    ship_copy(copy);
}

void prmi_call_ship(struct prmi_call *call, const struct redist_view views[])
{
    struct prmi_track *track = call->track;
    struct prmi_sent *sent = prmi_track_sent(track, call->sequence);
    if (!sent || !sent->plan || (call->flags & PRMI_REPLY_REFUSED))
        return;
    sent->is_shipped = true;
    if (!call->given && sent->plan->there->leaves_out) {
        copy_and_ship(track, call->sequence, views);
        return;
    }
    call->shipment = create_shipment(track, call->sequence, views, call->given != NULL);
    if (call->shipment)
        send_loads(track->caller, call->shipment);
}

struct sidl_sink *prmi_take_bounce(struct prmi_track *track, int32_t peer, struct sidl_reader message,
                                   size_t size)
{
    struct prmi_piece_head head;
    sidl_get(&message, &head, sizeof head);
    const struct prmi_sent *sent = prmi_track_sent(track, head.header.sequence);
    struct prmi_copy *copy = sent && sent->plan ? open_copy(track, head.header.sequence) : NULL;
    if (!copy || copy->is_whole)
        return NULL;
    struct sidl_sink *sink = prmi_intake_accept(&copy->intake, peer, 0, &head, size);
    if (copy->intake.starved)
        prmi_caller_fail(track->caller, PRMI_FAULT_MEMORY, "out of memory for a copy of its arrays.");
    return sink;
}

/* `old` is the plan by which the pieces left. */
static void ship_again(struct prmi_track *track, uint64_t sequence, struct prmi_call *call,
                       struct prmi_plan *old)
{
    if (call && call->given) {
        if (call->shipment)
            call->shipment->is_void = true;
        prmi_shipment_release(call->shipment);
        call->shipment = NULL;
        prmi_call_ship(call, call->given);
        return;
    }
    struct prmi_copy *copy = open_copy(track, sequence);
    struct sidl_buffer faults = {0};
    if (!copy || copy->intake.schedule)
        return;
    if (copy->is_whole)
        ship_copy(copy);
    else if (prmi_intake_bind(&copy->intake, old->there, 0, old->method, PRMI_ALL_GIVEN, copy->views,
                              &faults))
        take_whole_bounces(&copy->intake);
    else
        prmi_caller_break(track->caller, prmi_bytes_of(&faults));
    sidl_buffer_free(&faults);
}

/* Makes or finds the plan, as the newest. `model` has what this rank offered. NULL after a fault. */
static struct prmi_plan *adopt_plan(struct prmi_track *track, const struct prmi_plan_head *head,
                                    struct sidl_reader terms, const struct prmi_plan *model,
                                    struct sidl_buffer *faults)
{
    const struct prmi_opening *opening = &track->caller->opening;
    const struct prmi_party party = {false, opening->caller, opening->callers, opening->callees};
    struct prmi_plan *plan = terms.left > 0 ? prmi_plan_create(terms, model->method, head->key, party, faults)
                                            : prmi_plans_take(&track->plans, head->id);
    if (!plan)
        return NULL;
    if (terms.left > 0)
        sidl_put(&plan->shapes, model->shapes.data, model->shapes.size);
    plan->id = head->id;
    plan->parts = model->parts;
    plan->is_stale = false;
    track->heard++;
    prmi_plan_release(prmi_plans_add(&track->plans, plan));
    return plan->shapes.failed ? NULL : plan;
}

void prmi_take_plan(struct prmi_track *track, uint64_t sequence, struct sidl_reader message)
{
    struct prmi_call *call = prmi_track_open_call(track, sequence, false);
    struct prmi_sent *sent = prmi_track_sent(track, sequence);
    struct prmi_plan_head head;
    sidl_get(&message, &head, sizeof head);
    if (!sent || (!sent->plan && !call))
        return;
    struct prmi_plan *old = sent->plan;
    const struct prmi_plan model =
        old ? *old
            : (struct prmi_plan){.method = call->entry->method,
                                 .parts = call->parts,
                                 .shapes = {(unsigned char *)call->shapes.at, .size = call->shapes.left}};
    struct sidl_buffer faults = {0};
    struct prmi_plan *plan = adopt_plan(track, &head, message, &model, &faults);
    if (!plan) {
        faults.failed |= !prmi_faulty(&faults);
        prmi_caller_break(track->caller, prmi_bytes_of(&faults));
        sidl_buffer_free(&faults);
        return;
    }
    sent->plan = prmi_plan_retain(plan);
    sent->epoch = (uint16_t)head.epoch;
    if (call) {
        prmi_plan_release(call->plan);
        call->plan = prmi_plan_retain(plan);
    }
    if (!old) {
        sent->charge += prmi_plan_charge(plan);
        track->bytes += prmi_plan_charge(plan);
    } else if (sent->is_shipped) {
        ship_again(track, sequence, call, old);
    }
    prmi_plan_release(old);
}
