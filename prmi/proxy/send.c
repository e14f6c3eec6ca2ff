/* Turns a call's arguments into a header and pieces, and sees them off. */
#include "prmi/proxy/proxy.h"

#include "prmi/cohort/mpi/world.h"
#include "prmi/plan/shape.h"
#include "prmi/proxy/places.h"
#include "prmi/proxy/reference.h"
#include "prmi/wire/summary.h"
#include "sidl/runtime/base/settings.h"
#include "sidl/runtime/io/callbacks.h"
#include "sidl/runtime/marshal/description.h"
#include "sidl/runtime/object/orphans.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/rmi/exec.h"
#include "sidl/runtime/rmi/references.h"
#include "sidl_dynamic.h"

/* One call while it is being sent. */
struct sending {
    struct prmi_proxy *proxy;
    struct prmi_call *call;
    void *const *args;
    struct prmi_scratch *scratch;
    struct prmi_request request;
    struct prmi_marks marks;
    struct sidl_buffer faults, held;
    struct redist_view *views;
    struct redist_routes **routes; /* for each parameter, once any has some */
    struct sidl__array **into;     /* as in a prmi_call, until that takes them */
    size_t bytes;                  /* of the parallel arrays that it gives */
    char *stem;                    /* of the ids that it gives, if it holds any objects */
    bool has_given_up;             /* a wait has ended by the time limit, or by an interrupt */
    struct prmi_kept *due;
};

/* Before an ordinary proxy's welcome, the server can check the method instead. An argument's proxy always has
 * it do so. Any other waits for the welcome if the call is asynchronous, and so could not raise a mismatch,
 * or passes objects, which a refused call would leave lent. */
static bool may_go_unchecked(const struct prmi_proxy *proxy, const struct sidl_method *method,
                             enum prmi_mode mode)
{
    return prmi_caller_is_ordinary(&proxy->caller) && !proxy->caller.is_connected &&
           (proxy->is_argument || (mode == PRMI_SYNCHRONOUS && !prmi_traits_of(method).takes_references));
}

/* The methods that every object has need no check. */
static const struct prmi_entry *add_entry(struct prmi_proxy *proxy, const struct sidl_method *method,
                                          enum prmi_mode mode, sidl_BaseInterface *ex)
{
    const bool needs_check = !sidl_method_is_common(method);
    sidl_loop_lock();
    const bool is_unchecked = needs_check && may_go_unchecked(proxy, method, mode);
    sidl_loop_unlock();
    if (needs_check && !is_unchecked &&
        (!prmi_proxy_get_ready(proxy, ex) || !sidl_description_match(proxy->description, method, ex)))
        return NULL;
    sidl_loop_lock();
    const struct prmi_entry *entry = prmi_entry_find(&proxy->entries, method, is_unchecked);
    entry = entry ? entry : prmi_entry_add(&proxy->entries, method, is_unchecked);
    sidl_loop_unlock();
    if (!entry)
        sidl_raise_memory(ex, "a call");
    return entry;
}

/* With `marks`, also hashes each argument. */
static void pack_collective(struct sending *sending, struct prmi_references *references,
                            enum sidl_dialect dialect, struct prmi_marks *marks, sidl_BaseInterface *ex)
{
    const struct sidl_method *method = sending->call->entry->method;
    struct sidl_buffer *message = sending->request.message;
    references->count = 0;
    const struct sidl_rules rules = prmi_reference_rules(references);
    message->size = sizeof(struct prmi_call_head);
    sidl_encoder_aim(sending->scratch->encoder, message, dialect);
    for (size_t i = 0; i < method->count && !*ex; i++) {
        const size_t start = message->size;
        sidl_pack_argument(method, i, sending->args, sending->scratch->encoder, &rules, ex);
        if (marks && !*ex && message->size > start)
            prmi_marks_add(marks, i, message->data + start, message->size - start);
    }
}

