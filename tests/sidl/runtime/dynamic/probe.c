/* What an interpreter does: it serves dyn.Probe by one function, and calls it by the server's description. */
#include <prmi_binding.h>

#include "field.h"

enum { CALLERS = 2, SMALL = 3, LARGE = 200 };

static sidl_BaseInterface ex;

static double weight_of(const struct sidl_double__array *u, int32_t shift)
{
    double sum = 0;
    for (int32_t i = sidlLower(u, 0); i <= sidlUpper(u, 0); i++)
        for (int32_t j = sidlLower(u, 1); j <= sidlUpper(u, 1); j++)
            sum += sidlArrayElem2(u, i, j) * (1 + i + shift + 3 * j);
    return sum;
}

static void call_back(void *object, const char *name, void *result, sidl_BaseInterface *thrown)
{
    prmi_invoke(object, sidl_type_method(sidl_object_type(object), name), (void *[]){result}, NULL, thrown);
}

static void probe(SIDL_UNUSED void *self, const struct sidl_method *method, void *const args[],
                  sidl_BaseInterface *thrown)
{
    static double kept;
    void *given = method->count > 0 ? *(void **)args[0] : NULL;
    void *result = args[method->count];
    char *name = NULL;
    if (strcmp(method->name, "keep") == 0)
        kept = weight_of(given, 0);
    else if (strcmp(method->name, "kept") == 0)
        *(double *)result = kept;
    else if (strcmp(method->name, "ask") == 0)
        call_back(given, "name", result, thrown);
    else if (strcmp(method->name, "askLater") == 0)
        call_back(given, "name", (void *)&name, thrown);
    else if (strcmp(method->name, "twiceOf") == 0)
        call_back(given, "twice", result, thrown);
    else if (strcmp(method->name, "expect") != 0)
        *(double *)result = weight_of(given, 0);
    else if (weight_of(given, 0) != *(double *)args[1])
        sidl_raise(thrown, "dyn.Refused", "another weight");
    free(name);
}

void publish_probe(void)
{
    load("./libprobe.so");
    const struct sidl_type *type =
        make_class("dyn.AnyProbe", &sidl_BaseClass__type, sidl_type_by_name("dyn.Probe"), NULL,
                   (struct sidl_dynamic_class){.dispatch = probe});
    void *object;
    CHECK(object = sidl_create(type, NULL, &ex));
    prmi_publish(object, "probe", &ex);
    CHECK(true);
    sidl_release(object);
}

static void call(void *proxy, const char *name, void *const args[])
{
    prmi_invoke(proxy, method_of(proxy, name), args, NULL, &ex);
    CHECK(true);
}

static bool weighs_in_both_modes(void *proxy, const char *name, void *u, double expected)
{
    double now, later;
    call(proxy, name, (void *[]){&u, &now});
    sidl_rmi_Ticket ticket;
    CHECK(ticket = prmi_send(proxy, method_of(proxy, name), (void *[]){&u, NULL}, &ex));
    prmi_receive(proxy, method_of(proxy, name), ticket, (void *[]){NULL, &later}, NULL, &ex);
    sidl_release(ticket);
    return now == expected && later == expected;
}

/* Each caller has n rows of n, with the same values. */
static void check_strides(void *proxy, int32_t n, int32_t rank)
{
    static double memory[2 * LARGE * LARGE];
    for (size_t i = 0; i < sizeof memory / sizeof *memory; i++)
        memory[i] = (double)(i % 101);
    const int32_t strides[][2] = {{0, 0}, {0, 1}, {1, 0}, {0, -1}, {-1, n}, {1, -n}, {-n, 1}, {-n, -1}};
    for (size_t i = 0; i < sizeof strides / sizeof *strides; i++) {
        void *u = sidl_array_borrow(sidl_double_array, memory + n * n, 2, (int32_t[]){rank * n, 0},
                                    (int32_t[]){rank * n + n - 1, n - 1}, strides[i]);
        double own = weight_of(u, 0), all = 0, kept;
        for (int32_t other = 0; other < CALLERS; other++)
            all += weight_of(u, (other - rank) * n);
        CHECK(weighs_in_both_modes(proxy, "weigh", u, all) &&
              weighs_in_both_modes(proxy, "weighWhole", u, own));
        call(proxy, "keep", (void *[]){&u, NULL});
        call(proxy, "expect", (void *[]){&u, &own, NULL});
        call(proxy, "kept", (void *[]){&kept});
        prmi_flush(proxy, &ex);
        CHECK(kept == all);
        sidl__array_deleteRef(u);
    }
}

