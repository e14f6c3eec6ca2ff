/* The rules for declared names. */
#include "sidl/compiler/front/check/analysis.h"

#include <string.h>

#include "sidl/compiler/front/check/reserved.h"

void check_name(struct analysis *analysis, const char *name, struct place place, const struct symbol *owner)
{
    if (owner->is_builtin)
        return;
    if (is_reserved_name(name))
        complain(analysis, place, "'%s' is reserved in C, and cannot be a name", name);
    else if (owner->unit->origin == UNIT_INPUT && is_foreign_keyword(name))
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
