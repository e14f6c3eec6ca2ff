/* The values of a call that is made by hand, found by their keys. Nothing here needs the loop's
 * lock. */
#ifndef PRMI_PROXY_KEYED_H
#define PRMI_PROXY_KEYED_H

#include <stdatomic.h>

#include "sidl/runtime/marshal/marshal.h"
#include "sidl_rmi_Response.h"

struct prmi_keyed {
    atomic_uint references;
    struct sidl_frame frame;
    void *proxy; /* a reference that keeps the method's descriptor, or NULL */
    size_t next; /* where a key that names nothing goes on */
    sidl_BaseInterface thrown;
};

/* One value among them. */
struct prmi_keyed_place {
    const struct sidl_param *param;
    void *value;
    size_t index; /* of the parameter; SIZE_MAX for a field */
};

/* A ticket has the values of its invocation attached under this key. */
extern const char prmi_keyed_key;

/* NULL after an exception. */
struct prmi_keyed *prmi_keyed_create(const struct sidl_method *method, void *proxy, sidl_BaseInterface *ex);
struct prmi_keyed *prmi_keyed_retain(struct prmi_keyed *values);
void prmi_keyed_release(void *values);

/* The argument "u", the field "point.x", or for any other key the next one in the order of a message. It must
 * move in `mode`, and travel as `kind` with elements of that array type (0 for any). False after an
 * exception. */
bool prmi_keyed_find(struct prmi_keyed *values, const char *key, enum sidl_mode mode, enum sidl_kind kind,
                     int32_t element, struct prmi_keyed_place *place, sidl_BaseInterface *ex);

/* Takes the reference to the values. */
sidl_rmi_Response prmi_response_create(struct prmi_keyed *values, sidl_BaseInterface *ex);

#endif
