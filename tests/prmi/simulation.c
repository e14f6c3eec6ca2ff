/* The real state machines of callers and callees, under a seeded scheduler with mismatches and losses.
 *
 * Each method holds a barrier of the callee ranks, as one with an MPI collective does. */
#include <stdio.h>

#include "prmi/callee.h"
#include "prmi/caller.h"
#include "prmi/shape.h"
#include "sidl/runtime/object.h"
#include "sim_Subject_Impl.h"
#include "tests/prmi/network.h"
#include "tests/support/runner.h"

enum { MOST_CALLEES = 1024, MOST_CALLERS = 64, MOST_PROXIES = 3, MOST_CALLS = 12, LENGTH = 2048 };

#define CHECK(condition) check((condition), #condition, __LINE__)

enum stage { CONNECTING, SENDING, PLANNING, WAITING, FLUSHING, DONE };

struct planned_call {
    enum prmi_mode mode;
    bool has_array;
    int odd_rank; /* whose arguments differ; or -1 */
    int runs;     /* on how many ranks */
};

struct client {
    struct prmi_caller caller;
    struct proxy *proxy;
    enum stage stage;
    int next;
    struct prmi_call calls[MOST_CALLS];
};

struct proxy {
    int callers, count;
    uint64_t window;
    struct planned_call calls[MOST_CALLS];
    bool has_loss;
};

struct server {
    struct prmi_order order;
    struct prmi_target target;
    struct prmi_pending *running;
    int position;
};

static struct world {
    uint64_t seed;
    struct random random;
    int callees, proxy_count, connecting;
    bool has_lost_callee;
    struct proxy proxies[MOST_PROXIES];
    struct server servers[MOST_CALLEES];
    struct client clients[MOST_PROXIES * MOST_CALLERS];
    int client_count;
    /* The one order: what the first rank to get there ran. */
    struct planned_call *order[MOST_PROXIES * MOST_CALLS];
    int awake[NETWORK_NODES], awake_count;
    bool is_awake[NETWORK_NODES];
    struct prmi_entry *entries;
    const struct prmi_entry *plain, *spread;
    char *urls[MOST_CALLEES];
} world;

static void check(bool holds, const char *text, unsigned line)
{
    if (holds)
        return;
    printf("simulation seed %llu\n", (unsigned long long)world.seed);
    CU_assertImplementation(CU_FALSE, line, text, __FILE__, "", CU_TRUE);
}

void impl_sim_Subject_plain(SIDL_UNUSED sim_Subject self, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
}

void impl_sim_Subject_spread(sim_Subject self, SIDL_UNUSED struct sidl_long__array *a,
                             sidl_BaseInterface *_ex)
{
    impl_sim_Subject_plain(self, _ex);
}

/* Callees are the first nodes, and clients follow. */
static void wake(int node)
{
    if (!world.is_awake[node])
        world.awake[world.awake_count++] = node;
    world.is_awake[node] = true;
}

static void wake_callees(void)
{
    for (int rank = 0; rank < world.callees; rank++)
        wake(rank);
}

static void hang_up(void *channel, SIDL_UNUSED enum sidl_loss loss, SIDL_UNUSED const char *why)
{
    sidl_channel_close(channel, false);
}

static struct sidl_sink *take_opening(void *channel, const void *bytes, SIDL_UNUSED size_t size,
                                      SIDL_UNUSED size_t body_size)
{
    struct prmi_opening opening;
    struct sidl_buffer faults = {0};
    memcpy(&opening, (const char *)bytes + sizeof(struct prmi_header), sizeof opening);
    struct server *server = &world.servers[opening.callee];
    if (!prmi_session_open(&server->order, &server->target, channel, &opening, &faults)) {
        prmi_say(channel, (struct prmi_header){.kind = PRMI_FAREWELL}, faults.data, faults.size);
        sidl_channel_close(channel, true);
    }
    sidl_buffer_free(&faults);
    return NULL;
}

static struct sidl_channel *dial(const char *url, SIDL_UNUSED enum sidl_service service,
                                 const struct sidl_channel_handler *handler, void *route)
{
    static const struct sidl_channel_handler door = {take_opening, hang_up};
    const struct client *client = (const struct client *)((struct prmi_route *)route)->caller;
    struct sidl_channel *far;
    struct sidl_channel *near = network_open(world.callees + (int)(client - world.clients),
                                             (int)strtol(url, NULL, 10), handler, route, &far);
    far->handler = &door;
    far->context = far;
    return near;
}

