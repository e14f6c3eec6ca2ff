/* Sorts packages into modules, by Tarjan's search for strongly connected components. */
#include "sidl/compiler/emit/fortran/packages.h"

#include <string.h>

#include "sidl/compiler/emit/c/files.h"
#include "sidl/compiler/emit/fortran/names.h"

/* What the search knows of a symbol. */
struct node {
    symbol_list uses;
    size_t number, lowest; /* 0 until it is visited */
    size_t mark;           /* the index of the last package that has listed it, plus 1 */
    bool is_placed;
};

struct search {
    struct fortran *fortran;
    struct arena *arena;
    struct node *nodes; /* by index */
    symbol_list stack;
    size_t visits;
    module_list modules;
};

static bool is_internal(const struct symbol *symbol)
{
    return symbol->is_builtin && strncmp(symbol->name, "sidl.internal", strlen("sidl.internal")) == 0;
}

bool is_in_module(const struct symbol *type)
{
    return type->kind != SYMBOL_PACKAGE && (type->is_selected || type->is_reached) && !is_internal(type);
}

static bool is_generated(const struct symbol *package)
{
    FOR_EACH (member, package->members)
        if (member->is_selected && is_in_module(member))
            return true;
    return package->is_selected && !is_internal(package);
}

static void note_use(struct search *search, const struct symbol *package, const struct symbol *type)
{
    if (!type || type->kind == SYMBOL_ENUM || type->package == package ||
        search->nodes[type->package->index].mark == package->index + 1)
        return;
    search->nodes[type->package->index].mark = package->index + 1;
    LIST_ADD(search->arena, search->nodes[package->index].uses, type->package);
}

static void find_uses(struct search *search, const struct symbol *package, const struct symbol *type)
{
    FOR_EACH (ancestor, type->ancestors)
        note_use(search, package, ancestor);
    FOR_EACH (field, type->fields)
        note_use(search, package, field->type.symbol);
    FOR_EACH (slot, type->slots) {
        note_use(search, package, slot->method->result.type.symbol);
        FOR_EACH (param, slot->method->params)
            note_use(search, package, param->type.symbol);
        if (has_send(slot->method))
            note_use(search, package, model_find(search->fortran->writer.output->model, "sidl.rmi.Ticket"));
    }
}

static bool is_among(symbol_list list, const struct symbol *symbol)
{
    FOR_EACH (each, list)
        if (each == symbol)
            return true;
    return false;
}

static void place_type(struct search *search, struct module *module, symbol_list circle,
                       const struct symbol *type)
{
    if (!type || search->nodes[type->index].is_placed || !is_among(circle, type->package))
        return;
    search->nodes[type->index].is_placed = true;
    place_type(search, module, circle, type->kind <= SYMBOL_INTERFACE ? base_of(type) : NULL);
    FOR_EACH (field, type->fields)
        place_type(search, module, circle, field->type.symbol);
    LIST_ADD(search->arena, module->types, (struct symbol *)type);
}

static struct module *add_module(struct search *search, const struct symbol *package,
                                 const struct symbol *host)
{
    struct module *module = arena_alloc(search->arena, sizeof *module);
    *module = (struct module){.package = package, .host = host};
    LIST_ADD(search->arena, search->modules, module);
    return module;
}

static void add_circle(struct search *search, symbol_list circle)
{
    const struct symbol *host = circle.items[0], *generated = NULL, *other = NULL;
    FOR_EACH (package, circle) {
        host = strcmp(package->name, host->name) < 0 ? package : host;
        *(is_generated(package) ? &generated : &other) = package;
    }
    if (generated && other)
        refuse(search->fortran, generated->place,
               words(search->fortran,
                     "the packages %s and %s use each other, so Fortran needs both from one run of sidlc",
                     generated->name, other->name));
    if (other)
        return;
    struct module *module = add_module(search, host, host);
    FOR_EACH (package, circle) {
        FOR_EACH (member, package->members)
            place_type(search, module, circle, is_in_module(member) ? member : NULL);
        FOR_EACH (used, search->nodes[package->index].uses)
            if (!is_among(circle, used) && !is_among(module->uses, used))
                LIST_ADD(search->arena, module->uses, used);
        if (package != host)
            add_module(search, package, host);
    }
}

static void visit(struct search *search, struct symbol *package)
{
    struct node *node = &search->nodes[package->index];
    const size_t height = search->stack.count;
    node->number = node->lowest = ++search->visits;
    LIST_ADD(search->arena, search->stack, package);
    FOR_EACH (member, package->members)
        if (is_in_module(member))
            find_uses(search, package, member);
    FOR_EACH (used, node->uses) {
        const struct node *next = &search->nodes[used->index];
        if (!next->number)
            visit(search, used);
        if (!next->is_placed && next->lowest < node->lowest)
            node->lowest = next->lowest;
    }
    if (node->lowest < node->number)
        return;
    symbol_list circle = {0};
    for (size_t i = height; i < search->stack.count; i++) {
        search->nodes[search->stack.items[i]->index].is_placed = true;
        LIST_ADD(search->arena, circle, search->stack.items[i]);
    }
    search->stack.count = height;
    add_circle(search, circle);
}

module_list modules_of(struct fortran *fortran)
{
    struct output *output = fortran->writer.output;
    struct search search = {.fortran = fortran, .arena = output->arena};
    search.nodes = arena_alloc(output->arena, output->model->symbols.count * sizeof *search.nodes);
    FOR_EACH (symbol, output->model->symbols)
        if (symbol->kind == SYMBOL_PACKAGE && is_generated(symbol) && !search.nodes[symbol->index].number)
            visit(&search, symbol);
    return search.modules;
}
