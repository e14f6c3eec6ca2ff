/* Parses attributes, and the words of collective calls, each of which has an attribute as a second spelling.
 */
#include "sidl/compiler/front/parse/parser.h"

#include "sidl/compiler/base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static void add_attribute(struct parser *parser, attribute_list *list, struct table *seen,
                          struct attribute *attribute)
{
    const struct attribute *earlier = table_add(parser->arena, seen, attribute->key, attribute);
    if (!earlier)
        LIST_ADD(parser->arena, *list, attribute);
    else if (strcmp(earlier->value ? earlier->value : "", attribute->value ? attribute->value : "") == 0)
        report_warning(parser->diagnostics, attribute->place, "the attribute '%s' is repeated",
                       attribute->key);
    else
        report_error(parser->diagnostics, attribute->place, "the attribute '%s' has two values",
                     attribute->key);
}

/* ID ["=" STRING] */
static bool parse_attribute(struct parser *parser, attribute_list *list, struct table *seen)
{
    const struct token *start = parser->token;
    if (start->kind != TOKEN_WORD)
        return fail_expecting(parser, "the name of an attribute");
    struct attribute *attribute = arena_alloc(parser->arena, sizeof *attribute);
    attribute->key = token_text(parser, advance(parser));
    if (accept(parser, "=")) {
        if (parser->token->kind != TOKEN_STRING)
            return fail_expecting(parser, "a value in double quotes");
        attribute->value = token_string(parser->arena, parser->unit->source, advance(parser));
    }
    attribute->place = place_since(parser, start);
    add_attribute(parser, list, seen, attribute);
    return true;
}

/* attribs = "%attrib{" list(ID ["=" STRING]) "}" */
bool parse_attributes(struct parser *parser, attribute_list *list, struct table *seen)
{
    advance(parser);
    bool is_good = parse_attribute(parser, list, seen);
    while (is_good && accept(parser, ","))
        is_good = parse_attribute(parser, list, seen);
    if (is_good && expect(parser, "}"))
        return true;
    while (!at_end(parser) && !token_is_among(parser, parser->token, "} ; {"))
        advance(parser);
    return accept(parser, "}");
}

bool at_qualifier(const struct parser *parser, const char *word)
{
    if (!looking_at(parser, word))
        return false;
    const struct token *next = peek(parser, 1);
    if (token_is(parser, next, "."))
        return !touches_next(parser->token);
    const struct token *after_name = peek(parser, peek(parser, 2)->kind == TOKEN_SUFFIX ? 3 : 2);
    return next->kind != TOKEN_WORD || !token_is_among(parser, after_name, "( ) , ;");
}

static char *without_blanks(struct arena *arena, const char *text)
{
    char *copy = arena_alloc(arena, strlen(text) + 1);
    for (char *out = copy; *text; text++)
        if (!isspace((unsigned char)*text))
            *out++ = *text;
    return copy;
}

static bool skip_text(const char **at, const char *text)
{
    if (strncmp(*at, text, strlen(text)) != 0)
        return false;
    *at += strlen(text);
    return true;
}

/* Reads a decimal number from 1 to `limit`. Returns 0, and stays, if there is none. */
static int64_t read_count(const char **at, int64_t limit)
{
    if (!isdigit((unsigned char)**at))
        return 0;
    char *end;
    long long value = strtoll(*at, &end, 10);
    if (value < 1 || value > limit)
        return 0;
    *at = end;
    return value;
}

static const char *past_blanks(const char *at)
{
    while (isspace((unsigned char)*at))
        at++;
    return at;
}

/* "like" ID. Returns the name, or NULL if the text is anything else. */
static const char *read_like(struct arena *arena, const char *text)
{
    const char *at = past_blanks(text);
    if (!skip_text(&at, "like") || !isspace((unsigned char)*at))
        return NULL;
    const char *name = past_blanks(at);
    for (at = name; isalnum((unsigned char)*at) || *at == '_';)
        at++;
    return at > name && !*past_blanks(at) ? arena_copy(arena, name, (size_t)(at - name)) : NULL;
}

/* deal = "block" | "cyclic" ["(" INT ")"] | "*" | "ragged" | "routed" | "like" ID
 * Which argument a `like` means is found once all of them are known. */
