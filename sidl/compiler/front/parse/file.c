/* Parses a file: its imports, packages and types. */
#include "sidl/compiler/front/parse/parser.h"

#include "sidl/compiler/base/bounds.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool is_version(const char *at)
{
    for (;; at++) {
        if (!isdigit((unsigned char)*at))
            return false;
        at += strspn(at, "0123456789");
        if (*at != '.' || isalpha((unsigned char)at[1]))
            return true;
    }
}

/* VERSION, with any suffix that touches it: 2.1-dev.0 */
static const char *parse_version(struct parser *parser)
{
    const struct token *start = parser->token;
    if (start->kind != TOKEN_NUMBER) {
        fail_expecting(parser, "a version such as 1.0");
        return NULL;
    }
    while (touches_next(advance(parser)) &&
           (parser->token->kind == TOKEN_WORD || parser->token->kind == TOKEN_NUMBER ||
            token_is_among(parser, parser->token, ". - + ~")))
        continue;
    struct place place = place_since(parser, start);
    const char *version = arena_copy(parser->arena, place.source->text + place.offset, place.length);
    if (!is_version(version) || place.length > MAX_NAME_LENGTH)
        report_error(parser->diagnostics, place, "'%s' is not a version: join numbers by dots, as in 1.0",
                     version);
    return version;
}

/* "require" qname ver ";" | "import" qname [ver] ";" | "version" qname VERSION ";" */
static bool parse_directive(struct parser *parser)
{
    struct directive *directive = arena_alloc(parser->arena, sizeof *directive);
    directive->is_import = looking_at(parser, "import");
    directive->is_old_version = looking_at(parser, "version");
    advance(parser);
    struct reference package;
    if (!parse_reference(parser, "the name of a package", &package))
        return false;
    directive->name = package.name + (*package.name == '.');
    directive->place = package.place;
    if (!directive->is_import || looking_at(parser, "version")) {
        if (!directive->is_old_version && !expect(parser, "version"))
            return false;
        directive->version = parse_version(parser);
        if (!directive->version)
            return false;
    }
    if (parser->unit->directives.count < MAX_IMPORTS)
        LIST_ADD(parser->arena, parser->unit->directives, directive);
    else
        report_error(parser->diagnostics, package.place,
                     "this file has more imports and requires than the limit of %d", MAX_IMPORTS);
    return expect(parser, ";");
}

/* The version that an old-style line gives the package, by its whole name or else by its last part. */
static const char *old_version_of(const struct parser *parser, const struct symbol *package)
{
    struct directive *found = NULL;
    FOR_EACH (directive, parser->unit->directives) {
        if (directive->is_old_version && (strcmp(directive->name, package->name) == 0 ||
                                          (!found && strcmp(directive->name, package->short_name) == 0)))
            found = directive;
    }
    if (!found)
        return NULL;
    found->names_own_package = true;
    return found->version;
}

static bool at_declaration(const struct parser *parser)
{
    int ahead = token_is_among(parser, parser->token, "abstract final");
    return token_is_among(parser, peek(parser, ahead), "package class interface enum struct") &&
           peek(parser, ahead + 1)->kind == TOKEN_WORD &&
           token_is_among(parser, peek(parser, ahead + 2), "{ extends implements implements-all version");
}

/* Whether another member follows. A declaration there means that the closing brace was forgotten. */
static bool at_member(const struct parser *parser)
{
    return !at_end(parser) && !looking_at(parser, "}") && !at_declaration(parser);
}

static void close_body(struct parser *parser, struct symbol *symbol)
{
    if (accept(parser, "}"))
        return;
    symbol->is_damaged = true;
    fail_expecting(parser, arena_format(parser->arena, "'}' to close the %s %s",
                                        symbol_kind_word(symbol->kind), symbol->short_name));
}

static void parse_declaration(struct parser *parser, struct symbol *package);

/* [ver] "{" {decl} "}" */
static bool parse_package(struct parser *parser, struct symbol *package)
{
    const char *version = old_version_of(parser, package);
    if (accept(parser, "version") && !(version = parse_version(parser)))
        return false;
    package->has_own_version = version != NULL;
    if (version)
        package->version = version;
    if (parser->package_depth == MAX_PACKAGE_DEPTH) {
        report_error(parser->diagnostics, package->place, "packages are nested deeper than the limit of %d",
                     MAX_PACKAGE_DEPTH);
        return false;
    }
    if (!expect(parser, "{"))
        return false;
    parser->package_depth++;
    while (!at_end(parser) && !looking_at(parser, "}"))
        parse_declaration(parser, package);
    parser->package_depth--;
    close_body(parser, package);
    return true;
}

