/* The constant tables that sidlc emits for each type. sidl_dynamic.h calls and implements by them. */
#ifndef included_sidl_descriptor_h
#define included_sidl_descriptor_h

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct sidl_BaseInterface__object;
struct sidl_link;
struct sidl_type;

/* The first eleven equal enum sidl_array_type, so an element's kind is also its array's type. */
enum sidl_kind {
    SIDL_KIND_VOID,
    SIDL_KIND_BOOL,
    SIDL_KIND_CHAR,
    SIDL_KIND_DCOMPLEX,
    SIDL_KIND_DOUBLE,
    SIDL_KIND_FCOMPLEX,
    SIDL_KIND_FLOAT,
    SIDL_KIND_INT,
    SIDL_KIND_LONG,
    SIDL_KIND_OPAQUE,
    SIDL_KIND_STRING,
    SIDL_KIND_OBJECT,
    SIDL_KIND_ENUM,
    SIDL_KIND_STRUCT,
    SIDL_KIND_ARRAY,
    SIDL_KIND_RARRAY
};

enum sidl_mode { SIDL_MODE_IN = 1, SIDL_MODE_OUT = 2, SIDL_MODE_INOUT = 3 };

enum sidl_reduce {
    SIDL_REDUCE_NONE,
    SIDL_REDUCE_SUM,
    SIDL_REDUCE_PROD,
    SIDL_REDUCE_MIN,
    SIDL_REDUCE_MAX,
    SIDL_REDUCE_AND,
    SIDL_REDUCE_OR
};

enum sidl_param_flag {
    SIDL_PARAM_COPY = 1,
    SIDL_PARAM_PARALLEL = 2,
    SIDL_PARAM_EXTENT = 4,  /* an int that some rarray's extent mentions */
    SIDL_PARAM_TANGENT = 8, /* the derivative of params[primal] */
    SIDL_PARAM_FIRST = 16   /* reduce[first]: it travels as any other value, so `reduce` is none */
};

/* One extent of an rarray: scale * variable + offset, divided by divisor. */
struct sidl_extent {
    int32_t variable; /* index of the parameter or field; -1 for a constant */
    int32_t scale, offset, divisor;
};

/* One dimension of parallel[...]: a positive value k is cyclic(k), and SIDL_DEAL_LIKE - i is like params[i].
 * Dimension d is then like dimension d of that array, or like its only one. */
enum {
    SIDL_DEAL_WHOLE = 0,
    SIDL_DEAL_BLOCK = -1,
    SIDL_DEAL_RAGGED = -2,
    SIDL_DEAL_ROUTED = -3,
    SIDL_DEAL_LIKE = -4
};

/* A parameter, a result (named "_retval", with mode out) or a field of a struct. */
struct sidl_param {
    const char *name;
    uint8_t kind;     /* enum sidl_kind */
    uint8_t element;  /* enum sidl_kind of an array's elements; void for array<> */
    uint8_t dimen;    /* 0 for array<> */
    uint8_t ordering; /* enum sidl_array_ordering */
    uint8_t mode;     /* enum sidl_mode */
    uint8_t flags;    /* enum sidl_param_flag */
    uint8_t reduce;   /* enum sidl_reduce; a tangent repeats its primal's */
    uint16_t primal;
    uint32_t offset;                   /* of a field within its struct */
    const struct sidl_type *type;      /* of an object, enum or struct, or of an array's elements */
    const struct sidl_extent *extents; /* dimen of them, for an rarray */
    const int64_t *layout;             /* dimen of them, for parallel[...]; else NULL */
};

enum sidl_method_flag {
    SIDL_METHOD_STATIC = 1,
    SIDL_METHOD_LOCAL = 2,
    SIDL_METHOD_ONEWAY = 4,
    SIDL_METHOD_NONBLOCKING = 8,
    SIDL_METHOD_COLLECTIVE = 16,
    SIDL_METHOD_RELAXED = 32
};

/* An argument vector has count + 1 entries, the last for the result. Each points to the value as a C result
 * would hold it, whatever the mode: to the int32_t, the char *, the struct, the enum, the array pointer, the
 * handle or, for an rarray, the pointer to its first element. */
typedef void sidl_thunk(void *self, void *const args[], struct sidl_BaseInterface__object **ex);

struct sidl_method {
    const char *name; /* the long name */
    /* All that both sides of a call must agree on, as SIDL without argument names, the callee's layouts or
     * reduce[first]: "collective nonblocking reduce[max] double step(in double)". A layout with ragged,
     * routed or like is there, with _ for its other dimensions and arguments counted from 1: "collective void
     * f(in parallel[ragged] array<int,1>, out parallel[_, like #1] array<int,2>)". */
    const char *signature;
    const struct sidl_param *params; /* count + 1: the last is the result, of kind void if there is none */
    sidl_thunk *thunk;               /* libsidl's way to the stub; NULL in a description read from a peer */
    uint16_t count;
    uint16_t flags; /* enum sidl_method_flag */
};

enum sidl_category { SIDL_CATEGORY_CLASS, SIDL_CATEGORY_INTERFACE, SIDL_CATEGORY_ENUM, SIDL_CATEGORY_STRUCT };

struct sidl_enumerator {
    const char *name;
    int32_t value;
};

/* From clauses make a type answer the method `name` of one of its ancestors with another method. */
struct sidl_rename {
    const struct sidl_type *ancestor;
    const char *name, *new_name;
};

struct sidl_type {
    const char *name; /* dotted */
    const char *version;
    uint32_t category; /* enum sidl_category */
    /* Classes and interfaces. Methods are those written here; the ancestors hold the rest. */
    const struct sidl_type *const *ancestors; /* all of them, nearest first */
    const struct sidl_method *methods;
    uint32_t ancestor_count, method_count;
    const char *ranks, *grid; /* the attributes of those names, or NULL */
    struct sidl_link *link;   /* NULL in a description read from a peer, which has no renames either */
    const struct sidl_rename *renames;
    uint32_t rename_count;
    /* Structs */
    const struct sidl_param *fields;
    uint32_t field_count, size;
    /* Enums */
    const struct sidl_enumerator *enumerators;
    uint32_t enumerator_count;
};

#ifdef __cplusplus
}
#endif
#endif
