/* The caller ranks, which go through their calls as a proxy's user does. */
#include "prmi/plan/shape.h"
#include "tests/prmi/simulation/arrays.h"

static struct sidl_channel *dial(const char *url, SIDL_UNUSED enum sidl_service service,
                                 const struct sidl_channel_handler *handler, void *remote)
{
    const struct client *client = (const struct client *)((struct prmi_remote_callee *)remote)->caller;
    struct sidl_channel *far;
    struct sidl_channel *near = network_open(world.callees + (int)(client - world.clients),
                                             (int)strtol(url, NULL, 10), handler, remote, &far);
    far->handler = &callee_greeting;
    far->context = far;
    return near;
}

/* Gives the shape of the call's arguments. */
static struct redist_shape fill_arrays(struct client *client, const struct planned_call *planned)
{
    const struct method_facts *facts = &method_facts[planned->method];
    struct indices given;
    memset(client->views, 0, sizeof client->views);
    if (facts->given == NO_PARAM)
        return (struct redist_shape){0};
    find_given(planned, client->caller.opening.caller, &given);
    for (int64_t i = 0; i < given.count; i++) {
        client->values[i] = element_of(planned, given.each[i]);
        client->owners[i] = facts->gives == GIVES_ROUTED ? owner_of(planned, given.each[i]) : -1;
    }
    client->views[0] = (struct redist_view){client->owners, sizeof *client->owners, .stride = {1}};
    client->views[facts->given] = (struct redist_view){client->values, sizeof *client->values, .stride = {1}};
    return (struct redist_shape){1, .lower = {given.lower}, .length = {given.count}};
}

/* Finds the call's plan, or else gives its layout. */
static struct prmi_layout *prepare_arrays(struct client *client, struct prmi_call *call)
{
    const struct planned_call *planned = &client->proxy->calls[client->next];
    const struct method_facts *facts = &method_facts[planned->method];
    const struct sidl_method *method = call->entry->method;
    const struct redist_shape shape = fill_arrays(client, planned);
    struct redist_routes *routes[MOST_PARAMS] = {NULL};
    struct redist_error error;
    struct sidl_buffer shapes = {0};
    for (int i = 0; i < (int)method->count; i++)
        prmi_shape_put(&shapes, i == facts->result ? &(struct redist_shape){0} : &shape);
    if (facts->gives == GIVES_ROUTED)
        routes[0] = redist_routes_create(client->owners, shape.length[0], 1, world.callees, &error);
    set_callers_parts(&client->parts, planned, client->caller.opening.caller);
    const struct prmi_layout_source source = {&client->parts, NULL, prmi_bytes_of(&shapes), routes};
    prmi_call_prepare(call, call->lane, source.shapes, prmi_parts_hash(source.parts, method));
    struct prmi_layout *layout =
        call->plan ? NULL : prmi_layout_create(method, prmi_caller_party(&client->caller), &source);
    redist_routes_release(routes[0]);
    sidl_buffer_free(&shapes);
    return layout;
}

static void send_header(struct client *client, struct prmi_caller_lane *lane)
{
    const struct planned_call *planned = &client->proxy->calls[client->next];
    struct prmi_call *call = &client->calls[client->next];
    struct sidl_buffer message = {0};
    *call = (struct prmi_call){world.methods[planned->method], planned->mode, &client->replies[client->next],
                               .lane = lane};
    struct prmi_layout *layout = planned->method == PLAIN ? NULL : prepare_arrays(client, call);
    sidl_buffer_extend(&message, sizeof(struct prmi_call_head));
    const struct prmi_marks marks = {.all = planned->odd_rank == client->caller.opening.caller};
    prmi_call_send(call, &(struct prmi_request){&message, 0, &marks, .layout = layout,
                                                .faults = &(struct sidl_buffer){0}});
    call->given = planned->mode == PRMI_SYNCHRONOUS ? client->views : NULL;
    sidl_buffer_free(&message);
}

static void go_on(struct client *client)
{
    client->stage = ++client->next < client->proxy->count ? SENDING : FLUSHING;
}

/* A oneway call that finds the callee lost is written off, or raises. */
static bool begin_call(struct client *client, struct prmi_caller_lane *lane)
{
    struct prmi_caller *caller = &client->caller;
    const bool is_oneway = client->proxy->calls[client->next].mode == PRMI_ONEWAY;
    if (!prmi_caller_lane_admits(lane, false, 0))
        return false;
    if (!is_oneway || !prmi_faulty(&caller->faults)) {
        caller->oneways += is_oneway;
        send_header(client, lane);
        client->stage = PLANNING;
        return true;
    }
    const enum prmi_fate fate = prmi_caller_fate(caller);
    if (fate == PRMI_FATE_OPEN)
        return false;
    caller->oneways += fate == PRMI_FATE_WRITTEN_OFF;
    if (fate == PRMI_FATE_RAISED && client->raised_at < 0)
        client->raised_at = client->next;
    go_on(client);
    return true;
}

static bool send_pieces(struct client *client, struct prmi_call *call)
{
    if (call->entry == world.methods[PLAIN] || call->is_lost)
        return true;
    if (prmi_call_waits_for_plan(call))
        return false;
    prmi_call_ship(call, client->views);
    return true;
}

/* Its owner may then do as it likes with its array. */
static void return_from_call(struct client *client, struct prmi_call *call)
{
    call->given = NULL;
    prmi_call_let_go(call);
    memset(client->values, -1, sizeof client->values);
    memset(client->owners, -1, sizeof client->owners);
    if (call->mode == PRMI_ONEWAY)
        prmi_call_close(call);
    go_on(client);
}

