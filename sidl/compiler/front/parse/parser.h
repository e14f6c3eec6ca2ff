/* What the parts of the recursive-descent parser share. A rule that fails has reported why, and returns false
 * or NULL; the rule for a list of members then skips to the next member. */
#ifndef SIDL_COMPILER_FRONT_PARSE_PARSER_H
#define SIDL_COMPILER_FRONT_PARSE_PARSER_H

#include "sidl/compiler/front/parse/lexer.h"
#include "sidl/compiler/front/parse/syntax.h"

struct parser {
    struct arena *arena;
    struct diagnostics *diagnostics;
    struct unit *unit;
    const struct token *first, *token; /* the file's first token, and the next one to read */
    const struct token *failed_at;     /* one error for a token is enough */
    bool is_cut_short;                 /* an unexpected end of the file is explained already */
    int package_depth, expression_depth;
};

/* parser.c: tokens, and the smallest rules */

/* The token that many ahead, or the end. */
const struct token *peek(const struct parser *parser, int ahead);
bool token_is(const struct parser *parser, const struct token *token, const char *text);
/* Whether the token is one of these words or marks, which are separated by blanks. */
bool token_is_among(const struct parser *parser, const struct token *token, const char *texts);
const char *token_text(const struct parser *parser, const struct token *token);
struct place token_place(const struct parser *parser, const struct token *token);
/* From that token to the last one read. */
struct place place_since(const struct parser *parser, const struct token *start);
/* Whether no blank stands between the token and the one after it. */
bool touches_next(const struct token *token);

bool looking_at(const struct parser *parser, const char *text);
bool at_end(const struct parser *parser);
const struct token *advance(struct parser *parser);
bool accept(struct parser *parser, const char *text);
bool expect(struct parser *parser, const char *text);
/* Reports "expected WHAT" at the next token. Returns false. */
bool fail_expecting(struct parser *parser, const char *what);
/* Skips past the next semicolon or block, but not past the closing brace of the enclosing block. */
void skip_member(struct parser *parser);

const char *parse_name(struct parser *parser, const char *what, struct place *place);
bool parse_reference(struct parser *parser, const char *what, struct reference *reference);
bool parse_references(struct parser *parser, const char *what, reference_list *list);
/* The inside of a SUFFIX if one comes next, else "". */
const char *parse_suffix(struct parser *parser);
bool parse_integer(struct parser *parser, const char *what, int32_t *value);
/* The same where the suffix L draws a warning. */
bool parse_plain_integer(struct parser *parser, const char *what, int32_t *value);
/* The last doc comment from that token up to the next one to read; or NULL. */
const char *doc_since(const struct parser *parser, const struct token *start);

/* attributes.c */

/* Adds to the list; `seen` starts zeroed for each declaration. */
bool parse_attributes(struct parser *parser, attribute_list *list, struct table *seen);
/* Whether the next word qualifies what follows it, and is not itself the name of a type. */
bool at_qualifier(const struct parser *parser, const char *word);
bool parse_parallel(struct parser *parser, struct param *param);
bool parse_reduce(struct parser *parser, struct param *param);
/* Move the attributes that have a meaning from the list into the model. */
void fold_param_attributes(struct parser *parser, struct param *param);
void fold_method_attributes(struct parser *parser, struct method *method);
void fold_symbol_attributes(struct parser *parser, struct symbol *symbol);

/* members.c */

struct param *parse_field(struct parser *parser);
struct method *parse_method(struct parser *parser, struct symbol *owner);

/* expressions.c */

struct expression *parse_expression(struct parser *parser);
/* The checks behind require, ensure or invariant. False if one was broken, and skipped. */
bool parse_checks(struct parser *parser, enum clause_kind kind, check_list *list);

#endif
