/* The one marshaller: it walks a method's descriptor, and moves an argument vector through any serializer. */
#ifndef SIDL_RUNTIME_MARSHAL_MARSHAL_H
#define SIDL_RUNTIME_MARSHAL_MARSHAL_H

#include <stdbool.h>

#include "sidl_descriptor.h"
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
bool sidl_is_in_request(const struct sidl_method *method, size_t index, const struct sidl_rules *rules);
bool sidl_is_in_reply(const struct sidl_param *param, const struct sidl_rules *rules);

/* The caller's side. Packing consumes nothing; unpacking replaces inout values, in place where it can. */
void sidl_pack_request(const struct sidl_method *method, void *const args[], sidl_io_Serializer to,
                       const struct sidl_rules *rules, sidl_BaseInterface *ex);
/* What sidl_pack_request does for one parameter. */
void sidl_pack_argument(const struct sidl_method *method, size_t index, void *const args[],
                        sidl_io_Serializer to, const struct sidl_rules *rules, sidl_BaseInterface *ex);
void sidl_unpack_reply(const struct sidl_method *method, void *const args[], sidl_io_Deserializer from,
                       const struct sidl_rules *rules, sidl_BaseInterface *ex);
/* Releases the results and out values among the first `count` that a reply carries. */
void sidl_discard_reply(const struct sidl_method *method, void *const args[], size_t count,
                        const struct sidl_rules *rules);

/* Zeroed storage for one call's values. A frame owns what is in it; a small one allocates nothing. */
enum { SIDL_FRAME_INLINE = 12 };
struct sidl_frame {
    const struct sidl_method *method;
    uint32_t kinds;               /* a bit for each enum sidl_kind among its values */
    void **args;                  /* the argument vector */
    struct sidl__array **rarrays; /* for each rarray parameter, the array that holds its elements */
    void *spill;
    struct sidl_block *blocks; /* the elements of structs' rarrays */
    void *inline_args[SIDL_FRAME_INLINE];
    struct sidl__array *inline_rarrays[SIDL_FRAME_INLINE];
    max_align_t inline_values[SIDL_FRAME_INLINE];
};

bool sidl_frame_open(struct sidl_frame *frame, const struct sidl_method *method, sidl_BaseInterface *ex);
/* Gives an rarray parameter its dense column-major array, which the frame takes, and sets its extents. */
void sidl_frame_set_rarray(struct sidl_frame *frame, size_t index, struct sidl__array *array,
                           sidl_BaseInterface *ex);
/* Raises unless the rarrays have the lengths that their extents say. */
void sidl_frame_check(const struct sidl_frame *frame, sidl_BaseInterface *ex);
/* Checks that, and calls the method on `self`. After an exception, results and out values are zero again. */
void sidl_frame_run(struct sidl_frame *frame, void *self, sidl_BaseInterface *ex);
/* Releases every value. */
void sidl_frame_close(struct sidl_frame *frame);
/* The length of an rarray parameter in one dimension, from the extents in `args`. */
int64_t sidl_rarray_length(const struct sidl_param *param, size_t dim, void *const args[]);

/* The bytes of a value in an argument vector, or of a field in its struct. */
size_t sidl_value_size(const struct sidl_param *param, bool is_field);
/* The enum sidl_array_type of an array or rarray parameter. */
static inline int32_t sidl_param_array_type(const struct sidl_param *param)
{
    return param->element == SIDL_KIND_ENUM ? SIDL_KIND_LONG : param->element;
}
/* A borrowed array on the elements of an rarray parameter; NULL after an exception. */
struct sidl__array *sidl_rarray_view(const struct sidl_param *param, void *elements, void *const args[],
                                     sidl_BaseInterface *ex);

/* The callee's side. */
void sidl_unpack_request(struct sidl_frame *frame, sidl_io_Deserializer from, const struct sidl_rules *rules,
                         sidl_BaseInterface *ex);
void sidl_pack_reply(struct sidl_frame *frame, sidl_io_Serializer to, const struct sidl_rules *rules,
                     sidl_BaseInterface *ex);
/* Packs one result. Every object in it, also one that is to be copied, is what the rules export it as. */
void sidl_pack_without_copies(struct sidl_frame *frame, size_t index, sidl_io_Serializer to,
                              const struct sidl_rules *rules, sidl_BaseInterface *ex);

#endif