static void pack(struct sending *sending, sidl_BaseInterface *ex)
{
    struct prmi_proxy *proxy = sending->proxy;
    const struct prmi_entry *entry = sending->call->entry;
    if (!(entry->method->flags & SIDL_METHOD_COLLECTIVE)) {
        struct sidl_peer peer = {.is_native = !proxy->caller.is_foreign,
                                 .outlives_call = sending->call->mode != PRMI_SYNCHRONOUS,
                                 .held = &sending->held};
        const struct sidl_rules rules = sidl_ordinary_rules(&peer);
        sidl_encoder_aim(sending->scratch->encoder, sending->request.message, SIDL_DIALECT_NATIVE);
        sidl_pack_request(entry->method, sending->args, sending->scratch->encoder, &rules, ex);
        return;
    }
    struct prmi_references references = {proxy->cohort, proxy->caller.opening.uuid,
                                         .is_foreign = proxy->caller.is_foreign, .is_request = true};
    if (entry->traits.takes_references) {
        sidl_loop_lock();
        struct prmi_caller_lane *lane =
            prmi_proxy_lane(proxy, sending->call->mode, &sending->request.is_caused, ex);
        if (lane) {
            references.sequence = lane->ring.tail;
            references.lane = lane->number;
            references.attempt = lane->attempts++;
        }
        sidl_loop_unlock();
        references.caller_lane = lane;
        references.method = entry->method->name;
        prmi_references_stem(&references, sending->stem);
    }
    const bool is_compared = proxy->cohort->size > 1 && !(entry->method->flags & SIDL_METHOD_RELAXED);
    if (is_compared) {
        sending->request.marks = &sending->marks;
        pack_collective(sending, &references, SIDL_DIALECT_CANONICAL, &sending->marks, ex);
        sending->marks.objects = references.hash;
    }
    if (!is_compared || entry->traits.takes_opaques)
        pack_collective(sending, &references, SIDL_DIALECT_NATIVE, NULL, ex);
    if (entry->traits.takes_references)
        sending->held = references.held;
    sending->has_given_up |= references.has_given_up;
}

/* An array to fill counts as one that the call is made with, so that all ranks learn if it does not fit. A
 * tangent's speaks for its value's. */
static bool measure_intos(struct sending *sending, struct redist_shape shapes[])
{
    struct prmi_call *call = sending->call;
    const struct sidl_method *method = call->entry->method;
    call->into = sending->into;
    sending->into = NULL;
    for (size_t i = 0; i <= method->count; i++) {
        struct redist_shape *shape = &shapes[prmi_primal(method, i)];
        struct redist_shape own;
        struct redist_view unused;
        if (!call->into[i])
            continue;
        if (!prmi_measure_one(&method->params[i], (void *)&call->into[i], NULL, &own, &unused,
                              &sending->faults))
            return false;
        if (shape->dims && !prmi_same_lengths(&own, shape)) {
            prmi_fault_say(&sending->faults, PRMI_FAULT_LAYOUT,
                           "argument '%s': the arrays that are to get it and its tangent have the lengths %s "
                           "and %s. Make them equal.",
                           method->params[prmi_primal(method, i)].name,
                           redist_join(shape->length, shape->dims, " x ").text,
                           redist_join(own.length, own.dims, " x ").text);
            return false;
        }
        const struct sidl__array *indexed = call->places ? prmi_indexed_place(method, call->places, i) : NULL;
        *shape = own;
        shape->has_indices = indexed != NULL;
        for (int32_t dim = 0; dim < own.dims; dim++)
            shape->lower[dim] = sidl__array_lower(indexed, dim);
    }
    return true;
}

static bool find_routes(struct sending *sending, size_t index, const struct redist_shape *shape)
{
    const struct sidl_method *method = sending->call->entry->method;
    const struct redist_view *view = &sending->views[index];
    struct redist_error error = {.out_of_memory = true};
    if (!sending->routes)
        sending->routes = calloc(method->count + 1U, sizeof *sending->routes);
    if (sending->routes &&
        (sending->routes[index] = redist_routes_create(view->first, shape->length[0], view->stride[0],
                                                       sending->proxy->caller.opening.callees, &error)))
        return true;
    prmi_fault_layout(&sending->faults, method->params[index].name, &error);
    return false;
}

