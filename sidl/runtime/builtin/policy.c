/* sidl.EnfPolicy. Contracts are not enforced, so the only policies are those with the frequency NEVER. */
#include <pthread.h>

#include "sidl_EnfPolicy_Impl.h"
#include "sidl_String.h"
#include "sidl_dynamic.h"

struct policy {
    enum sidl_ContractClass__enum clauses;
    int32_t interval;
    double overhead_limit, average_per_call, anneal_limit;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct policy current = {.clauses = sidl_ContractClass_ALLCLASSES};

static struct policy get_policy(sidl_BaseInterface *ex)
{
    *ex = NULL;
    pthread_mutex_lock(&lock);
    const struct policy policy = current;
    pthread_mutex_unlock(&lock);
    return policy;
}

static void set_policy(struct policy policy, sidl_BaseInterface *ex)
{
    *ex = NULL;
    pthread_mutex_lock(&lock);
    current = policy;
    pthread_mutex_unlock(&lock);
}

static void refuse(const char *method, sidl_BaseInterface *ex)
{
    *ex = NULL;
    sidl_raise(ex, "sidl.NotImplementedException",
               "sidl.EnfPolicy.%s: contracts are parsed and checked by sidlc, but not enforced, so there is "
               "nothing to switch on or to report. Check the conditions in the methods themselves.",
               method);
}

void impl_sidl_EnfPolicy_setEnforceAll(SIDL_UNUSED enum sidl_ContractClass__enum clauses,
                                       SIDL_UNUSED sidl_bool clear, sidl_BaseInterface *ex)
{
    refuse("setEnforceAll", ex);
}

void impl_sidl_EnfPolicy_setEnforceNone(SIDL_UNUSED sidl_bool clear, sidl_BaseInterface *ex)
{
    set_policy((struct policy){.clauses = sidl_ContractClass_ALLCLASSES}, ex);
}

void impl_sidl_EnfPolicy_setPolicy(enum sidl_ContractClass__enum clauses,
                                   enum sidl_EnforceFreq__enum frequency, int32_t interval,
                                   double overhead_limit, double average_per_call, double anneal_limit,
                                   SIDL_UNUSED sidl_bool clear, sidl_BaseInterface *ex)
{
    if (frequency == sidl_EnforceFreq_NEVER)
        set_policy((struct policy){clauses, interval, overhead_limit, average_per_call, anneal_limit}, ex);
    else
        refuse("setPolicy", ex);
}

sidl_bool impl_sidl_EnfPolicy_areEnforcing(sidl_BaseInterface *ex)
{
    *ex = NULL;
    return FALSE;
}

enum sidl_ContractClass__enum impl_sidl_EnfPolicy_getContractClass(sidl_BaseInterface *ex)
{
    return get_policy(ex).clauses;
}

enum sidl_EnforceFreq__enum impl_sidl_EnfPolicy_getEnforceFreq(sidl_BaseInterface *ex)
{
    *ex = NULL;
    return sidl_EnforceFreq_NEVER;
}

int32_t impl_sidl_EnfPolicy_getSamplingInterval(sidl_BaseInterface *ex)
{
    return get_policy(ex).interval;
}

double impl_sidl_EnfPolicy_getOverheadLimit(sidl_BaseInterface *ex)
{
    return get_policy(ex).overhead_limit;
}

double impl_sidl_EnfPolicy_getAppAvgPerCall(sidl_BaseInterface *ex)
{
    return get_policy(ex).average_per_call;
}

double impl_sidl_EnfPolicy_getAnnealLimit(sidl_BaseInterface *ex)
{
    return get_policy(ex).anneal_limit;
}

char *impl_sidl_EnfPolicy_getPolicyName(SIDL_UNUSED sidl_bool abbreviate, sidl_BaseInterface *ex)
{
    return sidl_String_strdup_ex("NEVER", ex);
}

void impl_sidl_EnfPolicy_dumpStats(SIDL_UNUSED const char *file, SIDL_UNUSED sidl_bool header,
                                   SIDL_UNUSED const char *prefix, SIDL_UNUSED sidl_bool compressed,
                                   sidl_BaseInterface *ex)
{
    refuse("dumpStats", ex);
}

void impl_sidl_EnfPolicy_startTrace(SIDL_UNUSED const char *file, enum sidl_EnfTraceLevel__enum level,
                                    sidl_BaseInterface *ex)
{
    *ex = NULL;
    if (level != sidl_EnfTraceLevel_NONE)
        refuse("startTrace", ex);
}

void impl_sidl_EnfPolicy_endTrace(sidl_BaseInterface *ex)
{
    *ex = NULL;
}

sidl_bool impl_sidl_EnfPolicy_areTracing(sidl_BaseInterface *ex)
{
    *ex = NULL;
    return FALSE;
}

char *impl_sidl_EnfPolicy_getTraceFilename(sidl_BaseInterface *ex)
{
    *ex = NULL;
    return NULL;
}

enum sidl_EnfTraceLevel__enum impl_sidl_EnfPolicy_getTraceLevel(sidl_BaseInterface *ex)
{
    *ex = NULL;
    return sidl_EnfTraceLevel_NONE;
}
