/* Turns a call's arguments into a header and pieces, and sees them off. */
#include "prmi/proxy.h"

#include <xxhash.h>

#include "prmi/reference.h"
#include "prmi/shape.h"
#include "sidl/runtime/description.h"
#include "sidl/runtime/raise.h"
#include "sidl/runtime/references.h"
#include "sidl/runtime/settings.h"

/* One call while it is being sent. */
struct sending {
    struct prmi_proxy *proxy;
    struct prmi_call *call;
    void *const *args;
    struct prmi_workbench *workbench;
    struct prmi_request request;
    struct prmi_marks marks;
    struct sidl_buffer faults, held;
    struct redist_view *views;
    uint64_t named_by; /* the number that its references were named by, if it holds any */
};

static const struct prmi_entry *find_entry(struct prmi_proxy *proxy, const struct sidl_method *method,
                                           sidl_BaseInterface *ex)
{
    for (const struct prmi_entry *entry = __atomic_load_n(&proxy->entries, __ATOMIC_ACQUIRE); entry;
         entry = entry->next)
        if (entry->method == method)
            return entry;
    if (!sidl_description_match(proxy->description, method, ex))
        return NULL;
    sidl_loop_lock();
    const struct prmi_entry *entry = prmi_entry_add(&proxy->entries, method);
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
    sidl_encoder_aim(sending->workbench->encoder, message, dialect);
    for (size_t i = 0; i < method->count && !*ex; i++) {
        const size_t start = message->size;
        sidl_pack_argument(method, i, sending->args, sending->workbench->encoder, &rules, ex);
        if (!marks || *ex || message->size == start)
            continue;
        const uint64_t hash = XXH3_64bits(message->data + start, message->size - start);
        marks->each[i % PRMI_MARKS] ^= (uint8_t)hash;
        marks->all = XXH3_64bits_withSeed(&hash, sizeof hash, marks->all);
    }
}

static void pack(struct sending *sending, sidl_BaseInterface *ex)
{
    struct prmi_proxy *proxy = sending->proxy;
    const struct prmi_entry *entry = sending->call->entry;
    if (!(entry->method->flags & SIDL_METHOD_COLLECTIVE)) {
        struct sidl_peer peer = {.is_native = !proxy->caller.is_foreign,
                                 .outlives_call = sending->call->mode != PRMI_SYNCHRONOUS};
        const struct sidl_rules rules = sidl_ordinary_rules(&peer);
        sidl_encoder_aim(sending->workbench->encoder, sending->request.message, SIDL_DIALECT_NATIVE);
        sidl_pack_request(entry->method, sending->args, sending->workbench->encoder, &rules, ex);
        return;
    }
    struct prmi_references references = {proxy->cohort, proxy->caller.opening.uuid,
                                         .is_foreign = proxy->caller.is_foreign};
    if (entry->traits.takes_references) {
        sidl_loop_lock();
        const struct prmi_track *track = prmi_proxy_track(proxy, &sending->request.is_caused, ex);
        sending->named_by = references.sequence = track ? track->ring.tail : 0;
        references.lane = track ? track->number : 0;
        sidl_loop_unlock();
    }
    const bool is_compared = proxy->cohort->size > 1 && !(entry->method->flags & SIDL_METHOD_RELAXED);
    if (is_compared) {
        sending->request.marks = &sending->marks;
        pack_collective(sending, &references, SIDL_DIALECT_CANONICAL, &sending->marks, ex);
    }
    if (!is_compared || entry->traits.takes_opaques)
        pack_collective(sending, &references, SIDL_DIALECT_NATIVE, NULL, ex);
    if (entry->traits.takes_references)
        sending->held = references.held;
}

static void measure(struct sending *sending)
{
    const struct sidl_method *method = sending->call->entry->method;
    struct redist_shape shapes[method->count + 1];
    memset(sending->views, 0, (method->count + 1U) * sizeof *sending->views);
    if (!prmi_measure(method, sending->args, SIDL_MODE_IN, shapes, sending->views, &sending->faults)) {
        prmi_fault_blame(&sending->faults, "caller", sending->proxy->cohort->rank);
        return;
    }
    for (size_t i = 0; i < method->count; i++)
        if (prmi_is_laid_out(&method->params[i], SIDL_MODE_IN))
            prmi_shape_put(&sending->workbench->shapes, &shapes[i]);
    sending->faults.failed |= sending->workbench->shapes.failed;
}

