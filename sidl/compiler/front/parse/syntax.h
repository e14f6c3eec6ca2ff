/* What the parser makes of one file. */
#ifndef SIDL_COMPILER_FRONT_PARSE_SYNTAX_H
#define SIDL_COMPILER_FRONT_PARSE_SYNTAX_H

#include "sidl/compiler/base/diagnostics.h"
#include "sidl/compiler/base/source.h"

enum expression_kind {
    EXPRESSION_NAME, /* also true, false, null, result and pure */
    EXPRESSION_INTEGER,
    EXPRESSION_REAL,
    EXPRESSION_COMPLEX,
    EXPRESSION_CHAR,
    EXPRESSION_STRING,
    EXPRESSION_CALL,
    EXPRESSION_GROUP, /* parentheses */
    EXPRESSION_UNARY,
    EXPRESSION_BINARY
};

/* Part of a contract or of an rarray's extent. */
struct expression {
    enum expression_kind kind;
    const char *text; /* the name, the literal or the operator, as written */
    int32_t integer;
    LIST_OF(struct expression) operands;
    int height; /* of the tree below it */
    struct place place;
};

/* An import, a require, or the older "version geo 1.0;". */
struct directive {
    const char *name;
    const char *version; /* or NULL */
    bool is_import;
    bool is_old_version;
    bool names_own_package; /* an old version line that a package of its file has taken */
    struct place place;
};

enum unit_origin { UNIT_INPUT, UNIT_BUILTIN, UNIT_REPOSITORY };

struct unit {
    const struct source *source;
    enum unit_origin origin;
    LIST_OF(struct directive) directives;
    /* Each opening of a package is a symbol of its own here, with its members. Its version is its own or an
     * enclosing opening's, and may be NULL. Names are not resolved. */
    symbol_list packages;
    bool has_errors;
};

/* Parses a file. After an error it goes on with the next member or declaration. */
struct unit *parse_unit(const struct source *source, enum unit_origin origin,
                        struct diagnostics *diagnostics);

/* An expression as SIDL, with a blank on either side of each binary operator. */
const char *expression_spelling(struct arena *arena, const struct expression *expression);

#endif
