/* Reads SIDL while a program runs, and gives the descriptors that sidlc would write. libprmi has this. */
#ifndef included_sidl_load_h
#define included_sidl_load_h

#include "sidl_dynamic.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* With nothing in it, this stands for the built-in packages. */
struct sidl_sources {
    const char *const *paths;
    size_t path_count;
    const char *text;                /* one more file, in memory; or NULL */
    const char *const *repositories; /* as sidlc's -R */
    size_t repository_count;
};

/* A package or a type. */
struct sidl_declaration {
    const char *name;             /* dotted */
    const struct sidl_type *type; /* NULL for a package. A class or interface has been defined. */
    const char *doc;              /* its doc comment, or NULL */
    /* The same for each of its own methods, fields or enumerators, in the descriptor's order. */
    const char *const *member_docs;
    bool is_abstract;
};

/* What the sources declare, and all that those types use, save the built-in ones. Each comes after its
 * package.
 */
struct sidl_declarations {
    const struct sidl_declaration *items;
    size_t count;
};

/* The result lasts as long as the process, and sources with the same contents give the same one. A type that
 * is declared as in an earlier call, as are all that it uses, has the same descriptor. NULL after an
 * exception: a sidl.io.IOException whose note has sidlc's messages, or a sidl.MemAllocException. Any thread
 * may call it. It prints nothing, and starts nothing. */
const struct sidl_declarations *sidl_load(const struct sidl_sources *sources, sidl_BaseInterface *ex);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