static void check_part(void *field, int32_t rank)
{
    sidl_prmi_ParallelArrayPart part = sidl_prmi_ParallelArrayPart__create(&ex);
    sidl_prmi_ParallelArrayPart_setPartToBlock(part, 0, &ex);
    prmi_set_part(field, "ramp._retval", part, &ex);
    CHECK(true);
    struct sidl_double__array *u;
    call(field, "ramp", (void *[]){&(int64_t){LENGTH}, &u});
    const int32_t share = LENGTH / CALLERS;
    CHECK(sidlLength(u, 0) == share && *u->d_firstElement == rank * share);
    sidl_double__array_deleteRef(u);
    prmi_set_part(field, "ramp._retval", NULL, &ex);
    sidl_release(part);
}

static void check_group(void *field)
{
    int32_t level;
    sidl_prmi_Group group = sidl_prmi_Group__create(&ex);
    sidl_prmi_Group_add(group, field, &ex);
    prmi_group_call(group, "level", &ex, prmi_gather(&level, 1));
    CHECK(level == FIELD_LEVEL);
    sidl_release(group);
}

static int questions;

static void answer(SIDL_UNUSED void *self, SIDL_UNUSED const struct sidl_method *method, void *const args[],
                   SIDL_UNUSED sidl_BaseInterface *thrown)
{
    questions++;
    *(char **)args[0] = sidl_String_strdup("me");
}

static void check_arguments(void *proxy, void *field, void *named)
{
    char *name;
    int32_t twice;
    call(proxy, "ask", (void *[]){&named, &name});
    CHECK(strcmp(name, "me") == 0);
    free(name);
    void *heir = create_heir("dyn.Passed", "dyn.Base");
    call(proxy, "twiceOf", (void *[]){&heir, &twice});
    CHECK(twice == 2002);
    CHECK(!prmi_is_joint_call(heir, method_of(proxy, "ask")));
    sidl_release(heir);
    call(proxy, "ask", (void *[]){&field, &name});
    CHECK(strcmp(name, "name") == 0);
    free(name);
    call(proxy, "twiceOf", (void *[]){&field, &twice});
    CHECK(twice == 2 * FIELD_LEVEL);
}

/* One rank settles alone, with a proxy that it has released and one that has a failure. */
static void check_settling(void *proxy, void *named)
{
    char *url;
    void *ordinary = NULL;
    CHECK((url = sidl_rmi_url(proxy, &ex)) &&
          (ordinary = sidl_rmi_connect(&sidl_BaseInterface__type, url, &ex)));
    CHECK(!prmi_is_joint_call(ordinary, method_of(ordinary, "ask")) && !sidl_object_owner(ordinary));
    void *u = sidl_double__array_create2dCol(0, 0);
    const int before = questions;
    call(ordinary, "askLater", (void *[]){&named, NULL});
    sidl_release(ordinary);
    call(proxy, "expect", (void *[]){&u, &(double){1}, NULL});
    CHECK(questions == before);
    prmi_settle();
    CHECK(questions == before + 1);
    sidl__array_deleteRef(u);
    free(url);
}

void check_probe(void *field)
{
    int rank;
    void *proxy, *named;
    MPI_Comm_rank(prmi_comm(), &rank);
    CHECK(proxy = sidl_parallel_connect_named(&sidl_BaseInterface__type, "probe", &ex));
    CHECK(prmi_is_joint_call(proxy, method_of(proxy, "weigh")) &&
          !prmi_is_joint_call(NULL, method_of(proxy, "weigh")));
    CHECK(!prmi_is_joint_call(proxy, method_of(proxy, "weighWhole")));
    check_strides(proxy, SMALL, rank);
    check_strides(proxy, LARGE, rank);
    check_part(field, rank);
    check_group(field);

    load("./libbase.so");
    field_define();
    const struct sidl_type *type = make_class("dyn.Me", &sidl_BaseClass__type, sidl_type_by_name("dyn.Named"),
                                              NULL, (struct sidl_dynamic_class){.dispatch = answer});
    CHECK(named = sidl_create(type, NULL, &ex));
    check_arguments(proxy, field, named);
    if (rank == 1)
        check_settling(proxy, named);
    prmi_flush(proxy, &ex);
    CHECK(rank == 0 || raised(&ex, "dyn.Refused", "another weight"));
    sidl_release(named);
    sidl_release(proxy);
}
