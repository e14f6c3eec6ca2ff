/* The lexer. */
#include "sidl/compiler/front/parse/lexer.h"

#include "sidl/compiler/base/bounds.h"
#include "sidl/compiler/base/text.h"

#include <ctype.h>
#include <string.h>

struct lexer {
    const struct source *source;
    struct diagnostics *diagnostics;
    const char *at;
    uint32_t doc;
    bool is_cut_short;
};

static struct place place_of(const struct lexer *lexer, const char *from, const char *to)
{
    return (struct place){lexer->source, (uint32_t)(from - lexer->source->text), (uint32_t)(to - from)};
}

static bool is_word_character(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static const char *end_of_word(const char *at)
{
    while (is_word_character(*at))
        at++;
    return at;
}

/* The end of the comment whose text begins there: its closing asterisk, or NULL. */
static const char *end_of_comment(const char *at)
{
    while ((at = strchr(at, '*')) && at[1] != '/')
        at++;
    return at;
}

static void skip_block_comment(struct lexer *lexer)
{
    const char *start = lexer->at;
    const char *end = end_of_comment(start + 2);
    if (!end) {
        report_error(lexer->diagnostics, place_of(lexer, start, start + 2), "this comment has no end");
        lexer->at = strchr(start, '\0');
        lexer->is_cut_short = true;
        return;
    }
    if (start[2] == '*' && end > start + 2)
        lexer->doc = (uint32_t)(start + 3 - lexer->source->text);
    lexer->at = end + 2;
}

static void skip_blanks(struct lexer *lexer)
{
    for (;;) {
        const char *at = lexer->at;
        if (isspace((unsigned char)*at))
            lexer->at++;
        else if (at[0] == '/' && at[1] == '/')
            lexer->at = strchrnul(at, '\n');
        else if (at[0] == '/' && at[1] == '*')
            skip_block_comment(lexer);
        else
            return;
    }
}

/* The length of the first of the texts, a list that ends in NULL, that stands at `at`; or 0. */
static size_t match_any(const char *at, const char *const texts[])
{
    for (; *texts; texts++)
        if (**texts == *at && strncmp(at, *texts, strlen(*texts)) == 0)
            return strlen(*texts);
    return 0;
}

static const char *scan_word(struct lexer *lexer)
{
    static const char *const hyphenated[] = {"implements-all", "row-major", "column-major", NULL};
    const char *start = lexer->at;
    const char *end = end_of_word(start);
    size_t length = *end == '-' ? match_any(start, hyphenated) : 0;
    if (length && !is_word_character(start[length]))
        return start + length;
    if (*start == '_')
        report_error(lexer->diagnostics, place_of(lexer, start, end), "a name must begin with a letter");
    return end;
}

static const char *scan_number(const char *at)
{
    bool is_hex = at[0] == '0' && (at[1] == 'x' || at[1] == 'X');
    for (at++;; at++) {
        bool is_exponent_sign = !is_hex && (*at == '+' || *at == '-') && (at[-1] == 'e' || at[-1] == 'E');
        if (!is_word_character(*at) && *at != '.' && !is_exponent_sign)
            return at;
    }
}

/* Reads the escape behind a backslash, and returns its end; NULL if it is none. */
static const char *read_escape(const char *at, char *value)
{
    static const char letters[] = "ntbrf\\'\"";
    const char *letter = *at ? strchr(letters, *at) : NULL;
    if (letter) {
        *value = "\n\t\b\r\f\\'\""[letter - letters];
        return at + 1;
    }
    unsigned code = 0;
    const char *end = at;
    for (; end < at + 3 && *end >= '0' && *end <= '7' && code < 32; end++)
        code = code * 8 + (unsigned)(*end - '0');
    *value = (char)code;
    return end > at ? end : NULL;
}

static const char *scan_quoted(struct lexer *lexer)
{
    const char *start = lexer->at;
    const char *at = start + 1;
    size_t characters = 0;
    for (; *at && *at != '\n' && *at != *start; characters++) {
        char value;
        const char *next = *at == '\\' ? read_escape(at + 1, &value) : at + utf8_length(at, 4);
        if (!next)
            report_error(lexer->diagnostics, place_of(lexer, at, at + 2),
                         "unknown escape; a backslash is written \\\\");
        at = next ? next : at + 1;
    }
    if (*at != *start) {
        report_error(lexer->diagnostics, place_of(lexer, start, at), "the closing %c is missing on this line",
                     *start);
        return at;
    }
    if (*start == '\'' && characters != 1)
        report_error(lexer->diagnostics, place_of(lexer, start, at + 1),
                     "a character literal holds one character; a string takes double quotes");
    return at + 1;
}

static void skip_stray_text(struct lexer *lexer)
{
    const char *start = lexer->at;
    if (*start == '#') {
        lexer->at = strchrnul(start, '\n');
        report_error(lexer->diagnostics, place_of(lexer, start, end_of_word(start + 1)),
                     "SIDL has no preprocessor and no #include; give sidlc all the files, or use -R");
        return;
    }
    unsigned char byte = (unsigned char)*start;
    do
        lexer->at++;
    while ((unsigned char)*lexer->at >= 0x7f);
    struct place place = place_of(lexer, start, lexer->at);
    if (byte >= 0x80)
        report_error(lexer->diagnostics, place, "only comments and strings may hold non-ASCII characters");
    else if (isprint(byte))
        report_error(lexer->diagnostics, place, "stray '%c'", byte);
    else
        report_error(lexer->diagnostics, place, "stray control character; is this a text file?");
}

/* Finds the kind and the end of the token at lexer->at. Returns NULL if none begins there. */
static const char *scan(struct lexer *lexer, enum token_kind *kind)
{
    static const char *const long_punctuation[] = {
        "%attrib{", "<<<", ">>>", "==", "!=", "<=", ">=", "**", NULL};
    const char *at = lexer->at;
    if (isdigit((unsigned char)at[0]) || (at[0] == '.' && isdigit((unsigned char)at[1]))) {
        *kind = TOKEN_NUMBER;
        return scan_number(at);
    }
    if (is_word_character(*at)) {
        *kind = TOKEN_WORD;
        return scan_word(lexer);
    }
    if (*at == '"' || *at == '\'') {
        *kind = *at == '"' ? TOKEN_STRING : TOKEN_CHAR;
        return scan_quoted(lexer);
    }
    if (*at == '[' && is_word_character(at[1]) && *end_of_word(at + 1) == ']') {
        *kind = TOKEN_SUFFIX;
        return end_of_word(at + 1) + 1;
    }
    *kind = TOKEN_PUNCTUATION;
    size_t length = match_any(at, long_punctuation);
    if (length)
        return at + length;
    return strchr("(){}[];,.:=<>+-*/%&|^~", *at) ? at + 1 : NULL;
}

struct token *lex(const struct source *source, struct diagnostics *diagnostics, bool *is_cut_short)
{
    struct lexer lexer = {.source = source, .diagnostics = diagnostics, .at = source->text};
    struct text tokens = {0};
    struct token token = {0};
    for (skip_blanks(&lexer); *lexer.at && !diagnostics_are_full(diagnostics); skip_blanks(&lexer)) {
        enum token_kind kind;
        const char *end = scan(&lexer, &kind);
        if (!end) {
            skip_stray_text(&lexer);
            continue;
        }
        struct place place = place_of(&lexer, lexer.at, end);
        if (kind != TOKEN_STRING && place.length > MAX_NAME_LENGTH) {
            report_error(diagnostics, place, "this is longer than the limit of %d characters",
                         MAX_NAME_LENGTH);
            place.length = MAX_NAME_LENGTH;
        }
        token = (struct token){kind, place.offset, place.length, lexer.doc};
        text_add_bytes(&tokens, (const char *)&token, sizeof token);
        lexer.at = end;
        lexer.doc = 0;
    }
    token = (struct token){.kind = TOKEN_END, .offset = token.offset + token.length};
    text_add_bytes(&tokens, (const char *)&token, sizeof token);
    *is_cut_short = lexer.is_cut_short || *lexer.at;
    return (struct token *)(void *)tokens.data;
}

const char *token_doc(struct arena *arena, const struct source *source, const struct token *token)
{
    if (!token->doc)
        return NULL;
    const char *at = source->text + token->doc;
    const char *end = end_of_comment(at);
    while (end > at && end[-1] == '*')
        end--;
    char *doc = arena_alloc(arena, (size_t)(end - at) + 1);
    size_t length = 0;
    while (at < end) {
        at += strspn(at, " \t");
        size_t asterisks = strspn(at, "*");
        at += asterisks + (asterisks && at[asterisks] == ' ');
        while (at < end && *at != '\n')
            doc[length++] = *at++;
        while (length && isblank((unsigned char)doc[length - 1]))
            length--;
        if (length && at < end)
            doc[length++] = '\n';
        at++;
    }
    while (length && isspace((unsigned char)doc[length - 1]))
        length--;
    doc[length] = '\0';
    doc += strspn(doc, " \t");
    return *doc ? doc : NULL;
}

const char *token_string(struct arena *arena, const struct source *source, const struct token *token)
{
    const char *start = source->text + token->offset;
    char *string = arena_alloc(arena, token->length);
    char *out = string;
    for (const char *at = start + 1; at < start + token->length && *at != *start; out++) {
        const char *next = *at == '\\' ? read_escape(at + 1, out) : NULL;
        if (!next)
            *out = *at;
        at = next ? next : at + 1;
    }
    return string;
}
