/* Does with names what its arguments say, which are pairs of an action and its word. It says "did ACTION
 * WORD" after each, and ends with status 1 at the first exception. It needs no MPI. */
#include <prmi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "gauge_Meter.h"
#include "sidl_BaseClass.h"
#include "sidl_prmi_Naming.h"
#include "sidl_prmi_SerialParallelContext.h"
#include "tests/support/require.h"

static sidl_BaseInterface object, proxy;

static void print_members(const char *name, sidl_BaseInterface *ex)
{
    struct sidl_string__array *urls = sidl_prmi_Naming_resolveCollection(name, ex);
    for (int32_t i = 0; urls && i < sidlLength(urls, 0); i++) {
        char *url = sidl_string__array_get1(urls, i);
        printf("member %s\n", url);
        free(url);
    }
    sidl_string__array_deleteRef(urls);
}

static void expel_first(const char *name, sidl_BaseInterface *ex)
{
    struct sidl_string__array *urls = sidl_prmi_Naming_resolveCollection(name, ex);
    REQUIRE(urls && sidlLength(urls, 0) > 0);
    char *url = sidl_string__array_get1(urls, 0);
    proxy = sidl_BaseInterface__connect(url, ex);
    free(url);
    sidl_string__array_deleteRef(urls);
    if (proxy)
        sidl_prmi_Naming_leaveCollection(name, proxy, ex);
}

static void act(const char *action, const char *word, sidl_BaseInterface *ex)
{
    if (strcmp(action, "publish") == 0) {
        prmi_publish(object, word, ex);
    } else if (strcmp(action, "unpublish") == 0) {
        prmi_unpublish(word, ex);
    } else if (strcmp(action, "join") == 0) {
        sidl_prmi_Naming_joinCollection(word, object, ex);
    } else if (strcmp(action, "leave") == 0) {
        sidl_prmi_Naming_leaveCollection(word, object, ex);
    } else if (strcmp(action, "expel") == 0) {
        expel_first(word, ex);
    } else if (strcmp(action, "members") == 0) {
        print_members(word, ex);
    } else if (strcmp(action, "connect") == 0) {
        proxy = (sidl_BaseInterface)gauge_Meter__connectNamed(word, ex);
    } else if (strcmp(action, "limit") == 0) {
        prmi_set_timeout(proxy, strtod(word, NULL));
    } else if (strcmp(action, "post") == 0) {
        gauge_Meter_fail((gauge_Meter)proxy, ex);
    } else if (strcmp(action, "nap") == 0) {
        gauge_Meter_nap((gauge_Meter)proxy, (int32_t)strtol(word, NULL, 10), ex);
    } else {
        REQUIRE(strcmp(action, "await") == 0);
        while (access(word, F_OK) != 0)
            usleep(10000);
    }
}

int main(int argc, char **argv)
{
    sidl_BaseInterface ex, ignored;
    setvbuf(stdout, NULL, _IOLBF, 0);
    sidl_prmi_SerialParallelContext context = sidl_prmi_SerialParallelContext__create(&ex);
    prmi_init_context((sidl_prmi_ParallelContext)context, &ex);
    object = (sidl_BaseInterface)sidl_BaseClass__create(&ignored);
    for (int i = 1; i + 1 < argc && !ex; i += 2) {
        act(argv[i], argv[i + 1], &ex);
        if (!ex)
            printf("did %s %s\n", argv[i], argv[i + 1]);
    }
    const bool has_failed = ex != NULL;
    if (has_failed)
        sidl_report_exception(ex);
    SIDL_CLEAR(ex);
    prmi_finalize(&ex);
    REQUIRE(!ex);
    if (proxy)
        sidl_BaseInterface_deleteRef(proxy, &ex);
    sidl_BaseInterface_deleteRef(object, &ex);
    sidl_prmi_SerialParallelContext_deleteRef(context, &ex);
    return has_failed;
}
