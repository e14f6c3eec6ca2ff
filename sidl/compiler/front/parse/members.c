/* Parses types, fields, arguments and methods. */
#include "sidl/compiler/front/parse/parser.h"

#include "sidl/compiler/base/bounds.h"

#include <string.h>

/* The kind of the basic type that the token names; void for any other token. */
static enum sidl_kind basic_kind(const struct parser *parser, const struct token *token)
{
    for (enum sidl_kind kind = SIDL_KIND_BOOL; kind <= SIDL_KIND_STRING; kind++)
        if (token_is(parser, token, kind_word(kind)))
            return kind;
    return SIDL_KIND_VOID;
}

static bool at_array(const struct parser *parser)
{
    return token_is_among(parser, parser->token, "array rarray") && token_is(parser, peek(parser, 1), "<");
}

/* basic | qname. A named type counts as an object until it is resolved. */
static bool parse_scalar(struct parser *parser, enum sidl_kind *kind, const char **name)
{
    *kind = basic_kind(parser, parser->token);
    if (*kind != SIDL_KIND_VOID) {
        advance(parser);
        return true;
    }
    if (looking_at(parser, "void")) {
        report_error(parser->diagnostics, token_place(parser, parser->token), "only a result can be void");
        return false;
    }
    struct reference reference;
    if (!parse_reference(parser, "a type", &reference))
        return false;
    *kind = SIDL_KIND_OBJECT;
    *name = reference.name;
    if (parser->token->kind == TOKEN_SUFFIX)
        report_error(parser->diagnostics, token_place(parser, advance(parser)),
                     "a type name cannot have a suffix");
    return true;
}

static bool parse_rank(struct parser *parser, struct type *type)
{
    const struct token *start = parser->token;
    int32_t rank;
    if (!parse_plain_integer(parser, "an array's rank", &rank))
        return false;
    if (rank >= 1 && rank <= MAX_DIMENSIONS) {
        type->dimen = rank;
        return true;
    }
    report_error(parser->diagnostics, place_since(parser, start), "an array has 1 to %d dimensions, not %d",
                 MAX_DIMENSIONS, rank);
    return false;
}

static bool parse_ordering(struct parser *parser, struct type *type)
{
    if (accept(parser, "row-major"))
        type->ordering = ORDERING_ROW_MAJOR;
    else if (accept(parser, "column-major"))
        type->ordering = ORDERING_COLUMN_MAJOR;
    else
        return fail_expecting(parser, "row-major or column-major");
    return true;
}

/* "array" "<" [scalar ["," INT] ["," layout]] ">" | "rarray" "<" scalar ["," INT] ">" */
static bool parse_array(struct parser *parser, struct type *type)
{
    bool is_raw = token_is(parser, advance(parser), "rarray");
    advance(parser);
    type->kind = is_raw ? SIDL_KIND_RARRAY : SIDL_KIND_ARRAY;
    type->ordering = is_raw ? ORDERING_COLUMN_MAJOR : ORDERING_ANY;
    if (!is_raw && accept(parser, ">"))
        return true;
    if (at_array(parser)) {
        report_error(parser->diagnostics, token_place(parser, parser->token),
                     "SIDL has no arrays of arrays; give the array more dimensions, as in array<int,2>");
        return false;
    }
    type->dimen = 1;
    if (!parse_scalar(parser, &type->element, &type->name))
        return false;
    if (looking_at(parser, ",") && (is_raw || peek(parser, 1)->kind != TOKEN_WORD)) {
        advance(parser);
        if (!parse_rank(parser, type))
            return false;
    }
    if (!is_raw && accept(parser, ",") && !parse_ordering(parser, type))
        return false;
    return expect(parser, ">");
}

/* type = basic | qname | array */
static bool parse_type(struct parser *parser, struct type *type)
{
    const struct token *start = parser->token;
    bool is_good =
        at_array(parser) ? parse_array(parser, type) : parse_scalar(parser, &type->kind, &type->name);
    type->place = place_since(parser, start);
    return is_good;
}

