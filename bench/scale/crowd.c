/* Runs one node at a time, each until it can do no more, so that all work has an owner. */
#include "bench/scale/crowd.h"

#include <sys/param.h>

#include "bench/measure.h"
#include "bench/scale/network.h"
#include "bench/scale/ranks.h"
#include "prmi/callee/departure.h"
#include "prmi/callee/dispatch/finish.h"
#include "prmi/callee/dispatch/from_tree.h"
#include "prmi/caller/caller.h"
#include "prmi/plan/shape.h"
#include "prmi/planning/job.h"
#include "prmi/tree/neighbour.h"
#include "scale_Model_Impl.h"
#include "sidl/runtime/object/object.h"

struct server {
    struct prmi_order order;
    struct prmi_target target;
};

struct client {
    struct prmi_caller caller;
    struct prmi_tree tree;
    struct prmi_parts parts;
    struct prmi_call call;
};

/* The callee's ranks are the first nodes. */
static struct {
    const struct scene *scene;
    int32_t ranks, served;
    struct server *servers;
    struct client *clients;
    char **urls;
    scale_Model model;
    struct prmi_entry *entry;
    struct costs *costs;
    double clock; /* when the running node began */
} crowd;

/* The methods never run: serve() stands in for them. */
void impl_scale_Model_field(SIDL_UNUSED scale_Model self, SIDL_UNUSED struct sidl_long__array *a,
                            sidl_BaseInterface *_ex)
{
    *_ex = NULL;
}

void impl_scale_Model_vector(scale_Model self, struct sidl_long__array *a, sidl_BaseInterface *_ex)
{
    impl_scale_Model_field(self, a, _ex);
}

static struct holding holding_of(int node)
{
    struct holding holding = {0};
    crowd.scene->hold((struct seat){node < crowd.ranks, node % crowd.ranks, crowd.ranks}, &holding);
    return holding;
}

static struct holding array_of(int node)
{
    struct holding holding = holding_of(node);
    redist_part_release(holding.part);
    holding.part = NULL;
    return holding;
}

static struct prmi_tree *tree_of(int node)
{
    return node < crowd.ranks ? &crowd.servers[node].order.tree : &crowd.clients[node - crowd.ranks].tree;
}

static void require_none(struct sidl_reader faults)
{
    char text[1024];
    if (faults.left == 0)
        return;
    prmi_fault_summarize(faults, text, sizeof text);
    require(false, text);
}

static void check_array(int node, struct prmi_pending *call)
{
    const struct holding wanted = array_of(node);
    prmi_receiver_finish(&call->receiver, &call->result.faults);
    require_none(prmi_bytes_of(&call->result.faults));
    const struct redist_shape shape = prmi_shape_of(call->receiver.arrays[0]);
    const struct redist_view view = prmi_view_of(call->receiver.arrays[0]);
    const int64_t rows = shape.length[0];
    require(prmi_same_lengths(&shape, &wanted.shape), "a callee rank's array has the wrong lengths");
    for (int64_t i = 0; i < rows * MAX(shape.length[1], 1); i++)
        require(((const int64_t *)view.first)[i % rows * view.stride[0] + i / rows * view.stride[1]] ==
                    wanted.values[i],
                "a callee rank has a wrong value");
    crowd.served++;
}

static bool serve(int node)
{
    struct prmi_pending *call = NULL;
    const bool has_worked = node < crowd.ranks && rank_serve(&crowd.servers[node].order, &call);
    if (call) {
        check_array(node, call);
        prmi_pending_finish(call, NULL);
    }
    return has_worked;
}

/* Of all threads, since a planning job may have its own. */
static double processor_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* Lets the running node finish what it has begun, and charges it with the time. */
static void end_turn(void)
{
    do {
        sidl_loop_turn();
        if (crowd.costs) {
            prmi_jobs_wait();
            sidl_loop_turn();
        }
    } while (serve(network_running));
    if (!crowd.costs)
        return;
    const double began = crowd.clock;
    crowd.clock = processor_seconds();
    crowd.costs[network_running].of[COST_SECONDS] += crowd.clock - began;
}

