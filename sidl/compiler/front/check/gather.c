/* Joins the packages of all files into one model, and checks their versions. */
#include "sidl/compiler/front/check/analysis.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct gathering {
    struct analysis *analysis;
    struct table by_folded_name;
    struct table by_c_name;
    struct table wanted; /* for a package of the repositories: the version to take */
};

/* Number by number, missing ones counting as 0; then by the suffix. */
static int compare_versions(const char *a, const char *b)
{
    while (isdigit((unsigned char)*a) || isdigit((unsigned char)*b)) {
        char *rest_a = (char *)a;
        char *rest_b = (char *)b;
        unsigned long long number_a = isdigit((unsigned char)*a) ? strtoull(a, &rest_a, 10) : 0;
        unsigned long long number_b = isdigit((unsigned char)*b) ? strtoull(b, &rest_b, 10) : 0;
        if (number_a != number_b)
            return number_a < number_b ? -1 : 1;
        a = rest_a + (*rest_a == '.');
        b = rest_b + (*rest_b == '.');
    }
    return strcmp(a, b);
}

static bool is_in_builtin_package(const struct symbol *symbol)
{
    while (symbol->package)
        symbol = symbol->package;
    return strcmp(symbol->name, "sidl") == 0 || strcmp(symbol->name, "sidlx") == 0;
}

static void enter(struct gathering *gathering, struct symbol *symbol, struct symbol *package)
{
    struct analysis *analysis = gathering->analysis;
    symbol->package = package;
    symbol->index = analysis->model->symbols.count;
    symbol->is_builtin = is_in_builtin_package(symbol);
    LIST_ADD(analysis->arena, analysis->model->symbols, symbol);
    table_add(analysis->arena, &analysis->model->by_name, symbol->name, symbol);
    table_add(analysis->arena, &gathering->by_folded_name, symbol->name, symbol);
    if (package)
        LIST_ADD(analysis->arena, package->members, symbol);
    check_name(analysis, symbol->short_name, symbol->place, symbol);
    const struct symbol *rival = table_add(analysis->arena, &gathering->by_c_name, symbol->c_name, symbol);
    if (rival)
        complain(analysis, symbol->place, "'%s' and '%s' would both be called %s in C", symbol->name,
                 rival->name, symbol->c_name);
    if (!strchr(symbol->short_name, '_'))
        return;
    if (symbol->kind == SYMBOL_PACKAGE)
        caution(analysis, symbol->place, "Babel allows no underscore in the name of a package");
    else
        complain(analysis, symbol->place, "the name of a type cannot hold an underscore");
}

static void report_clash(struct analysis *analysis, const struct symbol *symbol, const struct symbol *earlier)
{
    if (strcmp(symbol->name, earlier->name) == 0)
        complain(analysis, symbol->place, "'%s' is defined twice", symbol->name);
    else
        complain(analysis, symbol->place, "'%s' differs from '%s' only in case", symbol->name, earlier->name);
    report_note(analysis->diagnostics, earlier->place, "the first is here");
}

/* Whether the opening may add to the package. */
static bool reopen(struct analysis *analysis, struct symbol *package, const struct symbol *opening)
{
    bool is_same_version =
        !opening->version || !package->version || compare_versions(opening->version, package->version) == 0;
    if (opening->unit->origin == UNIT_REPOSITORY)
        return is_same_version && !package->is_builtin;
    if ((package->is_final || package->is_builtin) && opening->unit->origin != UNIT_BUILTIN) {
        complain(analysis, opening->place, "the package '%s' is final, and cannot be opened again",
                 package->name);
        return false;
    }
    if (!is_same_version) {
        complain(analysis, opening->place,
                 "the package '%s' has version %s here, but was opened with version %s", package->name,
                 opening->version, package->version);
        report_note(analysis->diagnostics, package->place, "the first is here");
    }
    package->version = package->version ? package->version : opening->version;
    package->doc = package->doc ? package->doc : opening->doc;
    package->is_final |= opening->is_final;
    return true;
}

static void gather_type(struct gathering *gathering, struct symbol *type, struct symbol *package)
{
    enter(gathering, type, package);
    type->is_input = type->unit->origin == UNIT_INPUT;
    type->version = package->version;
    if (!package->version && package->members.count == 1)
        caution(gathering->analysis, package->place,
                "the package '%s' holds types but has no version; 0 is assumed", package->name);
}