static bool has_room(void *context)
{
    const struct prmi_awaited *awaited = context;
    return prmi_track_admits(awaited->track, awaited->charge);
}

static bool is_planned(void *context)
{
    const struct prmi_call *call = ((const struct prmi_awaited *)context)->call;
    return call->plan || prmi_call_is_over(call);
}

static bool is_over(void *context)
{
    return prmi_call_is_over(((const struct prmi_awaited *)context)->call);
}

static void await(const struct sending *sending, bool (*done)(void *awaited), struct prmi_track *track)
{
    prmi_proxy_await(sending->proxy, &(struct prmi_awaited){done, track, sending->call,
                                                            sending->call->entry->method->name, 0});
}

static void await_room(const struct sending *sending, struct prmi_track *track, size_t charge)
{
    if (!prmi_track_admits(track, charge))
        prmi_proxy_await(sending->proxy, &(struct prmi_awaited){has_room, track, NULL,
                                                                sending->call->entry->method->name, charge});
}

static void send_with_arrays(struct sending *sending, struct prmi_track *track)
{
    struct prmi_call *call = sending->call;
    const struct sidl_reader shapes = prmi_bytes_of(&sending->workbench->shapes);
    const uint64_t parts = prmi_parts_hash(&sending->proxy->parts, call->entry->method);
    await_room(sending, track, sending->request.values + prmi_call_prepare(call, track, shapes, parts));
    /* The plan may have been forgotten meanwhile. */
    prmi_call_prepare(call, track, shapes, parts);
    prmi_call_send(call, &sending->request);
    await(sending, is_planned, track);
    if (call->plan && !call->is_lost && !call->is_answered)
        prmi_call_ship(call, sending->views);
}

static void send_collective(struct sending *sending, struct prmi_track *track)
{
    struct prmi_call *call = sending->call;
    const bool has_arrays = prmi_has_plans(call->entry->traits) && !prmi_faulty(&sending->faults);
    call->track = track;
    call->given = call->mode == PRMI_SYNCHRONOUS ? sending->views : NULL;
    do {
        if (call->flags & PRMI_REPLY_RETRY)
            prmi_call_end(call);
        if (has_arrays) {
            send_with_arrays(sending, track);
        } else {
            await_room(sending, track, sending->request.values);
            prmi_call_send(call, &sending->request);
        }
        if (call->mode == PRMI_SYNCHRONOUS && !sending->request.is_ignored)
            await(sending, is_over, track);
    } while (call->mode == PRMI_SYNCHRONOUS && (call->flags & PRMI_REPLY_RETRY));
    call->given = NULL;
    const bool is_under_way = call->shipment && call->shipment->loads_left > 0;
    prmi_call_let_go(call);
    if (is_under_way)
        sidl_loop_hand_over();
}

/* Needs the lock. Without memory, the objects stay for good. */
static void keep_arguments(struct sending *sending)
{
    struct prmi_keepsake *keepsake = malloc(sizeof *keepsake);
    if (keepsake) {
        *keepsake =
            (struct prmi_keepsake){sending->call->track, sending->call->sequence, sending->held, NULL, NULL};
        DL_APPEND(sending->proxy->keepsakes, keepsake);
    }
    sending->held = (struct sidl_buffer){0};
}

