/* The class sidl.prmi.SerialParallelContext: a cohort of one process, without MPI. */
#include "sidl/runtime/object/raise.h"
#include "sidl_prmi_SerialParallelContext_Impl.h"

void impl_sidl_prmi_SerialParallelContext_initialize(SIDL_UNUSED sidl_prmi_SerialParallelContext self,
                                                     sidl_BaseInterface *ex)
{
    *ex = NULL;
}

void impl_sidl_prmi_SerialParallelContext_barrier(SIDL_UNUSED sidl_prmi_SerialParallelContext self,
                                                  sidl_BaseInterface *ex)
{
    *ex = NULL;
}

int32_t impl_sidl_prmi_SerialParallelContext_getRank(SIDL_UNUSED sidl_prmi_SerialParallelContext self,
                                                     sidl_BaseInterface *ex)
{
    *ex = NULL;
    return 0;
}

int32_t impl_sidl_prmi_SerialParallelContext_getSize(SIDL_UNUSED sidl_prmi_SerialParallelContext self,
                                                     sidl_BaseInterface *ex)
{
    *ex = NULL;
    return 1;
}

void impl_sidl_prmi_SerialParallelContext_finalize(SIDL_UNUSED sidl_prmi_SerialParallelContext self,
                                                   sidl_BaseInterface *ex)
{
    *ex = NULL;
}

sidl_bool impl_sidl_prmi_SerialParallelContext_isThreadSafe(SIDL_UNUSED sidl_prmi_SerialParallelContext self,
                                                            sidl_BaseInterface *ex)
{
    *ex = NULL;
    return TRUE;
}

struct sidl_char__array *
impl_sidl_prmi_SerialParallelContext_allGather(SIDL_UNUSED sidl_prmi_SerialParallelContext self,
                                               struct sidl_char__array *mine, sidl_BaseInterface *ex)
{
    *ex = NULL;
    const int32_t length = mine ? sidlLength(mine, 0) : 0;
    struct sidl_char__array *all = sidl_char__array_create1d(length);
    if (!all)
        sidl_raise_memory(ex, "allGather");
    for (int32_t i = 0; all && i < length; i++)
        all->d_firstElement[i] = sidlArrayElem1(mine, sidlLower(mine, 0) + i);
    return all;
}