/* Has the nodes from `first` on do something, and then delivers until all is quiet. */
static void play(int first, void (*act)(int node))
{
    crowd.clock = processor_seconds();
    for (int node = first; node < 2 * crowd.ranks; node++) {
        network_running = node;
        act(node);
        end_turn();
    }
    while (network_deliver(0) != NETWORK_NOBODY)
        end_turn();
}

static struct sidl_channel *dial_rank(struct prmi_tree *tree, int32_t rank,
                                      const struct sidl_channel_handler *handler, void *context)
{
    const int from = network_running;
    const int to = from - tree->rank + rank;
    struct sidl_channel *far;
    struct sidl_channel *near = network_open(from, to, handler, context, &far);
    network_running = to;
    require(prmi_tree_accept(tree_of(to), far), "out of memory");
    network_running = from;
    return near;
}

static struct sidl_sink *take_opening(void *channel, const void *bytes, SIDL_UNUSED size_t size,
                                      SIDL_UNUSED size_t body_size)
{
    const struct prmi_opening opening = rank_read_opening(bytes);
    rank_greet(&crowd.servers[opening.callee].order, &crowd.servers[opening.callee].target, channel,
               &opening);
    return NULL;
}

static struct sidl_channel *dial_callee(const char *url, SIDL_UNUSED enum sidl_service service,
                                        const struct sidl_channel_handler *handler, void *context)
{
    static const struct sidl_channel_handler greeting = {take_opening, rank_hang_up};
    struct sidl_channel *far;
    struct sidl_channel *near =
        network_open(network_running, (int)strtol(url, NULL, 10), handler, context, &far);
    far->handler = &greeting;
    far->context = far;
    return near;
}

static void start_rank(int node)
{
    const int32_t rank = node % crowd.ranks;
    const bool is_callee = node < crowd.ranks;
    struct prmi_tree *tree = tree_of(node);
    if (is_callee) {
        crowd.servers[rank].target.object = crowd.model;
        prmi_order_start(&crowd.servers[rank].order);
    } else {
        prmi_tree_start(tree, &rank_caller_owner);
    }
    prmi_tree_place(tree, rank, crowd.ranks, PRMI_MOST_CHILDREN, 1U + is_callee);
    tree->dial = dial_rank;
    if (rank > 0)
        prmi_tree_join(tree, dial_rank(tree, tree->parent.rank, &prmi_tree_handler, &tree->parent));
    struct redist_part *part = holding_of(node).part;
    if (part)
        rank_set_part(is_callee ? &crowd.servers[rank].target.parts : &crowd.clients[rank].parts, part,
                      (struct common_part){"a", 1U + is_callee, crowd.ranks, crowd.scene->has_boxes});
}

static void connect_rank(int node)
{
    struct client *client = &crowd.clients[node - crowd.ranks];
    const struct prmi_opening opening = {
        {1}, .callers = crowd.ranks, .caller = node - crowd.ranks, .callees = crowd.ranks};
    client->caller = (struct prmi_caller){opening,       crowd.urls,  "scale.Model",
                                          "scale.Model", dial_callee, .tree = &client->tree};
    prmi_caller_connect(&client->caller);
}

static void send_header(int node)
{
    struct client *client = &crowd.clients[node - crowd.ranks];
    require_none(prmi_bytes_of(&client->caller.refusal));
    require(client->caller.is_connected, "a caller rank has not connected");
    const struct holding given = array_of(node);
    struct sidl_buffer shapes = {0};
    struct sidl_buffer message = {0};
    prmi_shape_put(&shapes, &given.shape);
    struct prmi_layout *layout =
        prmi_layout_create(crowd.entry->method, prmi_caller_party(&client->caller),
                           &(struct prmi_layout_source){&client->parts, .shapes = prmi_bytes_of(&shapes)});
    client->call = (struct prmi_call){crowd.entry, PRMI_NONBLOCKING, allocate(1, sizeof(struct sidl_buffer)),
                                      .lane = prmi_caller_lane(&client->caller, 0)};
    require(layout && client->call.lane && sidl_buffer_extend(&message, sizeof(struct prmi_call_head)),
            "out of memory");
    prmi_call_send(&client->call,
                   &(struct prmi_request){&message, 0, &(struct prmi_marks){0}, .layout = layout,
                                          .faults = &(struct sidl_buffer){0}});
    sidl_buffer_free(&message);
    sidl_buffer_free(&shapes);
}

