/* Cuts a SIDL file into tokens. There are no keywords here: the parser knows where a word is one. */
#ifndef SIDL_COMPILER_FRONT_PARSE_LEXER_H
#define SIDL_COMPILER_FRONT_PARSE_LEXER_H

#include "sidl/compiler/base/diagnostics.h"
#include "sidl/compiler/base/source.h"

enum token_kind {
    TOKEN_END,
    TOKEN_WORD,
    TOKEN_NUMBER, /* anything that begins like one: an integer, a real or a version */
    TOKEN_CHAR,
    TOKEN_STRING,
    TOKEN_SUFFIX, /* [Int] */
    TOKEN_PUNCTUATION
};

struct token {
    enum token_kind kind;
    uint32_t offset, length;
    uint32_t doc; /* where the text of the doc comment before it begins; 0 if there is none */
};

/* The tokens, up to and with TOKEN_END, for the caller to free. What is no token is reported and left out.
 * Sets *is_cut_short if the end of the file could not be reached. */
struct token *lex(const struct source *source, struct diagnostics *diagnostics, bool *is_cut_short);

/* A token's doc comment, without asterisks and indentation; NULL if it has none, or an empty one. */
const char *token_doc(struct arena *arena, const struct source *source, const struct token *token);

/* What a string or character token stands for. */
const char *token_string(struct arena *arena, const struct source *source, const struct token *token);

#endif