static void measure(struct sending *sending)
{
    const struct sidl_method *method = sending->call->entry->method;
    struct redist_shape shapes[method->count + 1];
    memset(shapes, 0, sizeof shapes);
    memset(sending->views, 0, (method->count + 1U) * sizeof *sending->views);
    bool is_sound =
        !prmi_faulty(&sending->faults) && (!sending->into || measure_intos(sending, shapes)) &&
        prmi_measure(method, sending->args, SIDL_MODE_IN, shapes, sending->views, &sending->faults);
    for (size_t i = 0; is_sound && i <= method->count; i++) {
        const struct sidl_param *param = &method->params[i];
        if (prmi_moves(param, SIDL_MODE_IN) && shapes[i].dims > 0)
            sending->bytes +=
                (size_t)redist_volume(shapes[i].length, (struct redist_dims){0, shapes[i].dims}) *
                sending->views[i].element_size;
        if (!prmi_is_laid_out(param, SIDL_MODE_INOUT))
            continue;
        prmi_shape_put(&sending->scratch->shapes, &shapes[i]);
        is_sound =
            !param->layout || *param->layout != SIDL_DEAL_ROUTED || find_routes(sending, i, &shapes[i]);
    }
    if (!is_sound)
        prmi_fault_blame(&sending->faults, "caller", sending->proxy->cohort->rank);
    sending->faults.failed |= sending->scratch->shapes.failed;
}

static void drop_routes(struct sending *sending)
{
    for (size_t i = 0; i <= sending->call->entry->method->count; i++)
        redist_routes_release(sending->routes[i]);
    free((void *)sending->routes);
}

static bool has_room(void *context)
{
    const struct prmi_awaited *awaited = context;
    return prmi_caller_lane_admits(awaited->lane, false, awaited->charge);
}

static bool has_room_for_independent(void *context)
{
    const struct prmi_awaited *awaited = context;
    return prmi_caller_lane_admits(awaited->lane, true, awaited->charge);
}

static bool can_ship(void *context)
{
    return !prmi_call_waits_for_plan(((const struct prmi_awaited *)context)->call);
}

static bool is_over(void *context)
{
    return prmi_call_is_over(((const struct prmi_awaited *)context)->call);
}

static bool has_fate(void *context)
{
    return prmi_caller_fate(((const struct prmi_awaited *)context)->lane->caller) != PRMI_FATE_OPEN;
}

static void await(struct sending *sending, bool (*done)(void *awaited), struct prmi_caller_lane *lane,
                  const struct prmi_call *call, size_t charge)
{
    struct prmi_awaited awaited = {done, lane, call, sending->call->entry->method->name, .charge = charge};
    sending->has_given_up |= !prmi_proxy_await(sending->proxy, &awaited);
}

static inline void await_room(struct sending *sending, struct prmi_caller_lane *lane, size_t charge)
{
    const bool is_independent = !(sending->call->entry->method->flags & SIDL_METHOD_COLLECTIVE);
    if (prmi_caller_lane_admits(lane, is_independent, charge))
        return;
    bool (*const done)(void *awaited) = is_independent ? has_room_for_independent : has_room;
    if (prmi_proxy_is_called_back(sending->proxy))
        sidl_callback_overdraw(charge, done, &(struct prmi_awaited){.lane = lane, .charge = charge});
    else
        await(sending, done, lane, NULL, charge);
}

/* False if the callee is lost, and the call is neither sent nor raised: the other ranks may have made it
 * already. */
static bool is_to_be_made(struct sending *sending, struct prmi_caller_lane *lane)
{
    struct prmi_caller *caller = lane->caller;
    if (sending->call->mode != PRMI_ONEWAY || lane->number > 0)
        return true;
    if (prmi_faulty(&caller->faults)) {
        await(sending, has_fate, lane, NULL, 0);
        if (prmi_caller_fate(caller) == PRMI_FATE_RAISED)
            return true;
        prmi_caller_defer(caller, 0, true, sending->call->entry->method->name, (struct sidl_reader){0});
    }
    caller->oneways++;
    return !prmi_faulty(&caller->faults);
}