static void enter_method(struct server *server, struct prmi_pending *call)
{
    struct planned_call *planned = &world.proxies[call->lane->session->uuid[0]].calls[call->sequence];
    struct planned_call **place = &world.order[server->position++];
    CHECK(planned->odd_rank < 0 && (!*place || *place == planned));
    for (const struct planned_call *earlier = planned - call->sequence; earlier < planned; earlier++)
        CHECK(earlier->odd_rank >= 0 || earlier->runs == world.callees || world.has_lost_callee);
    *place = planned;
    const struct sidl_long__array *a = planned->has_array ? (void *)call->intake.arrays[0] : NULL;
    for (int32_t i = sidl_long__array_lower(a, 0); i <= sidl_long__array_upper(a, 0); i++)
        CHECK(sidlArrayElem1(a, i) == i + (int64_t)call->sequence * LENGTH);
    server->running = call;
    if (++planned->runs == world.callees)
        wake_callees();
}

static bool step_callee(struct server *server)
{
    if (server->running) {
        if (world.order[server->position - 1]->runs < world.callees && !world.has_lost_callee)
            return false;
        prmi_pending_finish(server->running, NULL);
        server->running = NULL;
        return true;
    }
    const struct prmi_filter filter = {0};
    struct prmi_pending *call = NULL;
    void *object = NULL;
    if (prmi_order_next(&server->order, &filter, &call, &object) == PRMI_WORK_NONE)
        return server->order.rank == 0 && !prmi_faulty(&server->order.broken) &&
               prmi_order_pick(&server->order, &filter);
    if (call)
        enter_method(server, call);
    sidl_release(object);
    return true;
}

static struct redist_shape block_of(const struct prmi_opening *opening)
{
    const int64_t lower = LENGTH * opening->caller / opening->callers;
    return (struct redist_shape){1, .lower = {lower},
                                 .length = {LENGTH * (opening->caller + 1) / opening->callers - lower}};
}

static bool send_header(struct client *client, struct prmi_track *track)
{
    const struct planned_call *planned = &client->proxy->calls[client->next];
    struct prmi_call *call = &client->calls[client->next];
    struct sidl_buffer message = {0};
    static struct sidl_buffer shapes[MOST_PROXIES * MOST_CALLERS];
    struct sidl_buffer *shape = &shapes[client - world.clients];
    const struct redist_shape block = block_of(&client->caller.opening);
    if (!prmi_track_admits(track, 0))
        return false;
    *call =
        (struct prmi_call){planned->has_array ? world.spread : world.plain, planned->mode, .track = track};
    shape->size = 0;
    prmi_shape_put(shape, &block);
    if (planned->has_array)
        prmi_call_prepare(call, track, prmi_bytes_of(shape), 0);
    sidl_buffer_extend(&message, sizeof(struct prmi_call_head));
    const struct prmi_marks marks = {.all = planned->odd_rank == client->caller.opening.caller};
    prmi_call_send(call, &(struct prmi_request){&message, 0, &marks, .parts = &(struct prmi_parts){0},
                                                .faults = &(struct sidl_buffer){0}});
    sidl_buffer_free(&message);
    return true;
}

static bool send_pieces(struct client *client, struct prmi_call *call)
{
    if (call->entry != world.spread)
        return true;
    if (!call->plan || call->is_lost || call->is_answered)
        return prmi_call_is_over(call);
    const struct redist_shape block = block_of(&client->caller.opening);
    int64_t values[LENGTH];
    for (int64_t i = 0; i < block.length[0]; i++)
        values[i] = block.lower[0] + i + (int64_t)call->sequence * LENGTH;
    prmi_call_ship(call, (struct redist_view[2]){{values, sizeof *values, .stride = {1}}});
    prmi_call_let_go(call);
    return true;
}

static void check_outcomes(const struct client *client)
{
    const struct proxy *proxy = client->proxy;
    for (int i = 0; i < proxy->count; i++) {
        const struct prmi_call *call = &client->calls[i];
        const struct planned_call *planned = &proxy->calls[i];
        CHECK(!call->is_lost || proxy->has_loss || world.has_lost_callee);
        if (call->mode != PRMI_ONEWAY && !call->is_lost)
            CHECK(planned->odd_rank >= 0 ? call->flags & PRMI_REPLY_REFUSED : planned->runs == world.callees);
        if (call->mode == PRMI_ONEWAY && planned->odd_rank >= 0 && !call->is_lost)
            CHECK(prmi_faulty(&client->caller.deferred));
    }
}

