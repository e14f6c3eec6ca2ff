/* The class sidl.prmi.ParallelArrayPart, as the library sees it. */
#ifndef PRMI_PLAN_ARRAY_PART_H
#define PRMI_PLAN_ARRAY_PART_H

#include "redistrib/part/part.h"
#include "sidl_prmi_ParallelArrayPart.h"

/* A new object that takes the part, which is NULL if memory ran out. */
sidl_prmi_ParallelArrayPart prmi_part_wrap(struct redist_part *part, sidl_BaseInterface *ex);
/* Joins the parts that are not NULL, dimension by dimension. Gives a reference, or NULL if there is none. */
struct redist_part *prmi_parts_join(const sidl_prmi_ParallelArrayPart parts[], size_t count,
                                    sidl_BaseInterface *ex);

#endif
