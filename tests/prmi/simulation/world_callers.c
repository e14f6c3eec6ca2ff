/* The caller ranks, which go through their calls as a proxy's user does. */
#include "prmi/plan/shape.h"
#include "tests/prmi/simulation/world.h"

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

/* Where a rank's block begins. Each layout moves only some of these. */
static int64_t border(int layout, int64_t rank, int64_t ranks)
{
    if (rank == ranks)
        return LENGTH + (layout == LAYOUTS - 1 ? MORE : 0);
    return LENGTH * rank / ranks + (rank > 0 && rank % 3 == layout % 3 && layout < LAYOUTS - 1 ? layout : 0);
}

static void fill_array(struct client *client, int layout)
{
    const struct prmi_opening *opening = &client->caller.opening;
    const int64_t lower = border(layout, opening->caller, opening->callers);
    const struct redist_shape block = {
        1, .lower = {lower}, .length = {border(layout, opening->caller + 1, opening->callers) - lower}};
    client->shapes.size = 0;
    prmi_shape_put(&client->shapes, &block);
    for (int64_t i = 0; i < block.length[0]; i++)
        client->values[i] = element_of((uint64_t)client->next, lower + i);
    client->views[0] = (struct redist_view){client->values, sizeof *client->values, .stride = {1}};
}

static void send_header(struct client *client, struct prmi_caller_lane *lane)
{
    const struct planned_call *planned = &client->proxy->calls[client->next];
    struct prmi_call *call = &client->calls[client->next];
    struct sidl_buffer message = {0};
    struct prmi_layout *layout = NULL;
    *call = (struct prmi_call){world.methods[planned->method], planned->mode, .lane = lane};
    if (planned->method != PLAIN) {
        fill_array(client, planned->layout);
        prmi_call_prepare(call, lane, prmi_bytes_of(&client->shapes), 0);
        if (!call->plan)
            layout =
                prmi_layout_create(call->entry->method, prmi_caller_party(&client->caller),
                                   &(struct prmi_layout_source){&(struct prmi_parts){0},
                                                                .shapes = prmi_bytes_of(&client->shapes)});
    }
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
    if (call->mode == PRMI_ONEWAY)
        prmi_call_close(call);
    go_on(client);
}

static void check_outcomes(struct client *client)
{
    const struct proxy *proxy = client->proxy;
    const bool has_loss = proxy->has_loss || world.has_lost_callee;
    uint64_t mismatches = 0;
    for (int i = 0; i < proxy->count; i++) {
        const struct prmi_call *call = &client->calls[i];
        const struct planned_call *planned = &proxy->calls[i];
        CHECK(!call->is_lost || has_loss);
        if (planned->mode == PRMI_ONEWAY)
            mismatches += planned->odd_rank >= 0;
        else if (planned->odd_rank >= 0)
            CHECK(call->is_lost || (call->flags & PRMI_REPLY_REFUSED));
        else if (!call->is_lost && planned->method != SCATTER)
            CHECK(call->flags & PRMI_REPLY_REFUSED ? has_loss : planned->runs == world.callees);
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

static void ignore(SIDL_UNUSED struct prmi_tree *tree)
{
}

void callers_start(struct proxy *proxy)
{
    /* Callers only vote, so no record comes. */
    static const struct prmi_tree_owner owner = {.flushing = ignore, .broken = ignore, .name = "caller"};
    const int root = world.callees + world.client_count;
    for (int rank = 0; rank < proxy->callers; rank++) {
        struct client *client = &world.clients[world.client_count++];
        const struct prmi_opening opening = {{(unsigned char)(proxy - world.proxies), 1},
                                             .callers = proxy->callers,
                                             .caller = rank,
                                             .callees = world.callees};
        client->caller = (struct prmi_caller){
            opening,       world.urls, "sim.Subject",
            "sim.Subject", dial,       .tree = proxy->callers > 1 ? &client->tree : NULL};
        client->proxy = proxy;
        client->raised_at = -1;
        prmi_tree_start(&client->tree, &owner);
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
        for (int call = 0; call < MOST_CALLS; call++)
            prmi_call_end(&client->calls[call]);
        prmi_tree_end(&client->tree);
        struct sidl_failures failures = sidl_failures_collect(&client->caller.failures);
        sidl_failures_tell(&failures, NULL, false);
        prmi_caller_free(&client->caller);
        sidl_buffer_free(&client->shapes);
    }
}