static bool is_wanted(const struct gathering *gathering, const struct symbol *opening)
{
    const struct symbol *wanted = table_find(&gathering->wanted, opening->name);
    return opening->unit->origin != UNIT_REPOSITORY || !opening->version || !wanted ||
           compare_versions(opening->version, wanted->version) == 0;
}

static void gather_symbol(struct gathering *gathering, struct symbol *symbol, struct symbol *package)
{
    struct symbol *earlier = table_find(&gathering->by_folded_name, symbol->name);
    bool is_reopened = earlier && symbol->kind == SYMBOL_PACKAGE && earlier->kind == SYMBOL_PACKAGE &&
                       strcmp(earlier->name, symbol->name) == 0;
    if (earlier && !is_reopened) {
        if (symbol->unit->origin != UNIT_REPOSITORY)
            report_clash(gathering->analysis, symbol, earlier);
        return;
    }
    if (symbol->kind != SYMBOL_PACKAGE) {
        gather_type(gathering, symbol, package);
        return;
    }
    if (!symbol->version && package)
        symbol->version = package->version;
    if (!is_wanted(gathering, symbol) || (earlier && !reopen(gathering->analysis, earlier, symbol)))
        return;
    symbol_list members = symbol->members;
    symbol->members = (symbol_list){0};
    if (!earlier)
        enter(gathering, symbol, package);
    struct symbol *joined = earlier ? earlier : symbol;
    joined->is_input |= symbol->unit->origin == UNIT_INPUT;
    FOR_EACH (member, members)
        gather_symbol(gathering, member, joined);
}

static void want(struct gathering *gathering, const char *name, const char *version, bool is_final)
{
    struct arena *arena = gathering->analysis->arena;
    struct symbol *wanted = table_find(&gathering->wanted, name);
    if (!wanted) {
        wanted = arena_alloc(arena, sizeof *wanted);
        table_add(arena, &gathering->wanted, name, wanted);
    }
    if (!wanted->is_final &&
        (is_final || !wanted->version || compare_versions(version, wanted->version) > 0)) {
        wanted->version = version;
        wanted->is_final = is_final;
    }
}

static void want_latest(struct gathering *gathering, const struct symbol *opening)
{
    if (opening->kind == SYMBOL_PACKAGE && opening->has_own_version)
        want(gathering, opening->name, opening->version, opening->unit->origin != UNIT_REPOSITORY);
    FOR_EACH (member, opening->members)
        want_latest(gathering, member);
}

/* Where repositories have several versions of a package, the one that an input requires counts, else the
 * latest. */
static void choose_versions(struct gathering *gathering, unit_list units)
{
    FOR_EACH (unit, units) {
        FOR_EACH (directive, unit->directives)
            if (directive->version && unit->origin == UNIT_INPUT)
                want(gathering, directive->name, directive->version, true);
        FOR_EACH (package, unit->packages)
            want_latest(gathering, package);
    }
}

static void check_directives(struct analysis *analysis, const struct unit *unit)
{
    struct table seen[2] = {{0}, {0}};
    FOR_EACH (directive, unit->directives) {
        if (directive->names_own_package)
            continue;
        const struct symbol *package =
            model_find(analysis->model, strcmp(directive->name, "SIDL") == 0 ? "sidl" : directive->name);
        if (table_add(analysis->arena, &seen[directive->is_import], directive->name, directive))
            caution(analysis, directive->place, "this %s of '%s' is repeated; the first one counts",
                    directive->is_import ? "import" : "require", directive->name);
        else if (directive->is_import && (!package || package->kind != SYMBOL_PACKAGE))
            complain(analysis, directive->place,
                     "unknown package '%s': give its file too, or its folder with -R", directive->name);
        else if (package && directive->version && strcmp(directive->name, "SIDL") != 0 &&
                 compare_versions(directive->version, package->version) != 0)
            complain(analysis, directive->place, "version %s of '%s' is required, but it has version %s",
                     directive->version, package->name, package->version);
    }
}

void gather(struct analysis *analysis, unit_list units)
{
    struct gathering gathering = {.analysis = analysis, .by_folded_name.ignores_case = true};
    choose_versions(&gathering, units);
    FOR_EACH (unit, units)
        FOR_EACH (package, unit->packages)
            gather_symbol(&gathering, package, NULL);
    FOR_EACH (symbol, analysis->model->symbols)
        if (!symbol->version)
            symbol->version = symbol->kind != SYMBOL_PACKAGE ? symbol->package->version : "0";
    FOR_EACH (unit, units)
        if (unit->origin == UNIT_INPUT)
            check_directives(analysis, unit);
}
