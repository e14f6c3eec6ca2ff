/* Works out the member functions of handle classes: overloads, and what C++'s lookup would not find. */
#include "sidl/compiler/emit/cxx/members.h"

#include <string.h>

#include "sidl/compiler/emit/c/files.h"
#include "sidl/compiler/emit/cxx/names.h"

/* A type's functions of one name. */
struct overloads {
    member_list all;
    const struct symbol *declarer;
};

struct class_members {
    bool is_known;
    member_list all;
    struct table by_name; /* struct overloads */
};

struct members {
    struct arena *arena;
    struct class_members *of; /* for each symbol of the model */
};

struct members *members_create(struct output *output)
{
    struct members *members = arena_alloc(output->arena, sizeof *members);
    members->arena = output->arena;
    members->of = arena_alloc(output->arena, output->model->symbols.count * sizeof *members->of);
    return members;
}

/* Whether one argument could fit both equally well. Modes and dimensions do not tell calls apart. */
static bool are_alike(const struct type *a, const struct type *b)
{
    if (a->kind != b->kind)
        return false;
    if (a->kind == SIDL_KIND_ARRAY && (a->element == SIDL_KIND_VOID || b->element == SIDL_KIND_VOID))
        return true;
    if (a->kind == SIDL_KIND_ARRAY && a->element == SIDL_KIND_OBJECT && b->element == SIDL_KIND_OBJECT)
        return symbol_is_a(a->symbol, b->symbol->name) || symbol_is_a(b->symbol, a->symbol->name);
    /* Any integers can stand for longs. */
    if (a->kind == SIDL_KIND_ARRAY && a->element != b->element)
        return (a->element == SIDL_KIND_INT && b->element == SIDL_KIND_LONG) ||
               (a->element == SIDL_KIND_LONG && b->element == SIDL_KIND_INT);
    return a->element == b->element && a->symbol == b->symbol;
}

static const struct param *next_param(const struct member *member, size_t *position)
{
    const struct method *method = member->method;
    while (*position < method->params.count) {
        const struct param *param = method->params.items[(*position)++];
        if (form_takes(member->form, method, param))
            return param;
    }
    return NULL;
}

static bool can_be_confused(const struct member *a, const struct member *b)
{
    for (size_t i = 0, j = 0;;) {
        const struct param *left = next_param(a, &i), *right = next_param(b, &j);
        if (!left || !right)
            return left == right;
        if (!are_alike(&left->type, &right->type))
            return false;
    }
}

bool member_takes_literal(const struct member *member, size_t position)
{
    const struct param *own = NULL, *theirs = NULL;
    for (size_t taken = 0, i = 0, j = 0; member->rival && taken <= position; taken++) {
        own = next_param(member, &i);
        theirs = next_param(member->rival, &j);
    }
    return own && theirs && own->type.kind == SIDL_KIND_STRING && theirs->type.kind == SIDL_KIND_BOOL &&
           form_mode(member->form, own) == SIDL_MODE_IN;
}

static void add_member(struct members *members, const struct symbol *type, struct member described)
{
    struct class_members *own = &members->of[type->index];
    struct member *member = arena_alloc(members->arena, sizeof *member);
    *member = described;
    struct overloads *overloads = table_find(&own->by_name, member->name);
    if (!overloads) {
        overloads = arena_alloc(members->arena, sizeof *overloads);
        table_add(members->arena, &own->by_name, member->name, overloads);
    }
    LIST_ADD(members->arena, overloads->all, member);
    LIST_ADD(members->arena, own->all, member);
}

static const char *name_of(struct arena *arena, const struct symbol *type, const char *name, enum form form)
{
    return form == FORM_SEND ? arena_format(arena, "%s_send", name) : cxx_member_name(arena, type, name);
}