/* "(" list(extent) ")" */
static bool parse_extents(struct parser *parser, struct param *param)
{
    if (!accept(parser, "("))
        return fail_expecting(parser, "the rarray's extents, as in a(m, n),");
    struct extent *extents = arena_alloc(parser->arena, (size_t)param->type.dimen * sizeof *extents);
    int count = 0;
    do {
        struct expression *expression = parse_expression(parser);
        if (!expression)
            return false;
        if (count < param->type.dimen)
            extents[count].expression = expression;
        count++;
    } while (accept(parser, ","));
    if (!expect(parser, ")"))
        return false;
    if (count == param->type.dimen)
        param->type.extents = extents;
    else
        report_error(parser->diagnostics, param->place, "the rarray '%s' has rank %d, but %d extent%s",
                     param->name, param->type.dimen, count, count == 1 ? "" : "s");
    return true;
}

/* typed = type ID | rarray ID "(" list(extent) ")" */
static bool parse_typed(struct parser *parser, struct param *param, const char *what)
{
    if (!parse_type(parser, &param->type))
        return false;
    param->name = parse_name(parser, what, &param->place);
    return param->name && (param->type.kind != SIDL_KIND_RARRAY || parse_extents(parser, param));
}

/* typed ";" */
struct param *parse_field(struct parser *parser)
{
    struct param *field = arena_alloc(parser->arena, sizeof *field);
    field->mode = SIDL_MODE_IN;
    field->doc = doc_since(parser, parser->token);
    if (at_qualifier(parser, "parallel") || at_qualifier(parser, "reduce")) {
        report_error(parser->diagnostics, token_place(parser, parser->token),
                     "'%s' belongs on an argument or the result of a collective method, not on a field",
                     token_text(parser, parser->token));
        return NULL;
    }
    return parse_typed(parser, field, "the field's name") && expect(parser, ";") ? field : NULL;
}

/* Reads "copy", attribs, parallel and reduce, in any order, for as long as they come. */
static bool parse_qualifiers(struct parser *parser, struct param *param, attribute_list *attributes,
                             struct table *seen)
{
    for (bool is_good = true; is_good;) {
        if (looking_at(parser, "%attrib{")) {
            is_good = parse_attributes(parser, attributes, seen);
        } else if (at_qualifier(parser, "parallel")) {
            is_good = parse_parallel(parser, param);
        } else if (at_qualifier(parser, "reduce")) {
            is_good = parse_reduce(parser, param);
        } else if (at_qualifier(parser, "copy")) {
            struct place place = token_place(parser, advance(parser));
            if (param->flags & SIDL_PARAM_COPY)
                report_warning(parser->diagnostics, place, "'copy' is repeated");
            param->flags |= SIDL_PARAM_COPY;
        } else {
            return true;
        }
    }
    return false;
}

/* param = qualifiers ("in" | "out" | "inout") qualifiers typed */
static struct param *parse_param(struct parser *parser)
{
    const struct token *start = parser->token;
    struct param *param = arena_alloc(parser->arena, sizeof *param);
    struct table seen = {0};
    if (!parse_qualifiers(parser, param, &param->attributes, &seen))
        return NULL;
    param->doc = doc_since(parser, start);
    param->mode_place = token_place(parser, parser->token);
    for (enum sidl_mode mode = SIDL_MODE_IN; mode <= SIDL_MODE_INOUT && !param->mode; mode++)
        if (accept(parser, mode_word(mode)))
            param->mode = mode;
    if (!param->mode) {
        fail_expecting(parser, "the argument's mode (in, out or inout)");
        return NULL;
    }
    if (!parse_qualifiers(parser, param, &param->attributes, &seen) ||
        !parse_typed(parser, param, "the argument's name"))
        return NULL;
    fold_param_attributes(parser, param);
    return param;
}

/* "(" [list(param)] ")" */
static bool parse_params(struct parser *parser, struct method *method)
{
    if (!expect(parser, "("))
        return false;
    if (accept(parser, ")"))
        return true;
    do {
        struct param *param = parse_param(parser);
        if (!param)
            return false;
        if (method->params.count == MAX_ARGUMENTS) {
            report_error(parser->diagnostics, param->place, "'%s' has more arguments than the limit of %d",
                         method->name, MAX_ARGUMENTS);
            return false;
        }
        LIST_ADD(parser->arena, method->params, param);
    } while (accept(parser, ","));
    return accept(parser, ")") || fail_expecting(parser, "',' or ')'");
}