static bool step_client(struct client *client)
{
    struct prmi_track *track = prmi_caller_track(&client->caller, 0);
    struct prmi_call *call = &client->calls[client->next];
    if (client->stage == CONNECTING && client->caller.unwelcomed == 0) {
        client->caller.welcome.window_calls = client->proxy->window;
        client->stage = SENDING;
        /* Connecting is collective. */
        world.connecting--;
        for (int i = 0; world.connecting == 0 && i < world.client_count; i++)
            wake(world.callees + i);
    } else if (client->stage == SENDING && world.connecting == 0 && send_header(client, track)) {
        client->stage = PLANNING;
    } else if (client->stage == PLANNING && send_pieces(client, call)) {
        client->stage = WAITING;
    } else if (client->stage == WAITING && (call->mode != PRMI_SYNCHRONOUS || prmi_call_is_over(call))) {
        if (call->mode == PRMI_ONEWAY)
            prmi_call_close(call);
        client->stage = ++client->next < client->proxy->count ? SENDING : FLUSHING;
    } else if (client->stage == FLUSHING && prmi_track_is_quiet(track)) {
        check_outcomes(client);
        prmi_caller_close(track);
        prmi_caller_hang_up(&client->caller);
        client->stage = DONE;
    } else {
        return false;
    }
    return true;
}

static void start_callees(sim_Subject subject)
{
    for (int rank = 0; rank < world.callees; rank++) {
        struct server *server = &world.servers[rank];
        CHECK(asprintf(&world.urls[rank], "%d/id", rank) > 0);
        server->target.object = subject;
        prmi_order_start(&server->order, rank, world.callees, 1);
        if (rank == 0)
            continue;
        struct sidl_channel *far;
        struct sidl_channel *near =
            network_open(rank, server->order.parent.rank, &prmi_tree_handler, &server->order.parent, &far);
        prmi_tree_accept(&world.servers[server->order.parent.rank].order, far);
        prmi_tree_join(&server->order, near);
    }
    while (network_deliver(&world.random) >= 0)
        continue;
}

static void start_proxy(int callers, bool is_aligned)
{
    struct random *random = &world.random;
    struct proxy *proxy = &world.proxies[world.proxy_count];
    *proxy = (struct proxy){callers, is_aligned ? MOST_CALLS : (int)random_between(random, 1, MOST_CALLS),
                            .window = (uint64_t)random_between(random, 1, 8)};
    for (int i = 0; i < proxy->count; i++)
        proxy->calls[i] =
            is_aligned
                ? (struct planned_call){PRMI_SYNCHRONOUS, true, .odd_rank = -1}
                : (struct planned_call){(enum prmi_mode)random_below(random, 3), random_one_in(random, 2),
                                        .odd_rank = callers > 1 && random_one_in(random, 8)
                                                        ? (int)random_below(random, (size_t)callers)
                                                        : -1};
    for (int rank = 0; rank < callers; rank++) {
        struct client *client = &world.clients[world.client_count++];
        const struct prmi_opening opening = {{(unsigned char)world.proxy_count, 1},
                                             .callers = callers,
                                             .caller = rank,
                                             .callees = world.callees};
        *client = (struct client){{opening, world.urls, "sim.Subject", "sim.Subject", .dial = dial},
                                  .proxy = proxy};
        prmi_caller_connect(&client->caller);
        world.connecting++;
    }
    world.proxy_count++;
}

static void kill_any(void)
{
    const bool is_callee = random_one_in(&world.random, 3);
    const int node = is_callee ? (int)random_below(&world.random, (size_t)world.callees)
                               : world.callees + (int)random_below(&world.random, (size_t)world.client_count);
    network_kill(node, &world.random);
    world.has_lost_callee |= is_callee;
    if (!is_callee)
        world.clients[node - world.callees].proxy->has_loss = true;
    wake_callees();
}

static bool step_node(void)
{
    if (world.awake_count == 0)
        return false;
    const size_t place = random_below(&world.random, (size_t)world.awake_count);
    const int node = world.awake[place];
    if (nodes[node].is_dead || !(node < world.callees ? step_callee(&world.servers[node])
                                                      : step_client(&world.clients[node - world.callees]))) {
        world.is_awake[node] = false;
        world.awake[place] = world.awake[--world.awake_count];
    }
    return true;
}

static bool deliver(void)
{
    const int node = network_deliver(&world.random);
    if (node >= 0)
        wake(node);
    return node >= 0;
}

