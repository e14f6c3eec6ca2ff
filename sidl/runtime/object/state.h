/* What the files of the object model share: the insides of objects and of loaded classes. */
#ifndef SIDL_RUNTIME_OBJECT_STATE_H
#define SIDL_RUNTIME_OBJECT_STATE_H

#include <stdatomic.h>

#include "sidl/runtime/object/object.h"

enum { SIDL_ROUTE_LISTS = 32 };

/* A class that is ready for use. It is never freed. */
struct sidl_loaded_class {
    struct sidl_class *implementation;
    const struct sidl_loaded_class *parent;
    size_t depth; /* the number of its ancestor classes */
    /* While its `load` runs, only the thread that runs it may use the class. */
    _Atomic(const void *) loading_thread;
    /* By the address of a method. They only grow, so any thread may read them without a lock. */
    _Atomic(struct sidl_route *) routes[SIDL_ROUTE_LISTS];
    size_t view_count;
    sidl_view views[]; /* by slot; NULL for the types that it is not */
};

/* A class whose methods have no typed functions. Its views hold fallbacks, which lead to `call`. */
struct sidl_untyped_class {
    struct sidl_class base; /* its `methods` are sidl_no_table */
    void (*call)(const struct sidl_class *base, void *self, const struct sidl_method *method,
                 void *const args[], sidl_BaseInterface *ex);
};
extern const struct sidl_implementation sidl_no_table[];

struct sidl_attachment;

/* An object, a proxy or a stand-in. */
struct sidl_instance {
    struct sidl_object head;
    atomic_size_t references;
    const struct sidl_type *type;
    _Atomic(struct sidl_attachment *) attachments;

    /* Of an object: its class or, while a constructor or destructor runs, the class of that. */
    const struct sidl_loaded_class *stage;
    void *owner;
    void (*unused)(void *owner); /* NULL unless it has an owner */
    /* Of a proxy. */
    const struct sidl_remote *remote;
    void *state;
    /* Of a stand-in: the real exception behind it. */
    struct sidl_instance *delegate;
    /* Of a stand-in for one rank of a parallel object: that local object. */
    struct sidl_instance *rank;
};

/* types.c */

/* The views of proxies and stand-ins: the fallbacks of every type that has stubs in memory. */
extern sidl_view sidl_fallback_views[];
/* The link that speaks for all copies of the type; NULL after an exception. */
struct sidl_link *sidl_type_link(const struct sidl_type *type, sidl_BaseInterface *ex);
/* The name under which `type` answers a method of itself or of an ancestor. */
const char *sidl_type_answer(const struct sidl_type *type, const struct sidl_type *ancestor,
                             const char *name);
/* The same for a method of any copy of those descriptors; NULL if none of them declares it. */
const char *sidl_type_answer_method(const struct sidl_type *type, const struct sidl_method *method);
/* The method of that name among those that the type lists itself, or NULL. */
const struct sidl_method *sidl_type_own_method(const struct sidl_type *type, const char *name);
void sidl_raise_stale(sidl_BaseInterface *ex, const char *type_name);

/* classes.c */

/* Finds and loads the class. NULL after an exception. */
const struct sidl_loaded_class *sidl_class_load(const struct sidl_type *type, sidl_BaseInterface *ex);
/* Fills the gaps in a class's view of a type whose stubs have come after the class was loaded. */
void sidl_class_complete_view(const struct sidl_class *implementation, const struct sidl_type *seen_as);

/* answers.c */

/* What answers a method: a class, and its typed function if it has such. All are NULL for an abstract one. */
struct sidl_answer {
    const struct sidl_class *owner;
    sidl_function function;
    sidl_thunk *thunk; /* to that function, if the skeleton has one */
};
/* The nearest class that has the method. An untyped class also takes what its ancestors leave abstract. */
struct sidl_answer sidl_class_answer(const struct sidl_loaded_class *class, const char *name,
                                     bool skips_typed);

enum sidl_call_kind {
    SIDL_CALL_ANY,      /* the class is the object's, or the method is static */
    SIDL_CALL_FALLBACK, /* the same from a stub that has found no typed function, so those are passed over */
    SIDL_CALL_INHERITED /* the object's class may override the method */
};
/* Runs a method as the class answers it. *ex is NULL on entry. */
void sidl_class_call(const struct sidl_loaded_class *class, void *self, const struct sidl_method *method,
                     void *const args[], enum sidl_call_kind kind, sidl_BaseInterface *ex);
/* sidl_call for a local object. */
void sidl_class_fall_back(struct sidl_instance *object, const struct sidl_method *method, void *const args[],
                          sidl_BaseInterface *ex);

/* object.c */

/* A zeroed instance with one reference, the fallback views, and `extra` bytes after it; or NULL. */
struct sidl_instance *sidl_instance_create(const struct sidl_type *type, size_t extra);
/* That one of a local object's classes; NULL if it is none of them, and for NULL. */
const struct sidl_loaded_class *sidl_object_part(const struct sidl_instance *instance,
                                                 const struct sidl_type *type);
/* deleteRef. */
void sidl_instance_release(struct sidl_instance *instance, sidl_BaseInterface *ex);

/* rank.c */

/* A call on the stand-in for that object. */
void sidl_call_rank(struct sidl_instance *rank, const struct sidl_method *method, void *const args[],
                    sidl_BaseInterface *ex);

/* calls.c */

extern const struct sidl_method sidl_set_hooks_method;

#endif
