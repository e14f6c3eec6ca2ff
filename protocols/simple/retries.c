/* sidlx.rmi.Settings and sidlx.rmi.Statistics. */
#include "protocols/simple/retries.h"

#include <math.h>
#include <stdatomic.h>

#include "sidlx_rmi_Settings_Impl.h"
#include "sidlx_rmi_Statistics_Impl.h"

enum { USUAL_SLEEP = 1024, MOST_DOUBLINGS = 40 };

static struct action {
    _Atomic int32_t allowed_retries, most_retries;
    _Atomic int64_t first_sleep; /* in microseconds */
    _Atomic int64_t requests, successes, first_tries, retries;
} actions[] = {[SIDLX_ACCEPT] = {.first_sleep = USUAL_SLEEP}, [SIDLX_CONNECT] = {.first_sleep = USUAL_SLEEP}};

double sidlx_retry_delay(enum sidlx_action action, int32_t retries)
{
    if (retries >= actions[action].allowed_retries)
        return -1;
    const double first = fmax(0, (double)actions[action].first_sleep / 1e6);
    return ldexp(first, retries < MOST_DOUBLINGS ? retries : MOST_DOUBLINGS);
}

void sidlx_retry_count(enum sidlx_action action, int32_t retries, bool succeeded)
{
    struct action *counts = &actions[action];
    counts->requests++;
    counts->successes += succeeded;
    counts->first_tries += succeeded && retries == 0;
    counts->retries += retries;
    int32_t most = counts->most_retries;
    while (retries > most && !atomic_compare_exchange_weak(&counts->most_retries, &most, retries))
        continue;
}

static double average_retries(const struct action *counts)
{
    const int64_t requests = counts->requests;
    return requests > 0 ? (double)counts->retries / (double)requests : 0;
}

#define DEFINE_GETTER(type, name, value)                                                                     \
    type impl_sidlx_rmi_##name(sidl_BaseInterface *ex)                                                       \
    {                                                                                                        \
        *ex = NULL;                                                                                          \
        return value;                                                                                        \
    }

#define DEFINE_SETTING(type, name, variable)                                                                 \
    DEFINE_GETTER(type, Settings_get##name, variable)                                                        \
    void impl_sidlx_rmi_Settings_set##name(type value, sidl_BaseInterface *ex)                               \
    {                                                                                                        \
        *ex = NULL;                                                                                          \
        (variable) = value;                                                                                  \
    }

#define DEFINE_ACTION(W, action)                                                                             \
    DEFINE_SETTING(int32_t, Max##W##Retries, actions[action].allowed_retries)                                \
    DEFINE_SETTING(int64_t, W##RetryInitialSleep, actions[action].first_sleep)                               \
    DEFINE_GETTER(int64_t, Statistics_getTotal##W##sFirstTry, actions[action].first_tries)                   \
    DEFINE_GETTER(int64_t, Statistics_getTotal##W##Requests, actions[action].requests)                       \
    DEFINE_GETTER(int64_t, Statistics_getTotal##W##Succeded, actions[action].successes)                      \
    DEFINE_GETTER(int32_t, Statistics_getMax##W##Retries, actions[action].most_retries)                      \
    DEFINE_GETTER(double, Statistics_getAvg##W##Retries, average_retries(&actions[action]))

DEFINE_ACTION(Accept, SIDLX_ACCEPT)
DEFINE_ACTION(Connect, SIDLX_CONNECT)