/* False if a oneway call could not even be sent. */
static bool transmit(struct sending *sending, sidl_BaseInterface *ex)
{
    struct prmi_proxy *proxy = sending->proxy;
    struct prmi_call *call = sending->call;
    const bool is_asynchronous = call->mode != PRMI_SYNCHRONOUS;
    sidl_loop_lock();
    struct prmi_track *track = prmi_proxy_track(proxy, &sending->request.is_caused, ex);
    if (track && call->mode == PRMI_ONEWAY && track->number == 0)
        sending->request.is_caused = false; /* its callbacks would come when nobody waits any more */
    if (track && (call->entry->method->flags & SIDL_METHOD_COLLECTIVE)) {
        send_collective(sending, track);
    } else if (track) {
        await_room(sending, track, sending->request.values);
        prmi_call_send_single(call, track, &sending->request);
        if (!is_asynchronous)
            await(sending, is_over, track);
    }
    if (track && is_asynchronous) {
        if (sending->held.size > 0)
            keep_arguments(sending);
        sidl_channel_settle();
    }
    const bool is_sent = !call->is_lost && !call->faults.failed;
    if (sending->request.is_ignored || (call->mode == PRMI_ONEWAY && is_sent))
        prmi_call_end(call);
    sidl_loop_unlock();
    return is_sent;
}

/* What all ranks know to be wrong is raised at once, though the call still uses its number. */
static void refuse(struct sending *sending, const struct sidl_method *method, sidl_BaseInterface *ex)
{
    const struct prmi_entry entry = {.method = method, .key = prmi_method_key(method)};
    sidl_BaseInterface ignored = NULL;
    if (!(method->flags & SIDL_METHOD_COLLECTIVE))
        return;
    sending->call->entry = &entry;
    sending->request.is_ignored = true;
    prmi_fault_add(&sending->faults, PRMI_NO_RANK, *ex);
    transmit(sending, &ignored);
    sending->call->entry = NULL;
    sidl_release(ignored);
    sidl_buffer_free(&sending->faults);
}

static void prepare(struct sending *sending, sidl_BaseInterface *ex)
{
    const struct prmi_entry *entry = sending->call->entry;
    struct sidl_buffer *message = sending->request.message;
    if (entry->traits.takes_values)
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
    } else if (prmi_has_plans(entry->traits)) {
        measure(sending);
    }
}

bool prmi_proxy_start(struct prmi_proxy *proxy, struct prmi_call *call, const struct sidl_method *method,
                      void *const args[], struct prmi_workbench *workbench, sidl_BaseInterface *ex)
{
    struct redist_view views[method->count + 1];
    struct sending sending = {
        proxy, call, args, workbench, {&workbench->message, .parts = &proxy->parts}, .views = views};
    sending.request.faults = &sending.faults;
    if (!sidl_buffer_extend(&workbench->message, sizeof(struct prmi_call_head))) {
        sidl_raise_memory(ex, "a call");
        return false;
    }
    call->entry = find_entry(proxy, method, ex);
    if (call->mode != PRMI_SYNCHRONOUS && !proxy->caller.is_asynchronous &&
        (method->flags & SIDL_METHOD_COLLECTIVE))
        sidl_raise(ex, PRMI_THREAD_EXCEPTION,
                   "%s.%s: a %s collective call needs threads and asynchronous calls, which the protocol of "
                   "%s denies in its "
                   "ProtocolTraits.",
                   proxy->caller.name, method->name, call->mode == PRMI_ONEWAY ? "oneway" : "nonblocking",
                   proxy->urls.items[0]);
    if (*ex) {
        refuse(&sending, method, ex);
        return false;
    }
    prepare(&sending, ex);
    if (!*ex && !transmit(&sending, ex) && call->mode == PRMI_ONEWAY)
        prmi_proxy_conclude(proxy, call, args, workbench, ex);
    if (sending.held.data && (call->flags & PRMI_REPLY_REFUSED))
        prmi_references_revoke(&(struct prmi_references){proxy->cohort, proxy->caller.opening.uuid,
                                                         sending.named_by, call->track->number,
                                                         .held = sending.held});
    if (sending.held.data || sending.faults.data) {
        prmi_release_all(&sending.held);
        sidl_buffer_free(&sending.faults);
    }
    /* The window vouches for those calls, at the same point on every rank. */
    if (!*ex && call->entry->traits.takes_references && !call->is_single &&
        call->sequence > proxy->caller.welcome.window_calls)
        prmi_proxy_forget_keepsakes(proxy, call->track, call->sequence - proxy->caller.welcome.window_calls);
    return !*ex;
}
