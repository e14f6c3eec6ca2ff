/* The one marshaller: it walks a method's descriptor, and moves an argument vector through any serializer. */
#ifndef SIDL_RUNTIME_MARSHAL_MARSHAL_H
#define SIDL_RUNTIME_MARSHAL_MARSHAL_H

#include "sidl/runtime/base/shared.h"
#include "sidl_dynamic.h"
#include "sidl_io_Deserializer.h"
#include "sidl_io_Serializer.h"

/* What becomes of the sender's count on an object that travels by reference. */
enum sidl_count {
    SIDL_COUNT_KEPT, /* the sender keeps it, at least until the receiver has acquired its own */
    SIDL_COUNT_LEFT, /* the receiver acquires its own, but the sender may be gone by then */
    SIDL_COUNT_GIVEN /* one travels with the reference */
};

/* How a call's references travel. */
struct sidl_rules {
    /* A new string for a reference that is not NULL. */
    char *(*export_reference)(void *context, void *object, enum sidl_count count, sidl_BaseInterface *ex);
    /* A new reference for such a string. */
    void *(*import_reference)(void *context, const char *text, const struct sidl_type *type,
                              enum sidl_count count, sidl_BaseInterface *ex);
    void *context;
    /* The marshaller passes over parallel values, reduced results, and the extents of parallel rarrays. */
    bool is_collective;
};

/* Whether the parameter is in the request, or in the reply. */
SIDL_SHARED bool sidl_is_in_request(const struct sidl_method *method, size_t index,
                                    const struct sidl_rules *rules);
SIDL_SHARED bool sidl_is_in_reply(const struct sidl_param *param, const struct sidl_rules *rules);

/* The caller's side. Packing consumes nothing; unpacking replaces inout values, in place where it can. */
SIDL_SHARED void sidl_pack_request(const struct sidl_method *method, void *const args[],
                                   sidl_io_Serializer to, const struct sidl_rules *rules,
                                   sidl_BaseInterface *ex);
/* What sidl_pack_request does for one parameter. */
SIDL_SHARED void sidl_pack_argument(const struct sidl_method *method, size_t index, void *const args[],
                                    sidl_io_Serializer to, const struct sidl_rules *rules,
                                    sidl_BaseInterface *ex);
SIDL_SHARED void sidl_unpack_reply(const struct sidl_method *method, void *const args[],
                                   sidl_io_Deserializer from, const struct sidl_rules *rules,
                                   sidl_BaseInterface *ex);
/* Releases the results and out values among the first `count` that a reply carries. */
SIDL_SHARED void sidl_discard_reply(const struct sidl_method *method, void *const args[], size_t count,
                                    const struct sidl_rules *rules);

/* The callee's side. */
SIDL_SHARED void sidl_unpack_request(struct sidl_frame *frame, sidl_io_Deserializer from,
                                     const struct sidl_rules *rules, sidl_BaseInterface *ex);
/* Checks the frame, and calls its method on `self`. After an exception, results and out values are zero
 * again. */
SIDL_SHARED void sidl_frame_run(struct sidl_frame *frame, void *self, sidl_BaseInterface *ex);
SIDL_SHARED void sidl_pack_reply(struct sidl_frame *frame, sidl_io_Serializer to,
                                 const struct sidl_rules *rules, sidl_BaseInterface *ex);
/* Packs one result. Every object in it, also one that is to be copied, is what the rules export it as. */
SIDL_SHARED void sidl_pack_without_copies(struct sidl_frame *frame, size_t index, sidl_io_Serializer to,
                                          const struct sidl_rules *rules, sidl_BaseInterface *ex);

#endif
