/* What a run's SIDL files declare. The parser fills in what is written; resolving and checking add the rest.
 * Emitters get a model without errors, and only read it. All of it lives in the run's arena. */
#ifndef SIDL_COMPILER_BASE_MODEL_H
#define SIDL_COMPILER_BASE_MODEL_H

#include "sidl/compiler/base/arena.h"
#include "sidl/compiler/base/words.h"

#include <stdint.h>

enum { MAX_DIMENSIONS = 7 };

/* A stretch of a source file. */
struct place {
    const struct source *source;
    uint32_t offset, length;
};

/* %attrib{key="value"}. The attributes that spell a keyword are folded into the model and not listed. */
struct attribute {
    const char *key;
    const char *value; /* escapes decoded; NULL if there is none */
    struct place place;
};
typedef LIST_OF(struct attribute) attribute_list;

/* A name as written, and what it means. */
struct reference {
    const char *name;
    struct symbol *symbol;
    struct place place;
};
typedef LIST_OF(struct reference) reference_list;

/* The same values as enum sidl_array_ordering. */
enum ordering { ORDERING_ANY, ORDERING_COLUMN_MAJOR, ORDERING_ROW_MAJOR };

/* One extent of an rarray. */
struct extent {
    struct sidl_extent value; /* (scale * variable + offset) / divisor; a constant is all in offset */
    const char *text;         /* fully spaced, valid both as SIDL and as C: "2 * n + 1" */
    struct expression *expression;
};

struct type {
    enum sidl_kind kind;
    enum sidl_kind element; /* of an array or rarray; void for array<> */
    int dimen;              /* of an array or rarray; 0 for array<> */
    enum ordering ordering; /* as declared; column-major for an rarray */
    struct symbol *symbol;  /* of an object, enum or struct, or of an array's elements; else NULL */
    struct extent *extents; /* dimen of them, for an rarray */
    const char *name;       /* the symbol's, as written */
    struct place place;
};

/* A parameter, a result (named "_retval", with mode out) or a field of a struct (mode in). */
struct param {
    const char *name;
    struct type type;
    enum sidl_mode mode;
    unsigned flags; /* enum sidl_param_flag */
    enum sidl_reduce reduce;
    int64_t *layout;    /* type.dimen of them for parallel[...], as in struct sidl_param; else NULL */
    const char **likes; /* beside each of those: the name after `like`, or NULL */
    int layout_count;
    bool has_damaged_layout; /* an error was reported, so what follows from it is not */
    size_t primal;           /* of a tangent: its value's index in params, or params.count for the result */
    const char *doc;
    attribute_list attributes;
    struct place place, mode_place;
    struct place parallel_place, reduce_place; /* where those are written */
};
typedef LIST_OF(struct param) param_list;

enum clause_kind { CLAUSE_INVARIANT, CLAUSE_REQUIRE, CLAUSE_ENSURE };

/* One check of a contract. */
struct check {
    enum clause_kind kind;
    const char *label; /* or NULL */
    struct expression *expression;
};
typedef LIST_OF(struct check) check_list;

struct method {
    const char *name; /* the long name: short name and suffix */
    const char *short_name;
    const char *suffix; /* "" if there is none */
    struct symbol *owner;
    unsigned flags; /* enum sidl_method_flag */
    bool is_final;
    bool is_abstract; /* true of every instance method of an interface */
    bool is_implied;  /* not written in the owner's body: added by implements-all, or a tangent twin */
    param_list params;
    struct param result;         /* of kind void if there is none; carries the method's `copy` */
    reference_list throws;       /* as written: sidl.RuntimeException is not added */
    const struct method *primal; /* of a tangent twin m_tl: the method m */
    struct reference from;       /* the interface of a from clause; its name is NULL if there is none */
    const char *from_short_name, *from_suffix;
    const char *doc; /* asterisks and indentation stripped, lines joined by \n, UTF-8; or NULL */
    attribute_list attributes;
    check_list checks;
    struct place place;
};
typedef LIST_OF(struct method) method_list;

/* One method that a class or interface has, its own or inherited. */
struct slot {
    /* The declaration in force. The type implements it itself if method->owner is the type and it is not
     * abstract; otherwise method->owner is the ancestor that implements it or, if it is abstract, declares
     * it. */
    const struct method *method;
    /* If the type's own method replaces one that its parent class implements or inherits: that one. */
    const struct method *overridden;
    /* The first declarations that this slot answers for: several where interfaces agree on a method.
     * One whose name differs from method->name was renamed by a from clause, here or in an ancestor. */
    LIST_OF(const struct method) origins;
};

struct enumerator {
    const char *name;
    int32_t value;
    bool is_explicit;
    const char *doc;
    struct place place;
};

