/* groups: four local members. groups URL URL URL URL: one on each of these servers.
 * groups parallel URL...: a member that lives on all the ranks of one server. */
#include <prmi.h>
#include <stdlib.h>
#include <string.h>

#include "sidl_rmi.h"
#include "team.h"
#include "tests/support/require.h"

enum { SIZE = 4 };

static sidl_BaseInterface ex;
static sidl_prmi_Group group;
static team_Integer members[SIZE];

static void threw(const char *type)
{
    if (ex && !SIDL_CATCH(ex, type))
        sidl_report_exception(ex);
    REQUIRE(SIDL_CATCH(ex, type));
    SIDL_CLEAR(ex);
}

static bool are(const int32_t got[], size_t count, const int32_t expected[])
{
    if (ex)
        sidl_report_exception(ex);
    return !ex && memcmp(got, expected, count * sizeof *got) == 0;
}

static bool hold(const int32_t expected[SIZE])
{
    int32_t values[SIZE];
    prmi_group_call(group, "get", &ex, prmi_gather(values, SIZE));
    return are(values, SIZE, expected);
}

static void broadcast_scatter_gather_and_reduce(void)
{
    int32_t results[10], best;
    prmi_group_call(group, "set", &ex, prmi_same(3));
    REQUIRE(hold((int32_t[]){3, 3, 3, 3}));
    const int32_t values[] = {100, 400, 200, 300}, more[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9};
    prmi_group_call(group, "set", &ex, prmi_each(values, SIZE));
    REQUIRE(hold(values));
    prmi_group_call(group, "get", &ex, prmi_reduce(PRMI_MAX, &best));
    REQUIRE(!ex && best == 400);
    prmi_group_call(group, "add", &ex, prmi_same(1000), prmi_each(more, 10), prmi_gather(results, 10));
    REQUIRE(are(results, 10, (int32_t[]){1100, 1401, 1202, 1303, 1104, 1405, 1206, 1307, 1108, 1409}));
    prmi_group_call(group, "add", &ex, prmi_each(more, 10), prmi_each(more, 10),
                    prmi_reduce(PRMI_SUM, &best));
    REQUIRE(!ex && best == 2500 + 90);
}

static void integers_fit_or_raise(void)
{
    const int32_t zeros[SIZE] = {0};
    int32_t terms[SIZE] = {INT32_MAX - 100, 0, -1200, 0}, total;
    prmi_group_call(group, "add", &ex, prmi_each(terms, SIZE), prmi_each(zeros, SIZE),
                    prmi_reduce(PRMI_SUM, &total));
    REQUIRE(!ex && total == INT32_MAX - 300);
    terms[2] = -899;
    prmi_group_call(group, "add", &ex, prmi_each(terms, SIZE), prmi_each(zeros, SIZE),
                    prmi_reduce(PRMI_SUM, &total));
    threw("sidl.prmi.MismatchException");
    REQUIRE(total == 0);
    prmi_group_call(group, "get", &ex, prmi_reduce(PRMI_PROD, &total));
    threw("sidl.prmi.MismatchException");
}

static void values_of_any_type(void)
{
    struct team_Pair__data pairs[SIZE];
    struct sidl_double__array *arrays[SIZE];
    char *texts[SIZE];
    int32_t raw[] = {5, 6};
    for (int i = 0; i < SIZE; i++)
        pairs[i] = (struct team_Pair__data){i, strdup("b")};
    prmi_group_call(group, "mix", &ex, prmi_same("a"), prmi_each(pairs, SIZE), prmi_gather(arrays, SIZE),
                    prmi_same(raw), prmi_same(2), prmi_each(members, SIZE), prmi_gather(texts, SIZE));
    REQUIRE(are(&pairs[1].id, 1, (int32_t[]){401}));
    for (int i = 0; i < SIZE; i++) {
        REQUIRE(strcmp(texts[i], "ab") == 0 && sidl_double__array_get1(arrays[i], 0) == 6 &&
                sidl_double__array_get1(arrays[i], 1) == pairs[i].id - i);
        free(texts[i]);
        free(pairs[i].text);
        sidl_double__array_deleteRef(arrays[i]);
    }
}

static void mistakes_call_nobody(void)
{
    int32_t few[] = {1, 2, 3};
    double wrong;
    prmi_group_call(group, "reset", &ex, prmi_same(1));
    threw("sidl.PreViolation");
    prmi_group_call(group, "set", &ex, prmi_same(1.0));
    threw("sidl.PreViolation");
    prmi_group_call(group, "set", &ex, prmi_same(1), prmi_same(1));
    threw("sidl.PreViolation");
    prmi_group_call(group, "set", &ex, prmi_each(few, 3));
    threw("sidl.PreViolation");
    prmi_group_call(group, "get", &ex, prmi_gather(few, 3));
    threw("sidl.PreViolation");
    prmi_group_call(group, "get", &ex, prmi_reduce(PRMI_SUM, &wrong));
    threw("sidl.PreViolation");
    REQUIRE(hold((int32_t[]){100, 400, 200, 300}));
}