/* ID ["=" sint] */
static bool parse_enumerator(struct parser *parser, struct symbol *symbol)
{
    struct enumerator *enumerator = arena_alloc(parser->arena, sizeof *enumerator);
    enumerator->doc = doc_since(parser, parser->token);
    enumerator->name = parse_name(parser, "an enumerator", &enumerator->place);
    if (!enumerator->name)
        return false;
    enumerator->is_explicit = accept(parser, "=");
    if (enumerator->is_explicit && !parse_plain_integer(parser, "an enumerator's value", &enumerator->value))
        return false;
    LIST_ADD(parser->arena, symbol->enumerators, enumerator);
    return true;
}

/* "{" list(enumerator) [","] "}" */
static bool parse_enum(struct parser *parser, struct symbol *symbol)
{
    if (!expect(parser, "{"))
        return false;
    bool is_good = parse_enumerator(parser, symbol);
    while (is_good && accept(parser, ",") && !looking_at(parser, "}"))
        is_good = parse_enumerator(parser, symbol);
    if (is_good && at_member(parser))
        fail_expecting(parser, "',' or '}'");
    while (at_member(parser))
        advance(parser);
    close_body(parser, symbol);
    return true;
}

/* "{" {field} "}" */
static bool parse_struct(struct parser *parser, struct symbol *symbol)
{
    if (!expect(parser, "{"))
        return false;
    while (at_member(parser)) {
        struct param *field = parse_field(parser);
        if (field) {
            LIST_ADD(parser->arena, symbol->fields, field);
        } else {
            symbol->is_damaged = true;
            skip_member(parser);
        }
    }
    close_body(parser, symbol);
    return true;
}

/* body = "{" {"invariant" checks | method} "}" */
static bool parse_body(struct parser *parser, struct symbol *type)
{
    if (!expect(parser, "{"))
        return false;
    while (at_member(parser)) {
        if (looking_at(parser, "invariant")) {
            parse_checks(parser, CLAUSE_INVARIANT, &type->invariants);
            continue;
        }
        struct method *method = parse_method(parser, type);
        if (method) {
            LIST_ADD(parser->arena, type->methods, method);
            continue;
        }
        type->is_damaged = true;
        skip_member(parser);
        for (check_list dropped = {0}; token_is_among(parser, parser->token, "require ensure");)
            parse_checks(parser, CLAUSE_REQUIRE, &dropped);
    }
    close_body(parser, type);
    return true;
}

/* ["extends" list(qname)] {("implements" | "implements-all") list(qname)} body */
static bool parse_class_or_interface(struct parser *parser, struct symbol *type)
{
    if (accept(parser, "extends") && !parse_references(parser, "the name of a type", &type->extends))
        return false;
    if (type->kind == SYMBOL_CLASS && type->extends.count > 1) {
        report_error(parser->diagnostics, type->extends.items[1]->place,
                     "a class extends one class only; it can implement several interfaces");
        type->extends.count = 1;
        type->is_damaged = true;
    }
    while (token_is_among(parser, parser->token, "implements implements-all")) {
        reference_list *list = looking_at(parser, "implements") ? &type->implements : &type->implements_all;
        struct place place = token_place(parser, advance(parser));
        if (type->kind == SYMBOL_INTERFACE) {
            report_error(parser->diagnostics, place, "an interface implements nothing; write 'extends'");
            list = &type->extends;
        }
        if (!parse_references(parser, "the name of an interface", list))
            return false;
    }
    return parse_body(parser, type);
}