static void check_result(const struct client *client, const struct planned_call *planned,
                         struct prmi_call *call)
{
    struct indices wanted;
    (planned->method == FETCH ? find_fetched : find_given)(planned, client->caller.opening.caller, &wanted);
    const bool is_whole = !prmi_faulty(&call->faults) && prmi_receiver_is_whole(&call->receiver) &&
                          prmi_receiver_finish(&call->receiver, &call->faults);
    const struct sidl__array *array =
        is_whole ? call->receiver.arrays[method_facts[planned->method].result] : NULL;
    const int64_t count = prmi_shape_of(array).length[0];
    const int64_t *values = prmi_view_of(array).first;
    CHECK(is_whole && planned->thrower < 0 && count == wanted.count);
    for (int64_t i = 0; i < MIN(count, wanted.count); i++)
        CHECK(values[i] == ~element_of(planned, wanted.each[i]));
}

/* Of a call whose ranks agree, and that has had its answer. */
static void check_answer(const struct client *client, const struct planned_call *planned,
                         struct prmi_call *call)
{
    const struct sidl_reader faults = prmi_outcome_of(call->flags, prmi_bytes_of(call->reply)).faults;
    const bool has_loss = client->proxy->has_loss || world.has_lost_callee;
    if (faults.left > 0 && !has_loss) {
        char text[512];
        prmi_fault_summarize(faults, text, sizeof text);
        world_check(planned->thrower >= 0 && strstr(text, THROWN), text, __FILE__, __LINE__);
    }
    if (planned->method != SCATTER)
        CHECK(call->flags & PRMI_REPLY_REFUSED ? has_loss : planned->runs == world.callees);
    if (faults.left == 0 && method_facts[planned->method].result != NO_PARAM)
        check_result(client, planned, call);
}

static void check_outcomes(struct client *client)
{
    const struct proxy *proxy = client->proxy;
    const bool has_loss = proxy->has_loss || world.has_lost_callee;
    uint64_t mismatches = 0;
    for (int i = 0; i < proxy->count; i++) {
        struct prmi_call *call = &client->calls[i];
        const struct planned_call *planned = &proxy->calls[i];
        CHECK(!call->is_lost || has_loss);
        if (planned->mode == PRMI_ONEWAY)
            mismatches += planned->odd_rank >= 0;
        else if (planned->odd_rank >= 0)
            CHECK(call->is_lost || (call->flags & PRMI_REPLY_REFUSED));
        else if (!call->is_lost)
            check_answer(client, planned, call);
    }
    CHECK(has_loss || client->caller.failures.count == mismatches);
}

bool caller_step(struct client *client)
{
    struct prmi_caller *caller = &client->caller;
    struct prmi_caller_lane *lane = prmi_caller_lane(caller, 0);
    struct prmi_call *call = &client->calls[client->next];
    if (client->stage == DIALLING) {
        prmi_caller_connect(caller);
        client->stage = CONNECTING;
    } else if (client->stage == CONNECTING && (caller->is_connected || prmi_faulty(&caller->refusal))) {
        CHECK(caller->is_connected || client->proxy->has_loss || world.has_lost_callee);
        caller->welcome.window_calls = client->proxy->window;
        client->stage = caller->is_connected ? SENDING : DONE;
    } else if (client->stage == SENDING) {
        return begin_call(client, lane);
    } else if (client->stage == PLANNING && send_pieces(client, call)) {
        client->stage = WAITING;
    } else if (client->stage == WAITING && (call->mode != PRMI_SYNCHRONOUS || prmi_call_is_over(call))) {
        return_from_call(client, call);
    } else if (client->stage == FLUSHING && prmi_caller_lane_is_quiet(lane)) {
        check_outcomes(client);
        prmi_caller_close(caller, lane);
        client->stage = CLOSING;
    } else if (client->stage == CLOSING && caller->is_closed) {
        client->stage = DONE;
    } else {
        return false;
    }
    return true;
}

static struct prmi_tree *tree_of(int node)
{
    return &world.clients[node - world.callees].tree;
}

void callers_start(struct proxy *proxy)
{
    const int root = world.callees + world.client_count;
    for (int rank = 0; rank < proxy->callers; rank++) {
        struct client *client = &world.clients[world.client_count++];
        const struct prmi_opening opening = {{(unsigned char)(proxy - world.proxies), 1},
                                             .callers = proxy->callers,
                                             .caller = rank,
                                             .callees = world.callees};
        client->caller = (struct prmi_caller){
            opening,         world.urls, "world.Subject",
            "world.Subject", dial,       .tree = proxy->callers > 1 ? &client->tree : NULL};
        client->proxy = proxy;
        client->raised_at = -1;
        prmi_tree_start(&client->tree, &rank_caller_owner);
        world_join(tree_of, root, rank, proxy->callers);
    }
}

void callers_check_end(void)
{
    for (int i = 0; i < world.client_count; i++) {
        const struct client *client = &world.clients[i];
        const struct client *first = client - client->caller.opening.caller;
        CHECK(client->stage == DONE || nodes[world.callees + i].is_dead);
        CHECK(client->proxy->has_loss || (client->raised_at == first->raised_at &&
                                          client->caller.is_connected == first->caller.is_connected));
    }
}

void callers_clear(void)
{
    for (struct client *client = world.clients; client < world.clients + world.client_count; client++) {
        prmi_caller_hang_up(&client->caller);
        for (int call = 0; call < MOST_CALLS; call++) {
            prmi_call_end(&client->calls[call]);
            sidl_buffer_free(&client->replies[call]);
        }
        prmi_tree_end(&client->tree);
        struct sidl_failures failures = sidl_failures_collect(&client->caller.failures);
        sidl_failures_tell(&failures, NULL, false);
        prmi_caller_free(&client->caller);
        prmi_parts_free(&client->parts);
    }
}