static void let_pieces_go(struct prmi_call *call)
{
    const bool is_under_way = call->sender->messages_left > 0;
    prmi_call_let_go(call);
    if (is_under_way)
        sidl_loop_hand_over();
}

/* What the method's results took of the window when they were last planned. */
static size_t last_results(const struct prmi_caller_lane *lane, uint64_t key)
{
    for (const struct prmi_plan *plan = lane->plans; plan; plan = plan->next)
        if (plan->key == key && plan->back)
            return plan->back->largest;
    return 0;
}

/* Waits for room, and finds the call's plan or else makes its layout. One with records is charged with its
 * own arrays and the last results, since it will not wait to learn the others'. */
static void prepare_arrays(struct sending *sending, struct prmi_caller_lane *lane)
{
    struct prmi_call *call = sending->call;
    struct prmi_request *request = &sending->request;
    const struct sidl_reader shapes = prmi_bytes_of(&sending->scratch->shapes);
    const struct prmi_layout_source source = {&sending->proxy->parts, NULL, shapes, sending->routes};
    const uint64_t parts = prmi_parts_hash(source.parts, call->entry->method);
    const size_t charge = prmi_call_prepare(call, lane, shapes, parts);
    const size_t guess = call->plan ? charge : sending->bytes + last_results(lane, call->entry->key);
    await_room(sending, lane, request->values + guess);
    /* The plan may have been dropped meanwhile. */
    prmi_call_prepare(call, lane, shapes, parts);
    if (call->plan)
        return;
    request->layout = prmi_layout_create(call->entry->method, prmi_caller_party(lane->caller), &source);
    sending->faults.failed |= !request->layout;
    request->own_bytes = request->layout && prmi_layout_has_records(request->layout) ? guess : 0;
}

/* False if the call is to raise the loss at once. */
static bool send_collective(struct sending *sending, struct prmi_caller_lane *lane)
{
    struct prmi_call *call = sending->call;
    const bool has_arrays = prmi_has_plans(&call->entry->traits) && !prmi_faulty(&sending->faults);
    call->lane = lane;
    if (has_arrays)
        prepare_arrays(sending, lane);
    else
        await_room(sending, lane, sending->request.values);
    if (!is_to_be_made(sending, lane)) {
        prmi_layout_release(sending->request.layout);
        return true;
    }
    prmi_call_send(call, &sending->request);
    if (call->is_lost)
        return false;
    call->given = call->mode == PRMI_SYNCHRONOUS ? sending->views : NULL;
    if (has_arrays && prmi_call_waits_for_plan(call))
        await(sending, can_ship, lane, call, 0);
    if (has_arrays && !call->is_lost)
        prmi_call_ship(call, sending->views);
    if (call->mode == PRMI_SYNCHRONOUS && !sending->request.is_ignored)
        await(sending, is_over, lane, call, 0);
    call->given = NULL;
    if (call->sender)
        let_pieces_go(call);
    else if (has_arrays && !call->plan)
        sidl_loop_hand_over();
    /* The window vouches for the calls before these, at the same point on every rank. */
    if (lane->kept && call->sequence >= lane->caller->welcome.window_calls &&
        !prmi_proxy_is_called_back(sending->proxy))
        sending->due = prmi_kept_take(lane, call->sequence + 1 - lane->caller->welcome.window_calls);
    return true;
}

static bool is_over_with_earlier(void *context)
{
    const struct prmi_call *call = ((const struct prmi_awaited *)context)->call;
    const struct prmi_unanswered *oldest = call->lane->unanswered;
    return prmi_call_is_over(call) && (!oldest || oldest->number >= call->number);
}

/* The answers to earlier calls may be held back for their callbacks. A synchronous call returns after them,
 * unless they may be waiting for it. */
