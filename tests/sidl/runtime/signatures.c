/* Both programs of signatures.sh. The client calls every method of t.C twice, with zeros, and prints what it
 * hears. */
#include <prmi.h>
#include <sidl_BaseException.h>
#include <sidl_ClassInfo.h>
#include <sidl_Exception.h>
#include <stdlib.h>

#include "tests/support/require.h"

/* From the stubs that the script generates. */
extern const struct sidl_type t_C__type;

static sidl_BaseInterface ex;

static void tell(const char *way, const char *method)
{
    if (!ex) {
        printf("%s %s: ran\n", way, method);
        return;
    }
    sidl_BaseInterface other;
    sidl_ClassInfo info = sidl_BaseInterface_getClassInfo(ex, &other);
    char *name = sidl_ClassInfo_getName(info, &other);
    char *note = sidl_BaseException_getNote((sidl_BaseException)ex, &other);
    printf("%s %s: %s: %s\n", way, method, name, note);
    free(name);
    free(note);
    sidl_ClassInfo_deleteRef(info, &other);
    SIDL_CLEAR(ex);
}

static void call_each(void *proxy, const char *way, unsigned skipped_flags, bool tells)
{
    for (size_t i = 0; i < 2 * (size_t)t_C__type.method_count; i++) {
        const struct sidl_method *method = &t_C__type.methods[i % t_C__type.method_count];
        max_align_t zeros[4][8] = {0};
        if (method->flags & skipped_flags)
            continue;
        method->thunk(proxy, (void *[]){zeros[0], zeros[1], zeros[2], zeros[3]}, &ex);
        if (tells)
            tell(way, method->name);
        else
            SIDL_CLEAR(ex);
    }
}

static void run_client(void)
{
    int rank;
    MPI_Comm_rank(prmi_comm(), &rank);
    sidl_BaseInterface parallel = sidl_parallel_connect_named(&t_C__type, "c", &ex);
    REQUIRE(!ex);
    call_each(parallel, "parallel", 0, rank == 0);
    char *url = sidl_rmi_url(parallel, &ex);
    sidl_BaseInterface ordinary = sidl_rmi_connect(&t_C__type, url, &ex);
    REQUIRE(!ex);
    /* A collective call would make it a parallel proxy of one rank. */
    call_each(ordinary, "ordinary", SIDL_METHOD_COLLECTIVE, rank == 0);
    free(url);
    sidl_BaseInterface_deleteRef(ordinary, &ex);
    MPI_Barrier(prmi_comm());
    sidl_BaseInterface_deleteRef(parallel, &ex);
}

static void run_server(void)
{
    sidl_BaseInterface object = sidl_create(&t_C__type, NULL, &ex);
    prmi_publish(object, "c", &ex);
    REQUIRE(!ex);
    prmi_serve_clients(1, &ex);
    REQUIRE(!ex);
    sidl_BaseInterface_deleteRef(object, &ex);
}

int main(int count, SIDL_UNUSED char **arguments)
{
    if (count > 1)
        run_server();
    else
        run_client();
    prmi_finalize(&ex);
    return ex != NULL;
}