static void require_success(const struct prmi_call *call)
{
    require_none(prmi_bytes_of(&call->lane->caller->faults));
    require_none(prmi_outcome_of(call->flags, prmi_bytes_of(call->reply)).faults);
}

static void send_pieces(int node)
{
    struct prmi_call *call = &crowd.clients[node - crowd.ranks].call;
    struct holding given = array_of(node);
    const struct redist_view views[2] = {
        {given.values, sizeof *given.values, .stride = {1, given.shape.length[0]}}};
    require_success(call);
    require(call->plan, "a caller rank has no plan");
    prmi_call_ship(call, views);
    prmi_call_let_go(call);
}

static void end_client(struct client *client)
{
    require_success(&client->call);
    require(prmi_call_is_over(&client->call) && crowd.served == crowd.ranks, "the call has not run");
    prmi_call_end(&client->call);
    sidl_buffer_free(client->call.reply);
    free(client->call.reply);
    prmi_caller_hang_up(&client->caller);
    prmi_tree_end(&client->tree);
    prmi_caller_free(&client->caller);
    prmi_parts_free(&client->parts);
}

static void end_crowd(void)
{
    sidl_BaseInterface ex;
    for (int32_t rank = 0; rank < crowd.ranks; rank++) {
        end_client(&crowd.clients[rank]);
        prmi_order_end(&crowd.servers[rank].order);
        prmi_parts_free(&crowd.servers[rank].target.parts);
        free(crowd.urls[rank]);
    }
    network_reset();
    prmi_entries_free(crowd.entry);
    scale_Model_deleteRef(crowd.model, &ex);
    free((void *)crowd.urls);
    free(crowd.clients);
    free(crowd.servers);
    memset(&crowd, 0, sizeof crowd);
}

static void start_crowd(const struct scene *scene, int32_t ranks)
{
    sidl_BaseInterface ex;
    require(ranks > 1 && ranks <= NETWORK_NODES / 2, "the network has no room for that many ranks");
    crowd.scene = scene;
    crowd.ranks = ranks;
    crowd.servers = allocate((size_t)ranks, sizeof *crowd.servers);
    crowd.clients = allocate((size_t)ranks, sizeof *crowd.clients);
    crowd.urls = (char **)allocate((size_t)ranks, sizeof *crowd.urls);
    crowd.model = scale_Model__create(&ex);
    require(!ex && prmi_entry_add(&crowd.entry, sidl_type_method(&scale_Model__type, scene->method), false),
            "out of memory");
    for (int32_t rank = 0; rank < ranks; rank++)
        require(asprintf(&crowd.urls[rank], "%d/id", rank) > 0, "out of memory");
}

struct costs *crowd_measure(const struct scene *scene, int32_t ranks)
{
    start_crowd(scene, ranks);
    struct costs *costs = crowd.costs = allocate(2 * (size_t)ranks, sizeof *costs);
    play(0, start_rank);
    play(ranks, connect_rank);
    play(ranks, send_header);
    for (int node = 0; node < 2 * ranks; node++) {
        costs[node].of[COST_BYTES] = (double)nodes[node].bytes;
        costs[node].of[COST_MESSAGES] = nodes[node].sent + nodes[node].received;
        costs[node].of[COST_MEMORY] = (double)nodes[node].most_held;
    }
    crowd.costs = NULL;
    play(ranks, send_pieces);
    end_crowd();
    return costs;
}

struct costs crowd_worst(const struct costs each[], int32_t ranks)
{
    struct costs worst = {0};
    for (int node = 0; node < 2 * ranks; node++)
        for (int cost = 0; cost < COSTS; cost++)
            worst.of[cost] = MAX(worst.of[cost], each[node].of[cost]);
    return worst;
}