static void add_method(struct members *members, const struct symbol *type, const struct method *method,
                       enum form form)
{
    if (*method->suffix)
        add_member(members, type,
                   (struct member){name_of(members->arena, type, method->short_name, form), method, form,
                                   true, NULL});
    add_member(members, type,
               (struct member){name_of(members->arena, type, method->name, form), method, form, false, NULL});
}

static bool is_dropped(const struct member *member, const struct overloads *overloads)
{
    if (!member->is_short)
        return false;
    FOR_EACH (other, overloads->all)
        if (other != member && can_be_confused(member, other))
            return true;
    return counts_references(member->name);
}

static bool descends(const struct symbol *type, const struct symbol *ancestor)
{
    return symbol_is_a(type, ancestor->name);
}

static const struct class_members *members_of(struct members *members, const struct symbol *type);

/* What lookup finds of that name, starting from the type's bases; NULL if it finds none or several.
 * Among virtual bases, a declaration hides those of its class's ancestors. */
static const struct overloads *inherited(struct members *members, const struct symbol *type, const char *name)
{
    const struct overloads *found = NULL;
    for (size_t i = 0; i <= type->interfaces.count; i++) {
        const struct symbol *base = i ? type->interfaces.items[i - 1] : type->parent;
        const struct overloads *theirs = base ? table_find(&members_of(members, base)->by_name, name) : NULL;
        if (!theirs || (found && descends(found->declarer, theirs->declarer)))
            continue;
        if (found && !descends(theirs->declarer, found->declarer))
            return NULL;
        found = theirs;
    }
    return found;
}

static bool have_same_methods(const struct overloads *a, const struct overloads *b)
{
    size_t shared = 0;
    FOR_EACH (left, a->all)
        FOR_EACH (right, b->all)
            shared += left->method == right->method;
    return shared == a->all.count && shared == b->all.count;
}

/* Lookup would find that class beside the function. */
static bool names_ancestor(const struct symbol *type, const char *name)
{
    FOR_EACH (ancestor, type->ancestors)
        if (strcmp(ancestor->short_name, name) == 0)
            return true;
    return false;
}

static const struct class_members *members_of(struct members *members, const struct symbol *type)
{
    struct class_members *own = &members->of[type->index];
    if (own->is_known)
        return own;
    own->is_known = true;
    FOR_EACH (slot, type->slots) {
        if (counts_references(slot->method->name))
            continue;
        add_method(members, type, slot->method, FORM_CALL);
        if (has_send(slot->method))
            add_method(members, type, slot->method, FORM_SEND);
    }
    FOR_EACH (member, own->all) {
        struct overloads *overloads = table_find(&own->by_name, member->name);
        if (overloads->declarer)
            continue;
        const struct overloads *theirs = inherited(members, type, member->name);
        const bool inherits =
            theirs && have_same_methods(overloads, theirs) && !names_ancestor(type, member->name);
        overloads->declarer = inherits ? theirs->declarer : type;
    }
    return own;
}

/* The member's second function, for the first overload that would take its literals; or NULL. */
static struct member *for_literals(struct members *members, const struct member *member,
                                   const struct overloads *overloads)
{
    FOR_EACH (other, overloads->all) {
        struct member second = *member;
        second.rival = other;
        for (size_t position = 0; position < member->method->params.count; position++) {
            if (!member_takes_literal(&second, position) || is_dropped(other, overloads))
                continue;
            struct member *kept = arena_alloc(members->arena, sizeof *kept);
            *kept = second;
            return kept;
        }
    }
    return NULL;
}

member_list members_declared(struct members *members, const struct symbol *type)
{
    const struct class_members *own = members_of(members, type);
    member_list declared = {0};
    FOR_EACH (member, own->all) {
        const struct overloads *overloads = table_find(&own->by_name, member->name);
        if (overloads->declarer != type || is_dropped(member, overloads))
            continue;
        LIST_ADD(members->arena, declared, member);
        struct member *second = for_literals(members, member, overloads);
        if (second)
            LIST_ADD(members->arena, declared, second);
    }
    return declared;
}
