/* The class sidl.prmi.ParallelArrayPart, as the library sees it. */
#ifndef PRMI_PLAN_ARRAY_PART_H
#define PRMI_PLAN_ARRAY_PART_H

#include "redistrib/part/part.h"
#include "sidl/runtime/base/buffer.h"
#include "sidl_prmi_ParallelArrayPart.h"

/* A new object with a copy of the part. */
sidl_prmi_ParallelArrayPart prmi_part_wrap(const struct redist_part *part, sidl_BaseInterface *ex);
/* Joins the parts that are not NULL, dimension by dimension, and writes that; nothing if there is none. */
void prmi_parts_encode(const sidl_prmi_ParallelArrayPart parts[], size_t count, struct sidl_buffer *to,
                       sidl_BaseInterface *ex);

#endif
