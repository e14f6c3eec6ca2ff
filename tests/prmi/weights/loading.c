/* Usage: loading [PATH]. As a user's program: only a read loads libnetcdf, and threads may read at once. */
#include <pthread.h>
#include <string.h>

#include "prmi.h"
#include "tests/support/require.h"

enum { THREADS = 4, ROUNDS = 25 };

static bool has_netcdf(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    REQUIRE(maps);
    bool found = false;
    for (char line[4096]; fgets(line, sizeof line, maps);)
        found = found || strstr(line, "/libnetcdf");
    fclose(maps);
    return found;
}

static void *read_often(void *path)
{
    for (int round = 0; round < ROUNDS; round++) {
        sidl_BaseInterface ex = NULL;
        sidl_prmi_Weights weights = sidl_prmi_Weights_read(path, &ex);
        sidl_report_exception(ex);
        REQUIRE(weights);
        sidl_prmi_Weights_deleteRef(weights, &ex);
    }
    return NULL;
}

int main(int argc, char *argv[])
{
    sidl_BaseInterface ex = NULL;
    sidl_prmi_Weights weights = sidl_prmi_Weights_fromLinks(NULL, NULL, NULL, &ex);
    REQUIRE(weights && !has_netcdf());
    sidl_prmi_Weights_deleteRef(weights, &ex);
    if (argc == 1)
        return 0;
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        REQUIRE(pthread_create(&threads[i], NULL, read_often, argv[1]) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    REQUIRE(has_netcdf());
    return 0;
}
