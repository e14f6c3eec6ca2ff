/* The class that the group benchmarks' servers load. */
#include <unistd.h>

#include "crew_Sleeper_Impl.h"

int32_t impl_crew_Sleeper_sleep(SIDL_UNUSED crew_Sleeper self, int32_t milliseconds, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    usleep((useconds_t)milliseconds * 1000);
    return milliseconds;
}