enum symbol_kind { SYMBOL_CLASS, SYMBOL_INTERFACE, SYMBOL_ENUM, SYMBOL_STRUCT, SYMBOL_PACKAGE };

typedef LIST_OF(struct symbol) symbol_list;

/* A package or a type. The first four kinds equal enum sidl_category. */
struct symbol {
    enum symbol_kind kind;
    const char *name;       /* dotted: "geo.Mesh" */
    const char *short_name; /* "Mesh" */
    const char *c_name;     /* "geo_Mesh" */
    const char *version;    /* inherited where not written; "0" for an unversioned package */
    struct symbol *package; /* the enclosing one; NULL at the top */
    size_t index;           /* in model.symbols */
    bool is_builtin;        /* in package sidl or sidlx, with or without --builtin */
    bool is_selected;       /* code is wanted for it in the current target */
    bool is_abstract;       /* classes */
    bool is_final;          /* packages */
    const char *doc;
    attribute_list attributes;
    struct place place; /* place.source->path names its file */

    /* Packages, all openings together, in written order */
    symbol_list members;

    /* Enums */
    LIST_OF(struct enumerator) enumerators;

    /* Structs. No struct contains itself. */
    param_list fields;

    /* Classes and interfaces */
    struct symbol *parent;  /* a class's parent class; NULL for sidl.BaseClass and for interfaces */
    symbol_list interfaces; /* direct ones; an interface that names none has sidl.BaseInterface */
    symbol_list ancestors;  /* all, each once, nearest first */
    method_list methods; /* those it owns: written ones, each followed by its twin; then implements-all's */
    /* Every method, static ones too: first the parent class's slots at the same indices, then what the
     * interfaces add, then new ones. An interface inherits no static methods, nor does a class from one. */
    LIST_OF(struct slot) slots;
    const char *ranks, *grid; /* those attributes, checked, without blanks; its own only; or NULL */
    check_list invariants;

    /* For the front end alone */
    reference_list extends, implements, implements_all;
    struct table slots_by_name;
    const struct unit *unit; /* the file that declares it */
    bool has_own_version;
    bool is_input;    /* an input file declares it, or the command line names it */
    bool is_reached;  /* an input uses it, so it is resolved and checked */
    bool is_damaged;  /* an error left it incomplete, so that what it seems to lack is not reported */
    bool has_renames; /* it or an ancestor has a from clause */
    bool holds_rarray;
    int depth; /* of the structs within a struct */
    enum { PROGRESS_NONE, PROGRESS_BEGUN, PROGRESS_DONE } progress;
    size_t mark;
};

struct model {
    symbol_list symbols; /* each after its package, and otherwise in written order */
    struct table by_name;
};

/* The symbol of that dotted name, or NULL. */
struct symbol *model_find(const struct model *model, const char *name);

/* Whether `type` is the type of that dotted name or descends from it. */
bool symbol_is_a(const struct symbol *type, const char *name);

/* The slot with that long name, or NULL. */
struct slot *symbol_find_slot(const struct symbol *type, const char *name);

/* The slot of `type` that a call reaches when made through a slot of one of its ancestors. It has the same
 * name unless a from clause renamed it. NULL only for an interface's static method. */
const struct slot *symbol_dispatch(const struct symbol *type, const struct slot *of_ancestor);

/* An ancestor's method that a type answers with one of another name. */
struct renamed_method {
    const struct symbol *ancestor;
    const char *name, *new_name;
};
typedef LIST_OF(struct renamed_method) rename_list;

rename_list symbol_renames(struct arena *arena, const struct symbol *type);

/* The doc comment of one of the type's methods. One that is declared again without a comment keeps that of
 * its first declaration. */
const char *method_doc(const struct symbol *type, const struct method *method);

/* The elements of an rarray whose extents are all constant, which a struct holds itself; else 0. */
long long inline_length(const struct type *rarray);

/* Whether any of its slots' methods has one of these flags (enum sidl_method_flag). */
bool symbol_has_method_with(const struct symbol *type, unsigned flags);

/* "interface", and the like. */
const char *symbol_kind_word(enum symbol_kind kind);

/* What stands in the value's reduce[...], "first" too; NULL if it has none. */
const char *reduction_of(const struct param *param);

/* What a value's layout says of that dimension if it is ragged, routed or like, on which both sides of a call
 * must agree. Otherwise it is the callee's affair, and this gives SIDL_DEAL_WHOLE. */
int64_t agreed_deal(const struct param *param, int dim);

/* A type as SIDL with dotted names and without extents: "array<geo.Mesh,2,row-major>", "rarray<int,1>". */
const char *type_spelling(struct arena *arena, const struct type *type);

/* The signature of struct sidl_method. It leaves out reduce[first], which only the callee acts on. */
const char *method_signature(struct arena *arena, const struct method *method);

#endif
