/* What a thread needs to marshal a call, kept from one call to the next. Nothing here needs the loop's lock.
 */
#ifndef PRMI_WIRE_SCRATCH_H
#define PRMI_WIRE_SCRATCH_H

#include "sidl/runtime/marshal/codec.h"

struct prmi_scratch {
    sidl_io_Serializer encoder;
    sidl_io_Deserializer decoder;
    struct sidl_buffer message, reply, shapes;
};

/* One with empty buffers; NULL after an exception. */
struct prmi_scratch *prmi_scratch_take(sidl_BaseInterface *ex);
void prmi_scratch_give(struct prmi_scratch *scratch);

#endif
