/* The methods of mesh.Structure. */
#include "mesh_Structure_Impl.h"

/* DO-NOT-DELETE splicer.begin(mesh.Structure._includes) */
static const double STIFFNESS = 4;

static struct sidl_double__array *shifts;
/* DO-NOT-DELETE splicer.end(mesh.Structure._includes) */

void impl_mesh_Structure_push(mesh_Structure self, struct sidl_double__array *force, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    /* DO-NOT-DELETE splicer.begin(mesh.Structure.push) */
    (void)self;
    sidl_double__array_deleteRef(shifts);
    shifts = sidl_double__array_create1d(sidlLength(force, 0));
    for (int32_t i = 0; i < sidlLength(force, 0); i++)
        sidlArrayElem1(shifts, i) = sidlArrayElem1(force, sidlLower(force, 0) + i) / STIFFNESS;
    /* DO-NOT-DELETE splicer.end(mesh.Structure.push) */
}

void impl_mesh_Structure_getShift(mesh_Structure self, struct sidl_double__array **shift,
                                  sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    /* DO-NOT-DELETE splicer.begin(mesh.Structure.getShift) */
    (void)self;
    *shift = sidl_double__array_smartCopy(shifts);
    /* DO-NOT-DELETE splicer.end(mesh.Structure.getShift) */
}
