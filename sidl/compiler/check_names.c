/* The rules for declared names. */
#include "sidl/compiler/analysis.h"

#include <string.h>

static const char c_keywords[] =
    " auto break case char const continue default do double else enum extern float for goto if inline int long"
    " register restrict return self short signed sizeof static struct switch typedef union unsigned void volatile"
    " while ";

static const char foreign_keywords[] =
    " and_eq asm assert bitand bitor boolean catch compl const_cast def del delete dynamic_cast elif except exec"
    " explicit export finally friend getURL global instanceof islocal isremote lambda mutable namespace native new"
    " none not_eq operator or_eq pass print private protected public raise reinterpret_cast static_cast strictfp"
    " super synchronized template this throw transient try typeid typename using virtual wchar_t xor_eq ";

static bool is_among(const char *words, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = strstr(words, name); at; at = strstr(at + 1, name))
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

void check_name(struct analysis *analysis, const char *name, struct place place, const struct symbol *owner)
{
    if (owner->is_builtin)
        return;
    if (is_among(c_keywords, name))
        complain(analysis, place, "'%s' is reserved in C, and cannot be a name", name);
    else if (owner->unit->origin == UNIT_INPUT && is_among(foreign_keywords, name))
        caution(analysis, place, "Babel refuses the name '%s', which another language reserves", name);
}

void check_unique(struct analysis *analysis, struct table *names, const char *name, const struct place *place)
{
    names->ignores_case = true;
    const struct place *earlier = table_add(analysis->arena, names, name, place);
    if (!earlier)
        return;
    complain(analysis, *place, "'%s' is declared twice; names must differ in more than case", name);
    report_note(analysis->diagnostics, *earlier, "the first is here");
}