/* Until nothing can happen any more. */
static void play(int64_t steps_to_loss)
{
    for (bool has_moved = true; has_moved;) {
        if (world.connecting == 0 && steps_to_loss-- == 0)
            kill_any();
        has_moved = random_one_in(&world.random, 2) ? deliver() || step_node() : step_node() || deliver();
        if (has_moved && !random_one_in(&world.random, 16))
            continue;
        /* The nodes' deferred tasks may send, or give rank 0 something to pick. */
        sidl_loop_turn();
        if (!nodes[0].is_dead && step_callee(&world.servers[0]))
            wake(0);
        has_moved = deliver() || world.awake_count > 0 || has_moved;
    }
}

static void check_end(void)
{
    for (int i = 0; i < world.client_count; i++)
        CHECK(world.clients[i].stage == DONE || nodes[world.callees + i].is_dead);
    for (int rank = 0; rank < world.callees; rank++)
        CHECK(nodes[rank].is_dead || (world.has_lost_callee ? prmi_faulty(&world.servers[rank].order.broken)
                                                            : !world.servers[rank].order.sessions));
    for (const struct proxy *proxy = world.proxies;
         proxy < world.proxies + world.proxy_count && !world.has_lost_callee; proxy++)
        for (const struct planned_call *call = proxy->calls; call < proxy->calls + proxy->count; call++)
            CHECK(call->runs == world.callees ||
                  (call->runs == 0 && (call->odd_rank >= 0 || proxy->has_loss)));
}

static void clear_world(void)
{
    for (int i = 0; i < world.client_count; i++) {
        prmi_caller_hang_up(&world.clients[i].caller);
        for (int call = 0; call < MOST_CALLS; call++)
            prmi_call_end(&world.clients[i].calls[call]);
        prmi_caller_free(&world.clients[i].caller);
    }
    sidl_loop_turn();
    for (int rank = 0; rank < world.callees; rank++) {
        if (world.servers[rank].running)
            prmi_pending_finish(world.servers[rank].running, NULL);
        prmi_order_end(&world.servers[rank].order);
        free(world.urls[rank]);
    }
    prmi_entries_free(world.entries);
    network_reset();
}

static void begin_world(uint64_t seed, int callees, sim_Subject subject)
{
    memset(&world, 0, sizeof world);
    world.seed = world.random.state = seed;
    world.callees = callees;
    world.plain = prmi_entry_add(&world.entries, sidl_type_method(&sim_Subject__type, "plain"));
    world.spread = prmi_entry_add(&world.entries, sidl_type_method(&sim_Subject__type, "spread"));
    start_callees(subject);
}

static void simulate(int rounds, int least_callees, int most_callees, int most_callers)
{
    sidl_BaseInterface ex;
    sim_Subject subject = sim_Subject__create(&ex);
    struct random seeds = random_start();
    sidl_loop_lock();
    for (int round = 0; round < rounds; round++) {
        begin_world(random_next(&seeds), (int)random_between(&seeds, least_callees, most_callees), subject);
        for (int64_t left = random_between(&world.random, 1, MOST_PROXIES); left > 0; left--)
            start_proxy((int)random_between(&world.random, 1, most_callers), false);
        play(random_one_in(&world.random, 2)
                 ? random_between(&world.random, 0, 40 * (world.callees + world.client_count))
                 : -1);
        check_end();
        clear_world();
    }
    sidl_loop_unlock();
    sim_Subject_deleteRef(subject, &ex);
    CU_PASS("every round kept the promises");
    test_keep_descriptors();
}

TEST(small_cohorts_keep_one_order_and_all_or_none_and_end)
{
    simulate(1500, 1, 7, 6);
}

TEST(so_do_trees_of_several_levels)
{
    simulate(30, 30, 200, 24);
}

TEST(so_do_64_callers_of_1024_callees)
{
    simulate(2, MOST_CALLEES, MOST_CALLEES, MOST_CALLERS);
}

TEST(aligned_blocks_need_few_links_and_messages)
{
    static const int sizes[][2] = {{64, 1024}, {64, 64}, {64, 4}, {1, 256}};
    sidl_BaseInterface ex;
    sim_Subject subject = sim_Subject__create(&ex);
    sidl_loop_lock();
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        const int callers = sizes[i][0], callees = sizes[i][1],
                  scale = PRMI_FAN_OUT + callers / callees + callees / callers;
        begin_world(i, callees, subject);
        start_proxy(callers, true);
        play(-1);
        check_end();
        for (int node = 0; node < callers + callees; node++)
            CU_ASSERT(nodes[node].links <= scale + 1 && nodes[node].messages <= 3 * scale * MOST_CALLS);
        clear_world();
    }
    sidl_loop_unlock();
    sim_Subject_deleteRef(subject, &ex);
    test_keep_descriptors();
}
