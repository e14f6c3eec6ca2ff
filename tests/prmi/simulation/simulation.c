/* The real state machines of callers and callees, under a seeded scheduler with mismatches, changing layouts
 * and counts of records, methods that fail, and losses at any moment. */
#include <stdio.h>

#include "prmi/planning/job.h"
#include "prmi/tree/neighbour.h"
#include "sidl/runtime/object/object.h"
#include "tests/prmi/simulation/world.h"
#include "tests/support/runner.h"

struct world world;

void world_check(bool holds, const char *text, const char *file, unsigned line)
{
    if (holds)
        return;
    printf("simulation seed %llu\n", (unsigned long long)world.seed);
    CU_assertImplementation(CU_FALSE, line, text, file, "", CU_TRUE);
}

void world_wake(int first, int count)
{
    for (int node = first; node < first + count; node++) {
        if (!world.is_awake[node])
            world.awake[world.awake_count++] = node;
        world.is_awake[node] = true;
    }
}

void world_join(struct prmi_tree *(*tree_of)(int node), int root, int rank, int size)
{
    struct prmi_tree *tree = tree_of(root + rank);
    prmi_tree_place(tree, rank, size, world.fan_out, (uint64_t)root + 1);
    if (rank == 0)
        return;
    struct sidl_channel *far;
    const int parent = root + tree->parent.rank;
    struct sidl_channel *near = network_open(root + rank, parent, &prmi_tree_handler, &tree->parent, &far);
    prmi_tree_accept(tree_of(parent), far);
    prmi_tree_join(tree, near);
    while (network_deliver(random_fraction(&world.random)) >= 0)
        continue;
}

/* A steady proxy mostly repeats its last call's layout and method, so that plans are used again. */
static struct planned_call plan_call(int callers, struct planned_call *last, size_t steadiness)
{
    struct random *random = &world.random;
    if (random_one_in(random, steadiness))
        last->layout = (int)random_below(random, LAYOUTS);
    if (random_one_in(random, (steadiness + 1) / 2))
        last->method = (enum method)random_below(random, random_one_in(random, 3) ? FETCH : METHODS);
    struct planned_call call = {(enum prmi_mode)random_below(random, 3), last->method, .thrower = -1,
                                .odd_rank = -1, .layout = last->layout};
    if (method_facts[call.method].result != NO_PARAM && call.mode == PRMI_ONEWAY)
        call.method--;
    if (method_facts[call.method].result != NO_PARAM && random_one_in(random, 4))
        call.thrower = (int)random_below(random, (size_t)world.callees);
    if (call.method != SCATTER && callers > 1 && random_one_in(random, 8))
        call.odd_rank = (int)random_below(random, (size_t)callers);
    if (call.method != SCATTER && random_one_in(random, 2 * steadiness))
        call.partition = (int)random_between(random, 1, PARTITIONS - 1);
    return call;
}

static void start_proxy(int callers, bool is_aligned)
{
    struct random *random = &world.random;
    struct proxy *proxy = &world.proxies[world.proxy_count++];
    const size_t steadiness = (size_t)random_between(random, 1, 6);
    struct planned_call last = {.method = (enum method)random_below(random, METHODS)};
    *proxy = (struct proxy){callers, is_aligned ? MOST_CALLS : (int)random_between(random, 1, MOST_CALLS),
                            .window = (uint64_t)random_between(random, 1, MOST_CALLS)};
    proxy->fetches_blocks = callers * world.callees > MOST_CALLEES || random_one_in(random, 2);
    for (int i = 0; i < proxy->count; i++) {
        proxy->calls[i] = is_aligned
                              ? (struct planned_call){PRMI_SYNCHRONOUS, SPREAD, .thrower = -1, .odd_rank = -1}
                              : plan_call(callers, &last, steadiness);
        proxy->calls[i].proxy = proxy;
        proxy->calls[i].number = i;
    }
    callers_start(proxy);
}

static void kill_any(void)
{
    const bool is_callee = random_one_in(&world.random, 3);
    const int node = is_callee ? (int)random_below(&world.random, (size_t)world.callees)
                               : world.callees + (int)random_below(&world.random, (size_t)world.client_count);
    network_kill(node, random_next(&world.random));
    world.has_lost_callee |= is_callee;
    if (!is_callee)
        world.clients[node - world.callees].proxy->has_loss = true;
    world_wake(0, world.callees);
}

static bool step(int node)
{
    return !nodes[node].is_dead && (node < world.callees ? callee_step(&world.servers[node])
                                                         : caller_step(&world.clients[node - world.callees]));
}

