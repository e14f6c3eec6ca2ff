/* Parses the expressions of contracts and extents, and spells them again. */
#include "sidl/compiler/front/parse/parser.h"

#include "sidl/compiler/base/bounds.h"
#include "sidl/compiler/base/text.h"

#include <stdlib.h>
#include <string.h>

/* Loosest first. All are left-associative. */
static const char *const operator_levels[] = {
    "or xor", "and", "& | ^", "== !=", "< <= > >=", "<<< >>>", "+ -", "* / % rem", "**"};
enum { LEVEL_COUNT = sizeof operator_levels / sizeof *operator_levels };

static struct expression *new_expression(struct parser *parser, enum expression_kind kind,
                                         const struct token *token)
{
    struct expression *expression = arena_alloc(parser->arena, sizeof *expression);
    expression->kind = kind;
    expression->text = token_text(parser, token);
    expression->place = token_place(parser, token);
    return expression;
}

static struct expression *fail_too_deep(struct parser *parser, struct place place)
{
    report_error(parser->diagnostics, place, "this expression is nested deeper than the limit of %d",
                 MAX_EXPRESSION_DEPTH);
    return NULL;
}

/* Returns `expression`, or NULL if either is NULL. */
static struct expression *add_operand(struct parser *parser, struct expression *expression,
                                      struct expression *operand)
{
    if (!expression || !operand)
        return NULL;
    if (operand->height >= MAX_EXPRESSION_DEPTH)
        return fail_too_deep(parser, expression->place);
    if (operand->height >= expression->height)
        expression->height = operand->height + 1;
    LIST_ADD(parser->arena, expression->operands, operand);
    return expression;
}

static bool is_real(const char *text)
{
    char *end;
    (void)strtod(text, &end);
    bool has_suffix = *end && strchr("fFdD", *end);
    return !strpbrk(text, "xX") && !end[has_suffix] && (has_suffix || strpbrk(text, ".eE"));
}

/* number = ["+" | "-"] (INT | REAL) */
static struct expression *parse_number(struct parser *parser)
{
    const struct token *start = parser->token;
    const struct token *digits = peek(parser, token_is_among(parser, start, "+ -"));
    struct expression *number = new_expression(parser, EXPRESSION_INTEGER, digits);
    if (digits->kind == TOKEN_NUMBER && is_real(number->text)) {
        number->kind = EXPRESSION_REAL;
        parser->token = digits + 1;
    } else if (!parse_integer(parser, "a number", &number->integer)) {
        return NULL;
    }
    if (token_is(parser, start, "-"))
        number->text = arena_format(parser->arena, "-%s", number->text);
    number->place = place_since(parser, start);
    return number;
}

/* "{" number "," number "}" */
static struct expression *parse_complex(struct parser *parser)
{
    struct expression *complex = new_expression(parser, EXPRESSION_COMPLEX, advance(parser));
    if (add_operand(parser, complex, parse_number(parser)) && expect(parser, ",") &&
        add_operand(parser, complex, parse_number(parser)) && expect(parser, "}"))
        return complex;
    return NULL;
}

/* ID ["(" [list(expr)] ")"] */
static struct expression *parse_name_or_call(struct parser *parser)
{
    struct expression *name = new_expression(parser, EXPRESSION_NAME, advance(parser));
    if (!accept(parser, "("))
        return name;
    name->kind = EXPRESSION_CALL;
    if (accept(parser, ")"))
        return name;
    do {
        if (!add_operand(parser, name, parse_expression(parser)))
            return NULL;
    } while (accept(parser, ","));
    return expect(parser, ")") ? name : NULL;
}

static struct expression *parse_operand(struct parser *parser);

static struct expression *parse_primary(struct parser *parser)
{
    const struct token *token = parser->token;
    bool is_sign = token_is_among(parser, token, "+ -");
    if (token->kind == TOKEN_NUMBER || (is_sign && peek(parser, 1)->kind == TOKEN_NUMBER))
        return parse_number(parser);
    if (is_sign || token_is_among(parser, token, "is not ~")) {
        struct expression *unary = new_expression(parser, EXPRESSION_UNARY, advance(parser));
        return add_operand(parser, unary, parse_operand(parser));
    }
    if (token->kind == TOKEN_WORD)
        return parse_name_or_call(parser);
    if (token->kind == TOKEN_STRING || token->kind == TOKEN_CHAR)
        return new_expression(parser, token->kind == TOKEN_CHAR ? EXPRESSION_CHAR : EXPRESSION_STRING,
                              advance(parser));
    if (looking_at(parser, "{"))
        return parse_complex(parser);
    if (!looking_at(parser, "(")) {
        fail_expecting(parser, "an expression");
        return NULL;
    }
    struct expression *group = new_expression(parser, EXPRESSION_GROUP, advance(parser));
    return add_operand(parser, group, parse_expression(parser)) && expect(parser, ")") ? group : NULL;
}