static bool send_independent(struct sending *sending, struct prmi_caller_lane *lane)
{
    struct prmi_call *call = sending->call;
    const bool is_upkeep = sidl_method_is_upkeep(call->entry->method);
    if (call->mode != PRMI_SYNCHRONOUS && !is_upkeep)
        await_room(sending, lane, sending->request.values);
    prmi_call_send_independent(call, lane, &sending->request, lane->number > 0 || is_upkeep);
    const bool is_sent = !call->is_lost;
    const bool follows = lane->unanswered && !is_upkeep && !prmi_proxy_is_called_back(sending->proxy);
    if (call->mode == PRMI_SYNCHRONOUS)
        await(sending, follows ? is_over_with_earlier : is_over, lane, call, 0);
    return is_sent;
}

/* An asynchronous callback finishes before the outcome of the call that has made it. */
static void owe(struct prmi_caller_lane *lane)
{
    if (!sidl_debt_add(&lane->until_quiet))
        prmi_caller_fail(lane->caller, PRMI_FAULT_MEMORY, "out of memory for a callback.");
    prmi_caller_tidy_soon(lane->caller);
}

/* A call that could not be sent raises here if it is oneway or ordinary, and else where its outcome is taken.
 */
static void transmit(struct sending *sending, sidl_BaseInterface *ex)
{
    struct prmi_proxy *proxy = sending->proxy;
    struct prmi_call *call = sending->call;
    const bool is_asynchronous = call->mode != PRMI_SYNCHRONOUS;
    sidl_loop_lock();
    struct prmi_caller_lane *lane = prmi_proxy_lane(proxy, call->mode, &sending->request.is_caused, ex);
    if (!lane) {
        sidl_loop_unlock();
        return;
    }
    proxy->caller.origin.thread = pthread_self();
    sending->request.held = is_asynchronous ? &sending->held : NULL;
    const bool is_sent = call->entry->method->flags & SIDL_METHOD_COLLECTIVE
                             ? send_collective(sending, lane)
                             : send_independent(sending, lane);
    if (is_asynchronous && lane->number > 0 && !call->is_independent)
        owe(lane);
    if (is_asynchronous)
        sidl_channel_settle();
    const bool lacks_memory = call->faults.failed;
    const bool raises_loss = call->mode == PRMI_ONEWAY || prmi_caller_is_ordinary(&proxy->caller);
    const bool raises = is_asynchronous && (sending->has_given_up || (raises_loss && !is_sent));
    if (sending->request.is_ignored || call->mode == PRMI_ONEWAY || raises)
        prmi_call_end(call);
    if (!is_asynchronous)
        sidl_orphans_destroy();
    sidl_loop_unlock();
    if (raises && lacks_memory)
        sidl_raise_memory(ex, "a call");
    else if (raises && !sending->request.is_ignored)
        prmi_proxy_raise_loss(proxy, call->entry->method->name, ex);
}

/* What all ranks know to be wrong is raised at once, though the call still uses its number. */
static void refuse(struct sending *sending, const struct sidl_method *method, sidl_BaseInterface *ex)
{
    const struct prmi_entry entry = {.method = method, .key = prmi_method_key(method)};
    sidl_BaseInterface ignored = NULL;
    if (!(method->flags & SIDL_METHOD_COLLECTIVE) || !sending->proxy->description)
        return;
    sending->call->entry = &entry;
    sending->request.is_ignored = true;
    prmi_fault_add(&sending->faults, PRMI_NO_RANK, *ex);
    transmit(sending, &ignored);
    sending->call->entry = NULL;
    sidl_release(ignored);
    sidl_buffer_free(&sending->faults);
    prmi_kept_release(sending->due);
}

