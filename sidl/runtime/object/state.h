/* What the files of the object model share: the insides of objects and of loaded classes. */
#ifndef SIDL_RUNTIME_OBJECT_STATE_H
#define SIDL_RUNTIME_OBJECT_STATE_H

#include <stdatomic.h>

#include "sidl/runtime/object/object.h"

/* A class that is ready for use. It is never freed. */
struct sidl_loaded_class {
    struct sidl_class *implementation;
    const struct sidl_loaded_class *parent;
    size_t depth; /* the number of its ancestor classes */
    /* While its `load` runs, only the thread that runs it may use the class. */
    _Atomic(const void *) loading_thread;
    size_t view_count;
    sidl_view views[]; /* by slot; NULL for the types that it is not */
};

struct sidl_attachment;

/* An object, a proxy or a stand-in. */
struct sidl_instance {
    struct sidl_object head;
    atomic_size_t references;
    const struct sidl_type *type;
    _Atomic(struct sidl_attachment *) attachments;

    /* Of an object: its class or, while a constructor or destructor runs, the class of that. */
    const struct sidl_loaded_class *stage;
    /* Of a proxy. */
    const struct sidl_remote *remote;
    void *state;
    /* Of a stand-in: the real exception behind it. */
    struct sidl_instance *understudy;
    /* Of a stand-in for one rank of a parallel object: that local object. */
    struct sidl_instance *rank;
};

/* object_types.c */

/* The views of proxies and stand-ins: the fallbacks of every type. */
extern sidl_view sidl_fallback_views[];
/* The link that speaks for all copies of the type; NULL, with an exception, if there are too many types. */
struct sidl_link *sidl_type_link(const struct sidl_type *type, sidl_BaseInterface *ex);
/* The implementation of the class of that name, whichever copy of its stubs it came with; or NULL. */
struct sidl_class *sidl_class_by_name(const char *name);
/* The name under which `type` answers a method of itself or of an ancestor. */
const char *sidl_type_answer(const struct sidl_type *type, const struct sidl_type *ancestor,
                             const char *name);
void sidl_raise_stale(sidl_BaseInterface *ex, const char *type_name);

/* object_classes.c */

/* Finds and loads the class. NULL after an exception. */
const struct sidl_loaded_class *sidl_class_load(const struct sidl_type *type, sidl_BaseInterface *ex);

/* object.c */

/* A zeroed instance with one reference, the fallback views, and `extra` bytes after it; or NULL. */
struct sidl_instance *sidl_instance_create(const struct sidl_type *type, size_t extra);
/* deleteRef. */
void sidl_instance_release(struct sidl_instance *instance, sidl_BaseInterface *ex);

/* object_rank.c */

/* A call on the stand-in for that object. */
void sidl_call_rank(struct sidl_instance *rank, const struct sidl_method *method, void *const args[],
                    sidl_BaseInterface *ex);

/* object_calls.c */

extern const struct sidl_method sidl_set_hooks_method;

#endif
