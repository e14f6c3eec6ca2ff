/* The callee ranks. Each method but the relaxed one holds a barrier, as one with an MPI collective does. */
#include <stdio.h>

#include "prmi/callee/departure.h"
#include "prmi/callee/dispatch/finish.h"
#include "prmi/callee/dispatch/from_callers.h"
#include "prmi/callee/dispatch/from_tree.h"
#include "prmi/callee/dispatch/next.h"
#include "prmi/callee/dispatch/pick.h"
#include "prmi/callee/session.h"
#include "prmi/tree/neighbour.h"
#include "sidl/runtime/object/object.h"
#include "tests/prmi/simulation/world.h"

void impl_sim_Subject_plain(SIDL_UNUSED sim_Subject self, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
}

void impl_sim_Subject_spread(sim_Subject self, SIDL_UNUSED struct sidl_long__array *a,
                             sidl_BaseInterface *_ex)
{
    impl_sim_Subject_plain(self, _ex);
}

void impl_sim_Subject_scatter(sim_Subject self, SIDL_UNUSED struct sidl_long__array *a,
                              sidl_BaseInterface *_ex)
{
    impl_sim_Subject_plain(self, _ex);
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

const struct sidl_channel_handler callee_greeting = {take_opening, hang_up};

/* Where a rank's part begins. */
static int64_t border(int partition, int64_t rank)
{
    const int64_t size = world.callees, spare = LENGTH - size;
    return rank + (partition == 1 ? spare * rank * rank / (size * size)
                                  : spare - spare * (size - rank) * (size - rank) / (size * size));
}

/* As prmi_set_part does. */
static void set_partition(struct server *server, int partition)
{
    const int rank = server->order.tree.rank;
    struct redist_error error;
    struct redist_part *part = redist_part_create();
    CHECK(
        redist_part_add_range(part, 0, border(partition, rank), border(partition, rank + 1) - 1, 1, &error));
    struct prmi_setting *setting = malloc(sizeof *setting);
    *setting = (struct prmi_setting){
        1, strdup("a"), redist_seal(part), (uint64_t)partition, world.callees, .has_rules = true};
    prmi_parts_set(&server->target.parts, setting);
    server->partition = partition;
    for (struct prmi_session *session = server->order.sessions; session; session = session->hh.next)
        prmi_session_tell(session, (struct prmi_header){.kind = PRMI_STALE}, (struct sidl_reader){0});
}

static struct planned_call *planned_of(const struct prmi_pending *call)
{
    return &world.proxies[call->lane->session->uuid[0]].calls[call->sequence];
}

static void check_array(const struct server *server, const struct prmi_pending *call)
{
    struct planned_call *planned = planned_of(call);
    const struct sidl_long__array *a = (void *)call->receiver.arrays[0];
    const int32_t lower = sidl_long__array_lower(a, 0), upper = sidl_long__array_upper(a, 0);
    for (int32_t i = lower; i <= upper; i++) {
        CHECK(sidlArrayElem1(a, i) == element_of(call->sequence, i));
        planned->elements++;
        planned->index_sum += i;
    }
    if (planned->method == SPREAD && server->partition)
        CHECK(lower == border(server->partition, server->order.tree.rank) &&
              upper + 1 == border(server->partition, server->order.tree.rank + 1));
}

static void enter_method(struct server *server, struct prmi_pending *call)
{
    struct planned_call *planned = planned_of(call);
    const int proxy = call->lane->session->uuid[0];
    int *next = &server->next[proxy];
    while (*next < (int)call->sequence && world.proxies[proxy].calls[*next].odd_rank >= 0)
        ++*next;
    CHECK(planned->odd_rank < 0 && (*next)++ == (int)call->sequence);
    if (planned->method != SCATTER) {
        struct planned_call **place = &world.order[server->position++];
        CHECK(!*place || *place == planned);
        *place = planned;
    }
    if (planned->method != PLAIN)
        check_array(server, call);
    if (planned->partition)
        set_partition(server, planned->partition);
    server->running = call;
    if (++planned->runs == world.callees)
        world_wake(0, world.callees);
}

bool callee_step(struct server *server)
{
    if (server->running) {
        const struct planned_call *planned = planned_of(server->running);
        if (planned->method != SCATTER && planned->runs < world.callees && !world.has_lost_callee)
            return false;
        prmi_pending_finish(server->running, NULL);
        server->running = NULL;
        return true;
    }
    const struct prmi_filter filter = {.runs_early = true};
    struct prmi_next next = {0};
    if (prmi_order_next(&server->order, &filter, &next) == PRMI_WORK_NONE)
        return server->order.tree.rank == 0 && !prmi_faulty(&server->order.tree.broken) &&
               prmi_order_pick(&server->order, &filter);
    if (next.call)
        enter_method(server, next.call);
    sidl_release(next.object);
    return true;
}

static struct prmi_tree *tree_of(int node)
{
    return &world.servers[node].order.tree;
}

static struct sidl_channel *dial(struct prmi_tree *tree, int32_t rank,
                                 const struct sidl_channel_handler *handler, void *context)
{
    struct sidl_channel *far;
    struct sidl_channel *near = network_open(tree->rank, rank, handler, context, &far);
    if (!nodes[rank].is_dead)
        prmi_tree_accept(tree_of(rank), far);
    return near;
}

void callees_start(sim_Subject subject)
{
    for (int rank = 0; rank < world.callees; rank++) {
        CHECK(asprintf(&world.urls[rank], "%d/id", rank) > 0);
        world.servers[rank].target.object = subject;
        prmi_order_start(&world.servers[rank].order);
        world.servers[rank].order.tree.dial = dial;
        world_join(tree_of, 0, rank, world.callees);
    }
}

static void check_call(const struct proxy *proxy, const struct planned_call *call)
{
    const int64_t count = call->elements;
    if (call->runs < world.callees)
        CHECK(call->odd_rank >= 0 ? call->runs == 0
                                  : proxy->has_loss && (call->runs == 0 || call->method == SCATTER));
    else if (call->method != PLAIN)
        CHECK((count == LENGTH || (count == LENGTH + MORE && call->layout == LAYOUTS - 1)) &&
              call->index_sum == count * (count - 1) / 2);
}

void callees_check_end(void)
{
    for (int rank = 0; rank < world.callees; rank++) {
        const struct server *server = &world.servers[rank];
        CHECK(nodes[rank].is_dead ||
              (world.has_lost_callee ? prmi_faulty(&server->order.tree.broken)
                                     : !server->order.sessions && !server->target.proxies));
    }
    for (int proxy = 0; proxy < world.proxy_count && !world.has_lost_callee; proxy++)
        for (int call = 0; call < world.proxies[proxy].count; call++)
            check_call(&world.proxies[proxy], &world.proxies[proxy].calls[call]);
}

void callees_clear(void)
{
    for (int rank = 0; rank < world.callees; rank++) {
        struct server *server = &world.servers[rank];
        if (server->running)
            prmi_pending_finish(server->running, NULL);
        sidl_loop_turn();
        prmi_order_end(&server->order);
        prmi_parts_free(&server->target.parts);
        free(world.urls[rank]);
    }
}