static void prepare(struct sending *sending, sidl_BaseInterface *ex)
{
    const struct prmi_entry *entry = sending->call->entry;
    struct sidl_buffer *message = sending->request.message;
    if (sending->call->failure)
        *ex = sidl_retain(sending->call->failure);
    else if (entry->traits.takes_values)
        pack(sending, ex);
    if (message->size > sizeof(struct prmi_call_head) && message->size > sidl_settings()->max_header_bytes)
        sidl_raise(ex, "sidl.rmi.ProtocolException",
                   "%s.%s: the arguments have %zu bytes, which is over PRMI_MAX_HEADER_BYTES. Raise that on "
                   "both sides, or "
                   "make the arrays parallel.",
                   sending->proxy->caller.name, entry->method->name, message->size);
    sending->request.values = *ex ? 0 : message->size - sizeof(struct prmi_call_head);
    if (*ex && (entry->method->flags & SIDL_METHOD_COLLECTIVE)) {
        message->failed = false;
        prmi_fault_add(&sending->faults, PRMI_NO_RANK, *ex);
        sidl_release(*ex);
        *ex = NULL;
    } else if (prmi_has_plans(&entry->traits)) {
        measure(sending);
    }
}

static void end_claims(const struct sending *sending)
{
    sidl_loop_lock();
    prmi_claims_judge(&sending->held, sending->stem, !(sending->call->flags & PRMI_REPLY_REFUSED));
    prmi_claims_end(&sending->held, sending->stem);
    sidl_loop_unlock();
}

static bool start(struct sending *sending, const struct sidl_method *method, sidl_BaseInterface *ex)
{
    struct prmi_proxy *proxy = sending->proxy;
    struct prmi_call *call = sending->call;
    if (!prmi_world_check_transport(ex))
        return false;
    if (!sidl_buffer_extend(sending->request.message, sizeof(struct prmi_call_head))) {
        sidl_raise_memory(ex, "a call");
        return false;
    }
    call->entry = prmi_entry_find(&proxy->entries, method, false);
    call->entry = call->entry ? call->entry : add_entry(proxy, method, call->mode, ex);
    if (call->mode != PRMI_SYNCHRONOUS && !*ex && (method->flags & SIDL_METHOD_COLLECTIVE) &&
        !proxy->caller.is_asynchronous)
        sidl_raise(ex, PRMI_THREAD_EXCEPTION,
                   "%s.%s: a %s collective call needs threads and asynchronous calls, which the protocol of "
                   "%s denies in its "
                   "ProtocolTraits.",
                   proxy->caller.name, method->name, call->mode == PRMI_ONEWAY ? "oneway" : "nonblocking",
                   proxy->urls.items[0]);
    if (*ex) {
        refuse(sending, method, ex);
        return false;
    }
    prepare(sending, ex);
    if (!*ex)
        transmit(sending, ex);
    if (sending->routes)
        drop_routes(sending);
    if (*ex && call->into) {
        sidl_loop_lock();
        prmi_call_end(call);
        sidl_loop_unlock();
    }
    if (sending->held.data && (method->flags & SIDL_METHOD_COLLECTIVE))
        end_claims(sending);
    if (sending->held.data || sending->faults.data || sending->due) {
        sidl_release_all(&sending->held);
        sidl_buffer_free(&sending->faults);
        prmi_kept_release(sending->due);
    }
    return !*ex;
}

/* The arrays to fill are taken first, so that none stays for a later call if this one fails. */
bool prmi_proxy_start(struct prmi_proxy *proxy, struct prmi_call *call, const struct sidl_method *method,
                      void *const args[], struct prmi_scratch *scratch, sidl_BaseInterface *ex)
{
    struct redist_view views[method->count + 1];
    char stem[PRMI_STEM_SIZE];
    struct sending sending = {proxy,          call,        args, scratch, {&scratch->message, .stem = stem},
                              .views = views, .stem = stem};
    sending.request.faults = &sending.faults;
    if (proxy->intos) {
        sidl_loop_lock();
        sending.into = prmi_into_take(&proxy->intos, method, &sending.faults.failed);
        sidl_loop_unlock();
    }
    if (call->places)
        sending.into = prmi_into_add_places(sending.into, method, call->places, &sending.faults.failed);
    const bool is_started = start(&sending, method, ex);
    if (sending.into)
        prmi_into_release(sending.into, method);
    return is_started;
}