/* {"final" | "abstract" | attribs} ("package" | "enum" | "struct" | "interface" | "class") */
static bool parse_introduction(struct parser *parser, struct symbol *symbol)
{
    const struct token *start = parser->token;
    const struct token *final = NULL;
    const struct token *abstract = NULL;
    struct table seen = {0};
    while (token_is_among(parser, parser->token, "final abstract %attrib{")) {
        if (looking_at(parser, "final"))
            final = advance(parser);
        else if (looking_at(parser, "abstract"))
            abstract = advance(parser);
        else if (!parse_attributes(parser, &symbol->attributes, &seen))
            return false;
    }
    symbol->doc = doc_since(parser, start);
    while (!accept(parser, symbol_kind_word(symbol->kind)))
        if (symbol->kind++ == SYMBOL_PACKAGE)
            return fail_expecting(parser, symbol->package ? "package, class, interface, enum or struct"
                                                          : "'package'");
    symbol->is_final = final && symbol->kind == SYMBOL_PACKAGE;
    symbol->is_abstract = abstract && symbol->kind == SYMBOL_CLASS;
    if (final && !symbol->is_final)
        report_warning(parser->diagnostics, token_place(parser, final),
                       "'final' is ignored here: it applies to packages and methods");
    if (abstract && !symbol->is_abstract)
        report_warning(parser->diagnostics, token_place(parser, abstract),
                       "'abstract' is ignored here: it applies to classes and methods");
    fold_symbol_attributes(parser, symbol);
    return true;
}

static bool parse_symbol_name(struct parser *parser, struct symbol *symbol)
{
    symbol->short_name = parse_name(parser, "a name", &symbol->place);
    if (!symbol->short_name)
        return false;
    if (looking_at(parser, ".")) {
        report_error(parser->diagnostics, token_place(parser, parser->token),
                     "a declared name has no dots; nest packages instead, as in package a { package b { } }");
        return false;
    }
    if (parser->token->kind == TOKEN_SUFFIX)
        report_error(parser->diagnostics, token_place(parser, advance(parser)),
                     "a type name cannot have a suffix");
    symbol->name = symbol->c_name = symbol->short_name;
    if (symbol->package) {
        symbol->name = arena_format(parser->arena, "%s.%s", symbol->package->name, symbol->short_name);
        symbol->c_name = arena_format(parser->arena, "%s_%s", symbol->package->c_name, symbol->short_name);
        symbol->version = symbol->package->version;
    }
    if (strlen(symbol->name) <= MAX_DOTTED_LENGTH)
        return true;
    report_error(parser->diagnostics, symbol->place,
                 "with its packages, this name is longer than the limit of %d characters", MAX_DOTTED_LENGTH);
    return false;
}

static bool parse_definition(struct parser *parser, struct symbol *symbol)
{
    switch (symbol->kind) {
    case SYMBOL_PACKAGE:
        return parse_package(parser, symbol);
    case SYMBOL_ENUM:
        return parse_enum(parser, symbol);
    case SYMBOL_STRUCT:
        return parse_struct(parser, symbol);
    default:
        return parse_class_or_interface(parser, symbol);
    }
}

/* decl = introduction ID (package | enum | struct | iface | class) [";"] */
static void parse_declaration(struct parser *parser, struct symbol *package)
{
    struct symbol *symbol = arena_alloc(parser->arena, sizeof *symbol);
    symbol->package = package;
    symbol->unit = parser->unit;
    bool is_named = parse_introduction(parser, symbol) && parse_symbol_name(parser, symbol);
    if (is_named && package)
        LIST_ADD(parser->arena, package->members, symbol);
    else if (is_named && symbol->kind == SYMBOL_PACKAGE)
        LIST_ADD(parser->arena, parser->unit->packages, symbol);
    else if (is_named)
        report_error(parser->diagnostics, symbol->place, "the %s '%s' stands outside any package",
                     symbol_kind_word(symbol->kind), symbol->name);
    if (!is_named || !parse_definition(parser, symbol)) {
        symbol->is_damaged = true;
        skip_member(parser);
    }
    accept(parser, ";");
}

/* file = {directive | decl} */
struct unit *parse_unit(const struct source *source, enum unit_origin origin, struct diagnostics *diagnostics)
{
    struct unit *unit = arena_alloc(diagnostics->arena, sizeof *unit);
    *unit = (struct unit){.source = source, .origin = origin};
    size_t earlier_errors = diagnostics->errors;
    struct parser parser = {.arena = diagnostics->arena, .diagnostics = diagnostics, .unit = unit};
    struct token *tokens = lex(source, diagnostics, &parser.is_cut_short);
    parser.first = parser.token = tokens;
    while (!at_end(&parser)) {
        if (looking_at(&parser, "}")) {
            fail_expecting(&parser, "'package'");
            advance(&parser);
        } else if (!token_is_among(&parser, parser.token, "require import version")) {
            parse_declaration(&parser, NULL);
        } else if (!parse_directive(&parser)) {
            skip_member(&parser);
        }
    }
    free(tokens);
    unit->has_errors = diagnostics->errors > earlier_errors;
    return unit;
}