/* operand = {"is" | "not" | "~" | "+" | "-"} (ID "(" [list(expr)] ")" | ID | literal | "(" expr ")") */
static struct expression *parse_operand(struct parser *parser)
{
    if (parser->expression_depth >= MAX_EXPRESSION_DEPTH)
        return fail_too_deep(parser, token_place(parser, parser->token));
    parser->expression_depth++;
    struct expression *operand = parse_primary(parser);
    parser->expression_depth--;
    return operand;
}

/* The level of the binary operator that comes next, counted from 1; 0 for implies and iff; else -1. */
static int next_level(const struct parser *parser)
{
    for (int level = 0; level < LEVEL_COUNT; level++)
        if (token_is_among(parser, parser->token, operator_levels[level]))
            return level + 1;
    return token_is_among(parser, parser->token, "implies iff") ? 0 : -1;
}

static struct expression *parse_binary(struct parser *parser, int loosest)
{
    struct expression *left = parse_operand(parser);
    for (int level; left && (level = next_level(parser)) >= loosest;) {
        struct expression *binary = new_expression(parser, EXPRESSION_BINARY, advance(parser));
        binary = add_operand(parser, binary, left);
        left = binary ? add_operand(parser, binary, parse_binary(parser, level + 1)) : NULL;
    }
    return left;
}

/* expr = operand {BINOP operand} */
struct expression *parse_expression(struct parser *parser)
{
    return parse_binary(parser, 0);
}

/* Whether a word and a parenthesis, two tokens ahead, begin the arguments of a method named like an operator.
 */
static bool at_declared_arguments(const struct parser *parser)
{
    if (!token_is(parser, peek(parser, 2), "("))
        return peek(parser, 2)->kind == TOKEN_SUFFIX;
    return token_is_among(parser, peek(parser, 3), ") in out inout copy %attrib{");
}

/* Nothing closes a list of checks: it ends where the next thing is no check. */
static bool at_check(const struct parser *parser)
{
    const struct token *first = parser->token;
    const struct token *second = peek(parser, 1);
    if (first->kind != TOKEN_WORD)
        return !at_end(parser) && !token_is_among(parser, first, "} . %attrib{");
    if (token_is(parser, second, ":") || token_is_among(parser, first, "is not"))
        return true;
    if (token_is_among(parser, first, "require ensure invariant array"))
        return false;
    if (second->kind == TOKEN_WORD)
        return token_is_among(parser, second, "and or xor rem implies iff") && !at_declared_arguments(parser);
    return second->kind != TOKEN_SUFFIX && !token_is_among(parser, second, ". [ %attrib{");
}

/* check = [ID ":"] expr ";" */
static bool parse_check(struct parser *parser, enum clause_kind kind, check_list *list)
{
    struct check *check = arena_alloc(parser->arena, sizeof *check);
    check->kind = kind;
    if (parser->token->kind == TOKEN_WORD && token_is(parser, peek(parser, 1), ":")) {
        check->label = token_text(parser, advance(parser));
        advance(parser);
    }
    check->expression = parse_expression(parser);
    if (!check->expression || !expect(parser, ";"))
        return false;
    LIST_ADD(parser->arena, *list, check);
    return true;
}

/* ("require" ["else"] | "ensure" ["then"] | "invariant") check {check} */
bool parse_checks(struct parser *parser, enum clause_kind kind, check_list *list)
{
    const struct token *keyword = advance(parser);
    if (kind != CLAUSE_INVARIANT && accept(parser, kind == CLAUSE_REQUIRE ? "else" : "then"))
        report_warning(parser->diagnostics, place_since(parser, keyword), "this is read as a plain '%s'",
                       token_text(parser, keyword));
    bool is_good = true;
    do {
        if (!parse_check(parser, kind, list)) {
            is_good = false;
            skip_member(parser);
        }
    } while (!at_end(parser) && at_check(parser));
    return is_good;
}

static void spell(struct text *text, const struct expression *expression)
{
    const char *before = expression->text;
    const char *between = ", ";
    const char *after = "";
    if (expression->kind == EXPRESSION_BINARY) {
        spell(text, expression->operands.items[0]);
        text_format(text, " %s ", expression->text);
        spell(text, expression->operands.items[1]);
        return;
    }
    text_add(text, before);
    if (expression->kind == EXPRESSION_UNARY)
        text_add(text, " ");
    if (expression->kind == EXPRESSION_CALL)
        text_add(text, "(");
    if (expression->kind == EXPRESSION_CALL || expression->kind == EXPRESSION_GROUP)
        after = ")";
    if (expression->kind == EXPRESSION_COMPLEX)
        after = "}";
    for (size_t i = 0; i < expression->operands.count; i++) {
        text_add(text, i ? between : "");
        spell(text, expression->operands.items[i]);
    }
    text_add(text, after);
}

const char *expression_spelling(struct arena *arena, const struct expression *expression)
{
    struct text text = {0};
    spell(&text, expression);
    const char *spelling = arena_copy(arena, text.data, text.length);
    text_free(&text);
    return spelling;
}
