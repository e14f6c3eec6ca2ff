/* The state of one call of sidl_load, and its stages. */
#ifndef SIDL_COMPILER_LOAD_LOADING_H
#define SIDL_COMPILER_LOAD_LOADING_H

#include "sidl/compiler/base/diagnostics.h"
#include "sidl_load.h"

/* What is known of one symbol. */
struct entry {
    const struct sidl_type *type; /* its descriptor, once it has one */
    struct sidl_type *built;      /* the same, if this call has made it */
    uint64_t fingerprint;         /* of its own declaration, in which other types are only names */
    symbol_list users;            /* the types that mention it */
    uint32_t size, alignment;     /* of a struct */
    uint32_t *offsets;            /* of its fields */
};

/* A descriptor that some call has built. */
struct known_type {
    const struct sidl_type *type;
    uint64_t fingerprint;
};

/* What one call has given. */
struct load {
    struct sidl_declarations declarations;
    struct known_type *types; /* all that it needed, save the compiled ones */
    size_t type_count;
    const struct load *earlier;
};

struct loading {
    const struct sidl_sources *sources;
    struct arena scratch; /* freed when the call ends */
    struct arena *kept;   /* never freed */
    struct diagnostics diagnostics;
    struct model model;
    symbol_list types;     /* those that need a descriptor, the built-in ones too */
    struct entry *entries; /* by the symbols' indices */
    const struct sidl_declarations *result;
    sidl_BaseInterface *ex;
};

static inline struct entry *entry_of(const struct loading *loading, const struct symbol *symbol)
{
    return &loading->entries[symbol->index];
}

/* structs.c: places the fields of all structs as a C compiler does. Reports those that are too large. */
void lay_out_structs(struct loading *loading);

/* reuse.c */
/* Gives the built-in types their compiled descriptors, and leaves only the others in `types`. */
void reuse_compiled_types(struct loading *loading);
/* Gives each type the descriptor that one of those calls has for an equal declaration. */
void reuse_loaded_types(struct loading *loading, const struct load *latest);

/* descriptors.c */
/* A copy in the kept arena; NULL for NULL. */
const char *keep_string(struct loading *loading, const char *string);
/* Builds the descriptors that are still missing. Their tables of methods last only until they are defined. */
void build_types(struct loading *loading);
/* Defines the classes and interfaces among those. False after an exception. */
bool define_types(struct loading *loading);

/* declarations.c: one of those loads if it has the same declarations, and else a new one that leads to them.
 */
const struct load *list_declarations(struct loading *loading, const struct load *latest);

#endif