static bool step_any(void)
{
    if (world.awake_count == 0)
        return false;
    const size_t place = random_below(&world.random, (size_t)world.awake_count);
    const int node = world.awake[place];
    if (!step(node)) {
        world.is_awake[node] = false;
        world.awake[place] = world.awake[--world.awake_count];
    }
    return true;
}

static bool deliver(void)
{
    const int node = network_deliver(random_fraction(&world.random));
    world_wake(node, node >= 0);
    return node >= 0;
}

/* The nodes' deferred tasks may send, or give any of them something to do. */
static bool run_tasks(void)
{
    bool has_moved = false;
    prmi_jobs_wait();
    sidl_loop_turn();
    for (int node = 0; node < world.callees + world.client_count; node++) {
        if (step(node)) {
            world_wake(node, 1);
            has_moved = true;
        }
    }
    return has_moved || deliver();
}

/* Until nothing can happen any more. */
static void play(int64_t steps_to_loss)
{
    world_wake(world.callees, world.client_count);
    for (bool has_moved = true; has_moved;) {
        if (steps_to_loss-- == 0)
            kill_any();
        if (random_one_in(&world.random, 16))
            sidl_loop_turn();
        has_moved = (random_one_in(&world.random, 2) ? deliver() || step_any() : step_any() || deliver()) ||
                    run_tasks();
    }
    callers_check_end();
    callees_check_end();
}

static void clear_world(void)
{
    callers_clear();
    callees_clear();
    prmi_entries_free(world.entries);
    network_reset();
}

static void begin_world(uint64_t seed, int callees, int fan_out, world_Subject subject)
{
    memset(&world, 0, sizeof world);
    world.seed = world.random.state = seed;
    world.callees = callees;
    world.fan_out = fan_out;
    for (int i = 0; i < METHODS; i++)
        world.methods[i] = prmi_entry_add(
            &world.entries, sidl_type_method(&world_Subject__type, method_facts[i].name), false);
    callees_start(subject);
}

static void simulate(int rounds, int least_callees, int most_callees, int most_callers)
{
    sidl_BaseInterface ex;
    world_Subject subject = world_Subject__create(&ex);
    struct random seeds = random_start();
    sidl_loop_lock();
    for (int round = 0; round < rounds; round++) {
        const uint64_t seed = random_next(&seeds);
        begin_world(seed, (int)random_between(&seeds, least_callees, most_callees),
                    round % 3 == 0 ? PRMI_MOST_CHILDREN : 1 + round % 3, subject);
        for (int64_t left = random_between(&world.random, 1, MOST_PROXIES); left > 0; left--)
            start_proxy((int)random_between(&world.random, 1, most_callers), false);
        /* The early losses fall among the connections. */
        const int64_t latest =
            (random_one_in(&world.random, 3) ? 6 : 120) * (world.callees + world.client_count);
        play(random_one_in(&world.random, 2) ? random_between(&world.random, 0, latest) : -1);
        clear_world();
    }
    sidl_loop_unlock();
    world_Subject_deleteRef(subject, &ex);
    CU_PASS("every round kept the promises");
    test_keep_descriptors();
}

TEST(small_cohorts_keep_one_order_and_all_or_none_and_end)
{
    simulate(2000, 1, 7, 6);
}

TEST(so_do_trees_of_several_levels)
{
    simulate(20, 30, 200, 24);
}

TEST_WITH_TIMEOUT(so_do_64_callers_of_1024_callees, 240)
{
    simulate(2, MOST_CALLEES, MOST_CALLEES, MOST_CALLERS);
}

TEST(aligned_blocks_need_few_links_and_messages)
{
    static const int sizes[][2] = {{64, 1024}, {64, 64}, {64, 4}, {1, 256}};
    sidl_BaseInterface ex;
    world_Subject subject = world_Subject__create(&ex);
    sidl_loop_lock();
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        const int callers = sizes[i][0], callees = sizes[i][1],
                  scale = PRMI_MOST_CHILDREN + callers / callees + callees / callers;
        begin_world(i, callees, PRMI_MOST_CHILDREN, subject);
        start_proxy(callers, true);
        play(-1);
        for (int node = 0; node < callers + callees; node++)
            CU_ASSERT(nodes[node].remotes <= scale + 1 && nodes[node].sent <= 3 * scale * MOST_CALLS);
        clear_world();
    }
    sidl_loop_unlock();
    world_Subject_deleteRef(subject, &ex);
    test_keep_descriptors();
}