static bool read_deal(struct arena *arena, const char *text, int64_t *deal, const char **like)
{
    *like = read_like(arena, text);
    if (*like) {
        *deal = SIDL_DEAL_LIKE;
        return true;
    }
    const char *at = without_blanks(arena, text);
    if (skip_text(&at, "cyclic("))
        return (*deal = read_count(&at, INT64_MAX - 1)) && strcmp(at, ")") == 0;
    for (*deal = 1; *deal > SIDL_DEAL_LIKE; --*deal)
        if (strcmp(at, deal_word(*deal)) == 0)
            return true;
    return false;
}

/* `layout` is what stands between the brackets, or NULL. */
static void set_parallel(struct parser *parser, struct param *param, const char *layout, struct place place)
{
    if (param->flags & SIDL_PARAM_PARALLEL)
        report_error(parser->diagnostics, place, "'parallel' is given twice");
    param->flags |= SIDL_PARAM_PARALLEL;
    param->parallel_place = place;
    if (!layout)
        return;
    int64_t *deals = arena_alloc(parser->arena, MAX_DIMENSIONS * sizeof *deals);
    const char **likes = (const char **)arena_alloc(parser->arena, MAX_DIMENSIONS * sizeof *likes);
    char *rest = arena_format(parser->arena, "%s", layout);
    int count = 0;
    for (const char *text; (text = strsep(&rest, ",")); count++) {
        if (count < MAX_DIMENSIONS && read_deal(parser->arena, text, &deals[count], &likes[count]))
            continue;
        report_error(
            parser->diagnostics, place,
            "'%s' is not a layout: give each dimension one of block, cyclic, cyclic(k) with k > 0, *, "
            "ragged, routed, or like and an argument's name",
            layout);
        param->has_damaged_layout = true;
        return;
    }
    param->layout = deals;
    param->likes = likes;
    param->layout_count = count;
}

static void set_reduce(struct parser *parser, struct param *param, const char *operation, struct place place)
{
    if (reduction_of(param))
        report_error(parser->diagnostics, place, "'reduce' is given twice");
    param->reduce_place = place;
    const char *word = without_blanks(parser->arena, operation ? operation : "");
    if (strcmp(word, "first") == 0) {
        param->flags |= SIDL_PARAM_FIRST;
        return;
    }
    for (enum sidl_reduce reduce = SIDL_REDUCE_SUM; reduce <= SIDL_REDUCE_OR; reduce++) {
        if (strcmp(word, reduce_word(reduce)) == 0) {
            param->reduce = reduce;
            return;
        }
    }
    report_error(parser->diagnostics, place, "%s: use sum, prod, min, max, and, or, first",
                 *word ? arena_format(parser->arena, "unknown reduction '%s'", word)
                       : "'reduce' needs an operation");
}

/* Reads what stands in brackets into *inside, which stays NULL if no bracket comes next. */
static bool parse_brackets(struct parser *parser, const char **inside)
{
    *inside = parser->token->kind == TOKEN_SUFFIX ? parse_suffix(parser) : NULL;
    if (*inside || !accept(parser, "["))
        return true;
    struct text text = {0};
    while (!at_end(parser) && !token_is_among(parser, parser->token, "] ; { } <")) {
        if (text.length && !touches_next(parser->token - 1))
            text_add(&text, " ");
        text_add(&text, token_text(parser, advance(parser)));
    }
    *inside = arena_copy(parser->arena, text.data, text.length);
    text_free(&text);
    return expect(parser, "]");
}

/* "parallel" ["[" list(deal) "]"] */
bool parse_parallel(struct parser *parser, struct param *param)
{
    const struct token *start = advance(parser);
    const char *layout;
    if (!parse_brackets(parser, &layout))
        return false;
    set_parallel(parser, param, layout, place_since(parser, start));
    return true;
}

/* "reduce" "[" ID "]" */
bool parse_reduce(struct parser *parser, struct param *param)
{
    const struct token *start = advance(parser);
    const char *operation;
    if (!parse_brackets(parser, &operation))
        return false;
    set_reduce(parser, param, operation, place_since(parser, start));
    return true;
}

static struct attribute *find_attribute(const attribute_list *list, const char *key, size_t *index)
{
    for (*index = 0; *index < list->count; ++*index)
        if (strcmp(list->items[*index]->key, key) == 0)
            return list->items[*index];
    return NULL;
}

static struct attribute *take_attribute(attribute_list *list, const char *key)
{
    size_t index;
    struct attribute *attribute = find_attribute(list, key, &index);
    if (attribute)
        memmove((void *)&list->items[index], (void *)&list->items[index + 1],
                (--list->count - index) * sizeof(void *));
    return attribute;
}

