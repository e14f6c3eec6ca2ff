/* The callee ranks. Each method but the relaxed one holds a barrier, as one with an MPI collective does. */
#include <stdio.h>

#include "prmi/callee/departure.h"
#include "prmi/callee/dispatch/finish.h"
#include "prmi/callee/dispatch/from_tree.h"
#include "prmi/callee/session.h"
#include "prmi/plan/shape.h"
#include "prmi/tree/neighbour.h"
#include "tests/prmi/simulation/arrays.h"

static struct sidl_sink *take_opening(void *channel, const void *bytes, SIDL_UNUSED size_t size,
                                      SIDL_UNUSED size_t body_size)
{
    const struct prmi_opening opening = rank_read_opening(bytes);
    struct server *server = &world.servers[opening.callee];
    rank_greet(&server->order, &server->target, channel, &opening);
    return NULL;
}

const struct sidl_channel_handler callee_greeting = {take_opening, rank_hang_up};

static void set_partition(struct server *server, int partition)
{
    set_callees_parts(&server->target.parts, partition, server->order.tree.rank);
    server->partition = partition;
    for (struct prmi_session *session = server->order.sessions; session; session = session->hh.next)
        prmi_session_tell(session, (struct prmi_header){.kind = PRMI_STALE}, (struct sidl_reader){0});
}

static struct planned_call *planned_of(const struct prmi_pending *call)
{
    return &world.proxies[call->lane->session->uuid[0]].calls[call->sequence];
}

static void check_array(const struct server *server, struct prmi_pending *call)
{
    struct planned_call *planned = planned_of(call);
    const struct method_facts *facts = &method_facts[planned->method];
    CHECK(prmi_receiver_finish(&call->receiver, &call->result.faults));
    const struct sidl_long__array *array = (void *)call->receiver.arrays[facts->given];
    const struct sidl_int__array *owners = (void *)call->receiver.arrays[0];
    const int32_t lower = sidl_long__array_lower(array, 0), count = sidl_long__array_length(array, 0);
    struct indices wanted;
    const bool is_known = find_received(planned, server->order.tree.rank, server->partition, &wanted);
    CHECK(!is_known ||
          (count == wanted.count && (count == 0 || facts->gives == GIVES_LISTS || lower == wanted.lower)));
    for (int32_t i = 0; i < count; i++) {
        const int64_t index = is_known ? wanted.each[i] : lower + i;
        CHECK(sidlArrayElem1(array, lower + i) == element_of(planned, index));
        CHECK(facts->gives != GIVES_ROUTED || sidlArrayElem1(owners, i) == owner_of(planned, index));
        planned->elements++;
        planned->index_sum += index;
    }
}

/* A result that is like an argument knows its global bounds in some calls, as one from prmi_new_array does.
 */
static struct redist_shape shape_of_result(const struct server *server, const struct prmi_pending *call)
{
    const struct planned_call *planned = planned_of(call);
    const int given = method_facts[planned->method].given;
    if (given == NO_PARAM) {
        struct indices offered;
        find_offered(planned, server->order.tree.rank, &offered);
        return (struct redist_shape){1, .lower = {offered.lower}, .length = {offered.count}};
    }
    if (planned->layout % 4 < 2)
        return prmi_shape_of(call->receiver.arrays[given]);
    struct redist_shape shape = *redist_plan_shape(call->plan->there->slots[given].plan);
    shape.has_global = true;
    return shape;
}

static void give_result(struct server *server, struct prmi_pending *call)
{
    const struct planned_call *planned = planned_of(call);
    const struct method_facts *facts = &method_facts[planned->method];
    const struct redist_shape shape = shape_of_result(server, call);
    struct sidl__array *array =
        prmi_array_create(&call->entry->method->params[facts->result], &shape, false, &call->result.faults);
    const struct redist_view view = prmi_view_of(array);
    const int64_t *given =
        facts->given == NO_PARAM ? NULL : prmi_view_of(call->receiver.arrays[facts->given]).first;
    for (int64_t i = 0; i < shape.length[0]; i++)
        ((int64_t *)view.first)[i] = ~(given ? given[i] : element_of(planned, shape.lower[0] + i));
    call->views = calloc(MOST_PARAMS, sizeof *call->views + sizeof *call->arrays);
    call->arrays = (struct sidl__array **)(void *)(call->views + MOST_PARAMS);
    call->arrays[facts->result] = array;
    call->views[facts->result] = view;
    prmi_shape_put(&server->shapes, &shape);
}

static void leave_method(struct server *server)
{
    prmi_pending_finish(server->running, &server->shapes);
    server->running = NULL;
    sidl_buffer_free(&server->shapes);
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
    if (method_facts[planned->method].given != NO_PARAM)
        check_array(server, call);
    if (planned->thrower == server->order.tree.rank)
        prmi_fault_say(&call->result.faults, PRMI_FAULT_USAGE, THROWN);
    else if (method_facts[planned->method].result != NO_PARAM)
        give_result(server, call);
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
        leave_method(server);
        return true;
    }
    struct prmi_pending *call;
    const bool has_worked = rank_serve(&server->order, &call);
    if (call)
        enter_method(server, call);
    return has_worked;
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

void callees_start(world_Subject subject)
{
    for (int rank = 0; rank < world.callees; rank++) {
        CHECK(asprintf(&world.urls[rank], "%d/id", rank) > 0);
        world.servers[rank].target.object = subject;
        prmi_order_start(&world.servers[rank].order);
        world.servers[rank].order.tree.dial = dial;
        set_callees_parts(&world.servers[rank].target.parts, 0, rank);
        world_join(tree_of, 0, rank, world.callees);
    }
}

static void check_call(const struct proxy *proxy, const struct planned_call *call)
{
    const int64_t count = call->elements;
    if (call->runs < world.callees)
        CHECK(call->odd_rank >= 0 ? call->runs == 0
                                  : proxy->has_loss && (call->runs == 0 || call->method == SCATTER));
    else if (method_facts[call->method].gives == GIVES_BLOCKS)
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
            leave_method(server);
        sidl_loop_turn();
        prmi_order_end(&server->order);
        prmi_parts_free(&server->target.parts);
        free(world.urls[rank]);
    }
}