static const struct modifier *next_modifier(const struct parser *parser)
{
    for (const struct modifier *modifier = method_modifiers; modifier->word; modifier++)
        if (modifier->group != MODIFIER_ATTRIBUTE && at_qualifier(parser, modifier->word))
            return modifier;
    return NULL;
}

static void apply_modifier(struct parser *parser, struct method *method, const struct modifier *modifier,
                           struct place place)
{
    method->flags |= modifier->flag;
    method->is_abstract |= strcmp(modifier->word, "abstract") == 0;
    if (strcmp(modifier->word, "final") != 0)
        return;
    if (method->owner->kind == SYMBOL_CLASS)
        method->is_final = true;
    else
        report_warning(parser->diagnostics, place, "'final' is ignored on a method of an interface");
}

/* {modifier | qualifiers} */
static bool parse_modifiers(struct parser *parser, struct method *method)
{
    const struct modifier *chosen[MODIFIER_GROUPS] = {0};
    struct table seen = {0};
    while (parse_qualifiers(parser, &method->result, &method->attributes, &seen)) {
        const struct modifier *modifier = next_modifier(parser);
        if (!modifier)
            return true;
        struct place place = token_place(parser, advance(parser));
        const struct modifier *earlier = chosen[modifier->group];
        if (earlier == modifier) {
            report_warning(parser->diagnostics, place, "'%s' is repeated", modifier->word);
        } else if (earlier) {
            report_error(parser->diagnostics, place, "a method cannot be both %s and %s", earlier->word,
                         modifier->word);
        } else {
            chosen[modifier->group] = modifier;
            apply_modifier(parser, method, modifier, place);
        }
    }
    return false;
}

/* "from" qname [SUFFIX] */
static bool parse_from(struct parser *parser, struct method *method)
{
    struct reference whole;
    if (!parse_reference(parser, "an interface and one of its methods", &whole))
        return false;
    const char *dot = strrchr(whole.name, '.');
    if (!dot || dot == whole.name) {
        report_error(parser->diagnostics, whole.place,
                     "a from clause names an interface and its method, as in 'from Sink.put'");
        return false;
    }
    method->from.name = arena_copy(parser->arena, whole.name, (size_t)(dot - whole.name));
    method->from.place = whole.place;
    method->from_short_name = dot + 1;
    method->from_suffix = parse_suffix(parser);
    return true;
}

/* ("void" | type) ID [SUFFIX] */
static bool parse_result_and_name(struct parser *parser, struct method *method)
{
    struct param *result = &method->result;
    result->name = "_retval";
    result->mode = SIDL_MODE_OUT;
    result->type.place = token_place(parser, parser->token);
    if (!accept(parser, "void") && !parse_type(parser, &result->type))
        return false;
    result->place = result->mode_place = result->type.place;
    const struct token *name = parser->token;
    method->short_name = parse_name(parser, "the method's name", &method->place);
    if (!method->short_name)
        return false;
    method->suffix = parse_suffix(parser);
    method->name = method->short_name;
    if (*method->suffix)
        method->name = arena_format(parser->arena, "%s%s", method->short_name, method->suffix);
    method->place = place_since(parser, name);
    return true;
}

/* method = modifiers result ID [SUFFIX] params ["throws" list(qname)] [from] ";" {("require" | "ensure")
 * checks} */
struct method *parse_method(struct parser *parser, struct symbol *owner)
{
    const struct token *start = parser->token;
    struct method *method = arena_alloc(parser->arena, sizeof *method);
    method->owner = owner;
    if (!parse_modifiers(parser, method))
        return NULL;
    method->doc = doc_since(parser, start);
    if (owner->kind == SYMBOL_INTERFACE)
        method->is_abstract = !(method->flags & SIDL_METHOD_STATIC);
    if (!parse_result_and_name(parser, method) || !parse_params(parser, method))
        return NULL;
    fold_method_attributes(parser, method);
    if (accept(parser, "throws") && !parse_references(parser, "an exception type", &method->throws))
        return NULL;
    if ((accept(parser, "from") && !parse_from(parser, method)) || !expect(parser, ";"))
        return NULL;
    while (!at_end(parser) && token_is_among(parser, parser->token, "require ensure"))
        if (!parse_checks(parser, looking_at(parser, "require") ? CLAUSE_REQUIRE : CLAUSE_ENSURE,
                          &method->checks))
            owner->is_damaged = true;
    return method;
}
