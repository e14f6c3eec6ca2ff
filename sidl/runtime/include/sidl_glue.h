/* What generated code needs from libsidl. Programs use the generated functions, or else sidl_dynamic.h.
 *
 * Each type owns a slot, given out as its stubs are loaded. An object begins with a pointer to its views: for
 * each slot, the functions that answer the methods which that type's descriptor lists. So all handles of an
 * object are one address, and a call through an interface costs what a call through a class does. */
#ifndef included_sidl_glue_h
#define included_sidl_glue_h

#include "sidl_descriptor.h"

#ifdef __cplusplus
extern "C" {
#define SIDL_CONVERT(type, value) reinterpret_cast<type>(value)
#else
#define SIDL_CONVERT(type, value) ((type)(value))
#endif
#pragma GCC visibility push(default)

struct sidl_class;
struct sidl_io_Deserializer__object;
struct sidl_io_Serializer__object;
struct sidl_prmi_ParallelArrayPart__array;
struct sidl_rmi_Call__object;
struct sidl_rmi_Return__object;
struct sidl_rmi_Ticket__object;
struct sidl_string__array;

typedef struct sidl_BaseInterface__object *sidl_BaseInterface;
typedef void (*sidl_function)(void);
typedef const sidl_function *sidl_view;

/* The part of a class or interface that changes while the program runs. */
struct sidl_link {
    size_t slot;
    sidl_view statics; /* `fallbacks` until the class has been loaded */
    /* For each method: the function that hands its arguments to sidl_call or, if static, loads the class. */
    sidl_view fallbacks;

    /* libsidl's own. A process may hold several copies of a type's stubs; the first speaks for all. */
    struct sidl_link *first;
    const struct sidl_type *next; /* in the table of names */
    struct sidl_class *implementation;
};

/* How every object and proxy begins. */
struct sidl_object {
    const sidl_view *views;
    void **data; /* one pointer for each class from sidl.BaseClass down; NULL in a proxy */
    int hooks;
};

/* A method "m" is followed by "m*": a sidl_thunk that runs this very function, whatever the object's class.
 * Skeletons of the first release have none. */
struct sidl_implementation {
    const char *name; /* a method's long name */
    sidl_function function;
};

/* The implementation of a class. Any function may be NULL. */
struct sidl_class {
    const struct sidl_type *type;
    const struct sidl_implementation *methods; /* sorted by name */
    uint32_t method_count;
    int is_abstract;
    sidl_function load, ctor, ctor2, dtor;
    void (*inherit)(void); /* runs once `inherited` is set, before `load` */

    /* libsidl fills in the rest. */
    const sidl_view *inherited; /* the parent's views */
    int static_hooks;
    struct sidl_loaded_class *loaded;
};

/* A header's copy of a stub is only ever inlined; the real function is in X_Stub.c. */
#define SIDL_INLINE extern __inline__ __attribute__((__gnu_inline__))
#define SIDL_WEAK __attribute__((__weak__))
#define SIDL_UNUSED __attribute__((__unused__))
#define SIDL_AT_LOAD __attribute__((__constructor__(101)))

/* These give the function that answers `stub`, which is method `index` in the descriptor of `type`. */
#define SIDL_DISPATCH(stub, view, index) (*_ex = NULL, SIDL_CONVERT(__typeof__(&stub), (view)[index]))
#define SIDL_VIRTUAL(stub, type, index)                                                                      \
    SIDL_DISPATCH(stub, SIDL_CONVERT(struct sidl_object *, self)->views[type##__link.slot], index)
#define SIDL_STATIC(stub, type, index)                                                                       \
    SIDL_DISPATCH(stub, __atomic_load_n(&type##__link.statics, __ATOMIC_ACQUIRE), index)
#define SIDL_INHERITED(stub, child, type, index)                                                             \
    (*_ex = NULL,                                                                                            \
     SIDL_CONVERT(__typeof__(&stub), sidl_inherited(&child##__class, self, &type##__type, index)))

/* For the table of a parent's methods: fills an entry, and finds an extent's variable from a length. */
#define SIDL_INHERIT(entry, child, type, index)                                                              \
    ((entry) = (__typeof__(entry))child##__class.inherited[type##__link.slot][index])
#define SIDL_SOLVE_EXTENT(length, scale, offset, divisor)                                                    \
    ((int32_t)(((int64_t)(length) * (divisor) - (offset)) / (scale)))

/* A function that an implementation written by hand may leave out. */
#define SIDL_OPTIONAL(function)                                                                              \
    extern __typeof__(function) function __attribute__((__weak__, __visibility__("hidden")));
#define SIDL_OPTIONAL_LIFE_CYCLE(X)                                                                          \
    SIDL_OPTIONAL(impl_##X##__load)                                                                          \
    SIDL_OPTIONAL(impl_##X##__ctor)                                                                          \
    SIDL_OPTIONAL(impl_##X##__ctor2)                                                                         \
    SIDL_OPTIONAL(impl_##X##__dtor)

#define SIDL_HOOKS_ON(flag) __atomic_load_n(&(flag), __ATOMIC_RELAXED)

/* With -DSIDL_STATIC_LIBRARY, stubs draw their implementation out of an archive. */
#ifdef SIDL_STATIC_LIBRARY
#define SIDL_WANT_IMPLEMENTATION(X)                                                                          \
    void X##__set_epv(void);                                                                                 \
    __attribute__((__used__)) static const sidl_function X##__wanted = X##__set_epv;
#else
#define SIDL_WANT_IMPLEMENTATION(X)
#endif

/* Both run as a library or program is loaded. What they are given must stay in memory. */
void sidl_register_type(const struct sidl_type *type);
void sidl_register_class(struct sidl_class *implementation);

/* The parent's version of method `index` of `type`, which this thread must call next. */
sidl_function sidl_inherited(const struct sidl_class *child, const void *self, const struct sidl_type *type,
                             size_t index);

/* One run of a method that has parallel arrays, however it was called. It lives on the skeleton's stack. */
struct sidl_activation {
    const struct sidl_method *method; /* the implementing class's own declaration */
    void *self;
    void *notes;                        /* for the libraries; NULL at first */
    void (*release_notes)(void *notes); /* NULL at first; if set, it runs when the method has returned */
    struct sidl_activation *outer;
    void *const *args; /* set by the skeleton, and only if a result is `like` an argument */
};

/* A skeleton brackets such a method with these. The first fills in all but `args`, for which a skeleton
 * of another release may have no room. */
void sidl_activation_enter(struct sidl_activation *activation, void *self, const struct sidl_method *method);
void sidl_activation_leave(struct sidl_activation *activation);

/* Programs written for Babel call this one without its header. */
int sidl_rmi_ProtocolFactory_addProtocol(const char *prefix, const char *typeName, sidl_BaseInterface *_ex);

/* Every function below clears *ex first. */

/* Objects and classes. `data` is NULL for _create. */
void *sidl_create(const struct sidl_type *type, void *data, sidl_BaseInterface *ex);
void *sidl_cast(void *object, const struct sidl_type *type, sidl_BaseInterface *ex);
void *sidl_cast_by_name(void *object, const char *name, sidl_BaseInterface *ex);
int sidl_is_remote(const void *object, sidl_BaseInterface *ex);
/* Loads the class and gives its static method, for the stub to call. If a dispatch function has the method,
 * this makes the call, and gives NULL as it does after an exception. */
sidl_function sidl_call_static(const struct sidl_type *type, size_t index, void *const args[],
                               sidl_BaseInterface *ex);
/* The same for stubs of the first release, which cannot reach a dispatch function. */
sidl_function sidl_load_static(const struct sidl_type *type, size_t index, sidl_BaseInterface *ex);
void sidl_set_hooks(void *object, int on, sidl_BaseInterface *ex);
void sidl_set_static_hooks(const struct sidl_type *type, int on, sidl_BaseInterface *ex);
void sidl_set_contracts(const struct sidl_type *type, int on, sidl_BaseInterface *ex);
void sidl_dump_contract_stats(const struct sidl_type *type, sidl_BaseInterface *ex);

/* Calls that no typed function answers. `args` is an argument vector, in which a send has NULL for what is
 * out, and a receive for what is in, except the extents of inout rarrays. */
void sidl_call(void *object, const struct sidl_method *method, void *const args[], sidl_BaseInterface *ex);
struct sidl_rmi_Ticket__object *sidl_send(void *object, const struct sidl_method *method, void *const args[],
                                          sidl_BaseInterface *ex);
void sidl_receive(void *object, const struct sidl_method *method, struct sidl_rmi_Ticket__object *ticket,
                  void *const args[], sidl_BaseInterface *ex);

/* X__createRemote, X__connect, X__getURL, X__raddRef and X__exec. */
void *sidl_rmi_create(const struct sidl_type *type, const char *url, sidl_BaseInterface *ex);
void *sidl_rmi_connect(const struct sidl_type *type, const char *url, sidl_BaseInterface *ex);
char *sidl_rmi_url(void *object, sidl_BaseInterface *ex);
void sidl_rmi_add_reference(void *object, sidl_BaseInterface *ex);
void sidl_rmi_exec(void *object, const char *method, struct sidl_rmi_Call__object *in,
                   struct sidl_rmi_Return__object *out, sidl_BaseInterface *ex);

/* The functions of a type with collective methods. */
void *sidl_parallel_connect_named(const struct sidl_type *type, const char *name, sidl_BaseInterface *ex);
void *sidl_parallel_connect(const struct sidl_type *type, struct sidl_string__array *urls,
                            sidl_BaseInterface *ex);
void *sidl_parallel_create(const struct sidl_type *type, struct sidl_string__array *urls,
                           sidl_BaseInterface *ex);
struct sidl_string__array *sidl_parallel_urls(void *object, sidl_BaseInterface *ex);
void sidl_parallel_set_parts(void *object, int proxy, const char *argument,
                             struct sidl_prmi_ParallelArrayPart__array *parts, sidl_BaseInterface *ex);

/* The helpers of a struct. */
void sidl_struct_init(const struct sidl_type *type, void *value);
void sidl_struct_destroy(const struct sidl_type *type, void *value, sidl_BaseInterface *ex);
void sidl_struct_copy(const struct sidl_type *type, const void *from, void *to, sidl_BaseInterface *ex);
void sidl_struct_serialize(const struct sidl_type *type, const void *value,
                           struct sidl_io_Serializer__object *to, const char *name, int copy,
                           sidl_BaseInterface *ex);
void sidl_struct_deserialize(const struct sidl_type *type, void *value,
                             struct sidl_io_Deserializer__object *from, const char *name, int copy,
                             sidl_BaseInterface *ex);

/* These three keep a pending exception. */

/* A new reference to an array of any type, or to a copy in that order. An array of another rank gives NULL,
 * unless `dimen` is 0. */
void *sidl_ordered_array(void *array, int32_t dimen, int ordering, sidl_BaseInterface *ex);
/* Releases the string, array, object or struct at `value`, and leaves it empty. `type` is a struct's. */
void sidl_discard(enum sidl_kind kind, const struct sidl_type *type, void *value);
/* Replaces the array whose pointer is at `value` by its sidl_ordered_array. */
void sidl_reorder_array(void *value, int32_t dimen, int ordering, sidl_BaseInterface *ex);

/* The definitions that differ between types only in the name. */
/* clang-format off */
#define SIDL_DEFINE_REFERENCE_FUNCTIONS(X) \
    SIDL_AT_LOAD static void X##__register(void) { sidl_register_type(&X##__type); } \
    const struct sidl_type *X##__descriptor(void) { return &X##__type; } \
    X X##__cast(void *object, sidl_BaseInterface *ex) { return (X)sidl_cast(object, &X##__type, ex); } \
    void *X##__cast2(void *object, const char *type, sidl_BaseInterface *ex) \
        { return sidl_cast_by_name(object, type, ex); } \
    X X##__connect(const char *url, sidl_BaseInterface *ex) { return (X)sidl_rmi_connect(&X##__type, url, ex); } \
    char *X##__getURL(X self, sidl_BaseInterface *ex) { return sidl_rmi_url(self, ex); } \
    sidl_bool X##__isRemote(X self, sidl_BaseInterface *ex) { return sidl_is_remote(self, ex); } \
    sidl_bool X##__isLocal(X self, sidl_BaseInterface *ex) { return !sidl_is_remote(self, ex); } \
    void X##__raddRef(X self, sidl_BaseInterface *ex) { sidl_rmi_add_reference(self, ex); } \
    void X##__exec(X self, const char *method, struct sidl_rmi_Call__object *in, \
                   struct sidl_rmi_Return__object *out, sidl_BaseInterface *ex) \
        { sidl_rmi_exec(self, method, in, out, ex); } \
    void X##__set_hooks(X self, sidl_bool on, sidl_BaseInterface *ex) { sidl_set_hooks(self, on, ex); }

#define SIDL_DEFINE_CREATE_FUNCTIONS(X) \
    X X##__create(sidl_BaseInterface *ex) { return (X)sidl_create(&X##__type, NULL, ex); } \
    X X##__createRemote(const char *url, sidl_BaseInterface *ex) { return (X)sidl_rmi_create(&X##__type, url, ex); }

#define SIDL_DEFINE_WRAP_FUNCTION(X) \
    X X##__wrapObj(void *data, sidl_BaseInterface *ex) { return (X)sidl_create(&X##__type, data, ex); }

#define SIDL_DEFINE_STATIC_HOOKS_FUNCTION(X) \
    void X##__set_hooks_static(sidl_bool on, sidl_BaseInterface *ex) { sidl_set_static_hooks(&X##__type, on, ex); }

#define SIDL_DEFINE_CONTRACT_FUNCTIONS(X) \
    void X##__set_contracts(SIDL_UNUSED X self, sidl_bool on, SIDL_UNUSED const char *file, \
                            SIDL_UNUSED sidl_bool reset, sidl_BaseInterface *ex) \
        { sidl_set_contracts(&X##__type, on, ex); } \
    void X##__dump_stats(SIDL_UNUSED X self, SIDL_UNUSED const char *file, SIDL_UNUSED const char *prefix, \
                         sidl_BaseInterface *ex) \
        { sidl_dump_contract_stats(&X##__type, ex); }

#define SIDL_DEFINE_STATIC_CONTRACT_FUNCTIONS(X) \
    void X##__set_contracts_static(sidl_bool on, SIDL_UNUSED const char *file, SIDL_UNUSED sidl_bool reset, \
                                   sidl_BaseInterface *ex) \
        { sidl_set_contracts(&X##__type, on, ex); } \
    void X##__dump_stats_static(SIDL_UNUSED const char *file, SIDL_UNUSED const char *prefix, \
                                sidl_BaseInterface *ex) \
        { sidl_dump_contract_stats(&X##__type, ex); }

#define SIDL_DEFINE_PARALLEL_FUNCTIONS(X) \
    X X##__connectNamed(const char *name, sidl_BaseInterface *ex) \
        { return (X)sidl_parallel_connect_named(&X##__type, name, ex); } \
    X X##__connectParallel(struct sidl_string__array *urls, sidl_BaseInterface *ex) \
        { return (X)sidl_parallel_connect(&X##__type, urls, ex); } \
    struct sidl_string__array *X##__getParallelURLs(X self, sidl_BaseInterface *ex) \
        { return sidl_parallel_urls(self, ex); } \
    void X##__setProxyArrayPart(X self, const char *argument, \
                                struct sidl_prmi_ParallelArrayPart__array *parts, sidl_BaseInterface *ex) \
        { sidl_parallel_set_parts(self, 1, argument, parts, ex); } \
    void X##__setObjectArrayPart(X self, const char *argument, \
                                 struct sidl_prmi_ParallelArrayPart__array *parts, sidl_BaseInterface *ex) \
        { sidl_parallel_set_parts(self, 0, argument, parts, ex); }

#define SIDL_DEFINE_PARALLEL_CREATE_FUNCTION(X) \
    X X##__createParallel(struct sidl_string__array *urls, sidl_BaseInterface *ex) \
        { return (X)sidl_parallel_create(&X##__type, urls, ex); }

#define SIDL_DEFINE_STRUCT_FUNCTIONS(X) \
    void X##__init(struct X##__data *value) { sidl_struct_init(&X##__type, value); } \
    void X##__destroy(struct X##__data *value, sidl_BaseInterface *ex) { sidl_struct_destroy(&X##__type, value, ex); } \
    void X##__copy(const struct X##__data *from, struct X##__data *to, sidl_BaseInterface *ex) \
        { sidl_struct_copy(&X##__type, from, to, ex); } \
    void X##__serialize(const struct X##__data *value, struct sidl_io_Serializer__object *to, const char *name, \
                        sidl_bool copy, sidl_BaseInterface *ex) \
        { sidl_struct_serialize(&X##__type, value, to, name, copy, ex); } \
    void X##__deserialize(struct X##__data *value, struct sidl_io_Deserializer__object *from, const char *name, \
                          sidl_bool copy, sidl_BaseInterface *ex) \
        { sidl_struct_deserialize(&X##__type, value, from, name, copy, ex); }

/* `depth` counts the class's ancestor classes. */
#define SIDL_DEFINE_DATA_FUNCTIONS(X, depth) \
    struct X##__data *X##__get_data(X self) \
    { \
        void **data = self ? ((struct sidl_object *)self)->data : NULL; \
        return data ? (struct X##__data *)data[depth] : NULL; \
    } \
    void X##__set_data(X self, struct X##__data *value) \
    { \
        void **data = self ? ((struct sidl_object *)self)->data : NULL; \
        if (data) \
            data[depth] = value; \
    }
/* clang-format on */

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