static void ranks_have_no_gaps(void)
{
    sidl_prmi_Group other = sidl_prmi_Group__create(&ex);
    team_Seven seven = team_Seven__create(&ex);
    sidl_prmi_Group_removeAt(group, SIZE, &ex);
    threw("sidl.prmi.RankException");
    sidl_prmi_Group_getRank(group, (sidl_BaseInterface)seven, &ex);
    threw("sidl.prmi.RankException");
    REQUIRE(sidl_prmi_Group_isEmpty(other, &ex));
    sidl_prmi_Group_add(other, (sidl_BaseInterface)seven, &ex);
    sidl_prmi_Group_merge(other, group, &ex);
    sidl_prmi_Group_remove(other, (sidl_BaseInterface)members[1], &ex);
    int32_t values[SIZE];
    prmi_group_call(other, "get", &ex, prmi_gather(values, SIZE));
    REQUIRE(are(values, SIZE, (int32_t[]){7, 100, 200, 300}) &&
            sidl_prmi_Group_getRank(other, (sidl_BaseInterface)members[3], &ex) == 3);
    sidl_prmi_Group_clear(other, &ex);
    REQUIRE(sidl_prmi_Group_getSize(other, &ex) == 0);
    sidl_prmi_Group_deleteRef(other, &ex);
    team_Seven_deleteRef(seven, &ex);
}

static void the_others_finish_when_some_fail(bool is_remote)
{
    const int32_t values[] = {8, -1, 6, is_remote ? 999 : -1};
    double halves[SIZE];
    int rank;
    prmi_group_call(group, "set", &ex, prmi_each(values, SIZE));
    prmi_group_call(group, "halve", &ex, prmi_gather(halves, SIZE));
    REQUIRE(halves[0] == 4 && halves[2] == 3 && prmi_cause_count(ex) == 2);
    REQUIRE(SIDL_CATCH(prmi_cause(ex, 1, &rank),
                       is_remote ? "sidl.prmi.PeerLostException" : "sidl.SIDLException") &&
            rank == 3);
    threw("sidl.SIDLException");
}

static void with_a_parallel_member(int count, char **words)
{
    struct sidl_string__array *urls = sidl_string__array_create1dInit(count, words),
                              *types = sidl_string__array_create1dInit(1, (char *[]){"team.Nope"});
    sidl_rmi_ProtocolFactory_createParallelInstance(urls, types, &ex);
    threw("sidl.rmi.ObjectDoesNotExistException");
    sidl_string__array_set1(types, 0, "team.Integer");
    sidl_rmi_InstanceHandle alone = sidl_rmi_ProtocolFactory_createIndependentInstance(urls, types, &ex);
    REQUIRE(!ex && sidl_rmi_InstanceHandle_close(alone, &ex));
    sidl_rmi_InstanceHandle_deleteRef(alone, &ex);
    members[0] = team_Integer__createParallel(urls, &ex);
    members[1] = team_Integer__create(&ex);
    for (int i = 0; i < 2; i++) {
        sidl_prmi_Group_add(group, (sidl_BaseInterface)members[i], &ex);
        team_Integer_deleteRef(members[i], &ex);
    }
    int32_t ranks[2];
    prmi_group_call(group, "ranks", &ex, prmi_gather(ranks, 2));
    REQUIRE(are(ranks, 2, (int32_t[]){count, 1}));
    sidl_string__array_deleteRef(urls);
    sidl_string__array_deleteRef(types);
}

static void create_and_call_by_hand(const char *url)
{
    int32_t value = -1;
    sidl_rmi_InstanceHandle handle = sidl_rmi_ProtocolFactory_createInstance(url, "team.Seven", &ex);
    REQUIRE(!ex);
    sidl_rmi_Invocation invocation = sidl_rmi_InstanceHandle_createInvocation(handle, "get", &ex);
    REQUIRE(!ex);
    sidl_rmi_Response response = sidl_rmi_Invocation_invokeMethod(invocation, &ex);
    REQUIRE(!ex);
    sidl_rmi_Response_unpackInt(response, "_retval", &value, &ex);
    REQUIRE(!ex && value == 7);
    sidl_rmi_Response_deleteRef(response, &ex);
    sidl_rmi_Invocation_deleteRef(invocation, &ex);
    sidl_rmi_InstanceHandle_deleteRef(handle, &ex);
}

static void with_four_members(char **urls)
{
    if (*urls)
        create_and_call_by_hand(*urls);
    for (int i = 0; i < SIZE; i++) {
        members[i] = *urls ? team_Integer__createRemote(urls[i], &ex) : team_Integer__create(&ex);
        sidl_prmi_Group_add(group, (sidl_BaseInterface)members[i], &ex);
        REQUIRE(!ex);
    }
    broadcast_scatter_gather_and_reduce();
    integers_fit_or_raise();
    values_of_any_type();
    mistakes_call_nobody();
    ranks_have_no_gaps();
    the_others_finish_when_some_fail(*urls);
    for (int i = 0; i < SIZE; i++)
        team_Integer_deleteRef(members[i], &ex);
}

int main(int argc, char **argv)
{
    group = sidl_prmi_Group__create(&ex);
    if (argc > 1 && strcmp(argv[1], "parallel") == 0)
        with_a_parallel_member(argc - 2, argv + 2);
    else
        with_four_members(argv + 1);
    sidl_prmi_Group_deleteRef(group, &ex);
    REQUIRE(!ex);
    prmi_finalize(&ex);
    REQUIRE(!ex);
    return 0;
}
