/* The parser's view of tokens, its errors, and the rules for names and integers. */
#include "sidl/compiler/front/parse/parser.h"

#include "sidl/compiler/base/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const char *start_of(const struct parser *parser, const struct token *token)
{
    return parser->unit->source->text + token->offset;
}

const struct token *peek(const struct parser *parser, int ahead)
{
    const struct token *token = parser->token;
    for (; ahead > 0 && token->kind != TOKEN_END; ahead--)
        token++;
    return token;
}

bool token_is(const struct parser *parser, const struct token *token, const char *text)
{
    const char *start = start_of(parser, token);
    return *start == *text && strncmp(start, text, token->length) == 0 && text[token->length] == '\0';
}

bool token_is_among(const struct parser *parser, const struct token *token, const char *texts)
{
    while (*texts) {
        size_t length = strcspn(texts, " ");
        if (length == token->length && memcmp(texts, start_of(parser, token), length) == 0)
            return true;
        texts += length + (texts[length] == ' ');
    }
    return false;
}

const char *token_text(const struct parser *parser, const struct token *token)
{
    return arena_copy(parser->arena, start_of(parser, token), token->length);
}

struct place token_place(const struct parser *parser, const struct token *token)
{
    return (struct place){parser->unit->source, token->offset, token->length};
}

struct place place_since(const struct parser *parser, const struct token *start)
{
    const struct token *last = parser->token > start ? parser->token - 1 : start;
    return (struct place){parser->unit->source, start->offset, last->offset + last->length - start->offset};
}

bool touches_next(const struct token *token)
{
    return token->kind != TOKEN_END && token->offset + token->length == token[1].offset;
}

bool looking_at(const struct parser *parser, const char *text)
{
    return token_is(parser, parser->token, text);
}

bool at_end(const struct parser *parser)
{
    return parser->token->kind == TOKEN_END || diagnostics_are_full(parser->diagnostics);
}

const struct token *advance(struct parser *parser)
{
    return parser->token->kind == TOKEN_END ? parser->token : parser->token++;
}

bool accept(struct parser *parser, const char *text)
{
    if (!looking_at(parser, text))
        return false;
    advance(parser);
    return true;
}

static void report_expected(struct parser *parser, struct place place, const char *what)
{
    const struct token *token = parser->token;
    if (token == parser->failed_at || (token->kind == TOKEN_END && parser->is_cut_short))
        return;
    parser->failed_at = token;
    if (token->kind == TOKEN_END)
        report_error(parser->diagnostics, place, "expected %s, but the file ends here", what);
    else
        report_error(parser->diagnostics, place, "expected %s before '%.*s'", what,
                     token->length < 40 ? (int)token->length : 40, start_of(parser, token));
}

bool fail_expecting(struct parser *parser, const char *what)
{
    report_expected(parser, token_place(parser, parser->token), what);
    return false;
}

static bool begins_line(const struct parser *parser, const struct token *token)
{
    if (token == parser->first)
        return true;
    const char *gap = start_of(parser, token - 1) + token[-1].length;
    return memchr(gap, '\n', (size_t)(start_of(parser, token) - gap)) != NULL;
}

bool expect(struct parser *parser, const char *text)
{
    if (accept(parser, text))
        return true;
    const struct token *token = parser->token;
    if (*text != ';' || token == parser->first || !begins_line(parser, token))
        return fail_expecting(parser, arena_format(parser->arena, "'%s'", text));
    /* A semicolon forgotten at the end of a line spoils nothing that follows. */
    report_expected(parser, (struct place){parser->unit->source, token[-1].offset + token[-1].length, 1},
                    "';'");
    return true;
}

void skip_member(struct parser *parser)
{
    size_t depth = 0;
    while (parser->token->kind != TOKEN_END && (depth || !looking_at(parser, "}"))) {
        const struct token *token = advance(parser);
        if (token_is_among(parser, token, "{ %attrib{"))
            depth++;
        else if (token_is(parser, token, "}"))
            depth--;
        if (!depth && token_is_among(parser, token, "; }"))
            return;
    }
}

const char *parse_name(struct parser *parser, const char *what, struct place *place)
{
    if (parser->token->kind != TOKEN_WORD ||
        memchr(start_of(parser, parser->token), '-', parser->token->length)) {
        fail_expecting(parser, what);
        return NULL;
    }
    *place = token_place(parser, parser->token);
    return token_text(parser, advance(parser));
}

/* qname = ["."] ID {"." ID} */
bool parse_reference(struct parser *parser, const char *what, struct reference *reference)
{
    const struct token *start = parser->token;
    accept(parser, ".");
    do {
        if (parser->token->kind != TOKEN_WORD)
            return fail_expecting(parser, what);
        advance(parser);
    } while (accept(parser, "."));
    struct place place = place_since(parser, start);
    char *name = arena_alloc(parser->arena, place.length + 1);
    *reference = (struct reference){.name = name, .place = place};
    for (const struct token *token = start; token < parser->token; token++)
        name = mempcpy(name, start_of(parser, token), token->length);
    return true;
}

/* list(qname) */
bool parse_references(struct parser *parser, const char *what, reference_list *list)
{
    do {
        struct reference *reference = arena_alloc(parser->arena, sizeof *reference);
        if (!parse_reference(parser, what, reference))
            return false;
        LIST_ADD(parser->arena, *list, reference);
        if (parser->token->kind == TOKEN_SUFFIX)
            report_error(parser->diagnostics, token_place(parser, advance(parser)),
                         "a type name cannot have a suffix");
    } while (accept(parser, ","));
    return true;
}

const char *parse_suffix(struct parser *parser)
{
    if (parser->token->kind != TOKEN_SUFFIX)
        return "";
    const struct token *token = advance(parser);
    return arena_copy(parser->arena, start_of(parser, token) + 1, token->length - 2);
}

/* sint = ["+" | "-"] INT */
bool parse_integer(struct parser *parser, const char *what, int32_t *value)
{
    const struct token *start = parser->token;
    bool is_negative = !accept(parser, "+") && accept(parser, "-");
    if (parser->token->kind != TOKEN_NUMBER)
        return fail_expecting(parser, what);
    const char *digits = token_text(parser, advance(parser));
    char *end;
    errno = 0;
    unsigned long long magnitude = strtoull(digits, &end, 0);
    bool fits = errno == 0 && magnitude <= (unsigned long long)INT32_MAX + is_negative;
    *value = fits ? (int32_t)(is_negative ? -(int64_t)magnitude : (int64_t)magnitude) : 1;
    if (end == digits || end[*end == 'l' || *end == 'L'] != '\0')
        report_error(parser->diagnostics, place_since(parser, start), "'%s' is not an integer", digits);
    else if (!fits)
        report_error(parser->diagnostics, place_since(parser, start), "%s%s does not fit in 32 bits",
                     is_negative ? "-" : "", digits);
    return true;
}

bool parse_plain_integer(struct parser *parser, const char *what, int32_t *value)
{
    if (!parse_integer(parser, what, value))
        return false;
    const struct token *token = parser->token - 1;
    char last = start_of(parser, token)[token->length - 1];
    if (last == 'l' || last == 'L')
        report_warning(parser->diagnostics, token_place(parser, token), "the suffix %c means nothing on %s",
                       last, what);
    return true;
}

const char *doc_since(const struct parser *parser, const struct token *start)
{
    const struct token *token = parser->token;
    while (token > start && !token->doc)
        token--;
    return token_doc(parser->arena, parser->unit->source, token);
}