static void refuse_attribute(struct parser *parser, const attribute_list *list, const char *key,
                             const char *home)
{
    size_t index;
    const struct attribute *attribute = find_attribute(list, key, &index);
    if (attribute)
        report_error(parser->diagnostics, attribute->place, "the attribute '%s' belongs on %s", key, home);
}

static void refuse_method_attributes(struct parser *parser, const attribute_list *list)
{
    refuse_attribute(parser, list, "collective", "a method");
    refuse_attribute(parser, list, "relaxed", "a collective method");
    refuse_attribute(parser, list, "tangent", "a method");
}

static void refuse_cohort_attributes(struct parser *parser, const attribute_list *list)
{
    refuse_attribute(parser, list, "ranks", "a class or an interface");
    refuse_attribute(parser, list, "grid", "a class or an interface");
}

static void fold_value_attributes(struct parser *parser, attribute_list *list, struct param *param)
{
    const struct attribute *parallel = take_attribute(list, "parallel");
    const struct attribute *reduce = take_attribute(list, "reduce");
    if (parallel)
        set_parallel(parser, param, parallel->value && *parallel->value ? parallel->value : NULL,
                     parallel->place);
    if (reduce)
        set_reduce(parser, param, reduce->value, reduce->place);
    refuse_cohort_attributes(parser, list);
}

void fold_param_attributes(struct parser *parser, struct param *param)
{
    fold_value_attributes(parser, &param->attributes, param);
    refuse_method_attributes(parser, &param->attributes);
}

static void fold_flag(struct parser *parser, struct method *method, const char *key, unsigned flag)
{
    const struct attribute *attribute = take_attribute(&method->attributes, key);
    if (!attribute)
        return;
    if (attribute->value && *attribute->value)
        report_error(parser->diagnostics, attribute->place, "the attribute '%s' takes no value", key);
    method->flags |= flag;
}

void fold_method_attributes(struct parser *parser, struct method *method)
{
    fold_flag(parser, method, "collective", SIDL_METHOD_COLLECTIVE);
    fold_flag(parser, method, "relaxed", SIDL_METHOD_RELAXED);
    fold_value_attributes(parser, &method->attributes, &method->result);
}

/* "*" | "n" | "n^" INT | INT | INT ".." INT | INT "*n" | INT "^n" */
static bool is_ranks(const char *at)
{
    if (strcmp(at, "*") == 0 || strcmp(at, "n") == 0)
        return true;
    if (skip_text(&at, "n^"))
        return read_count(&at, INT32_MAX) && !*at;
    int64_t first = read_count(&at, INT32_MAX);
    if (first && skip_text(&at, ".."))
        return read_count(&at, INT32_MAX) >= first && !*at;
    return first && (!*at || strcmp(at, "*n") == 0 || (first > 1 && strcmp(at, "^n") == 0));
}

/* list(INT | "*") */
static bool is_grid(const char *at)
{
    for (int count = 0; count < MAX_DIMENSIONS; count++) {
        if (!skip_text(&at, "*") && !read_count(&at, INT32_MAX))
            return false;
        if (!skip_text(&at, ","))
            return !*at;
    }
    return false;
}

/* The attribute's value without blanks, if it is there and valid. */
static const char *checked_value(struct parser *parser, const struct symbol *symbol, const char *key,
                                 bool (*is_valid)(const char *), const char *advice)
{
    size_t index;
    const struct attribute *attribute = find_attribute(&symbol->attributes, key, &index);
    if (!attribute)
        return NULL;
    const char *value = without_blanks(parser->arena, attribute->value ? attribute->value : "");
    if (is_valid(value))
        return value;
    report_error(parser->diagnostics, attribute->place, "\"%s\" is no value for '%s': %s", value, key,
                 advice);
    return NULL;
}

void fold_symbol_attributes(struct parser *parser, struct symbol *symbol)
{
    refuse_method_attributes(parser, &symbol->attributes);
    if (symbol->kind != SYMBOL_CLASS && symbol->kind != SYMBOL_INTERFACE) {
        refuse_cohort_attributes(parser, &symbol->attributes);
        return;
    }
    symbol->ranks =
        checked_value(parser, symbol, "ranks", is_ranks, "use one of the forms 4, 2..64, 2*n, 2^n, n^2 or *");
    symbol->grid = checked_value(parser, symbol, "grid", is_grid,
                                 "give a positive number or * for each of up to 7 dimensions, as in \"2,*\"");
}
