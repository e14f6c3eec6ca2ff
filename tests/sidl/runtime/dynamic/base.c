/* dyn.Base, the compiled parent of dyn.Field. */
#include "dyn_Base_Impl.h"

int32_t impl_dyn_Base_level(SIDL_UNUSED dyn_Base self, SIDL_UNUSED sidl_BaseInterface *ex)
{
    return 1;
}

int32_t impl_dyn_Base_twice(dyn_Base self, sidl_BaseInterface *ex)
{
    return 2 * dyn_Base_level(self, ex);
}

int32_t impl_dyn_Base_edition(SIDL_UNUSED sidl_BaseInterface *ex)
{
    return 7;
}
