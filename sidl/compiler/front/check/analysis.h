/* The stages between the parsed files and a checked model. Each reports what is wrong and goes on. */
#ifndef SIDL_COMPILER_FRONT_CHECK_ANALYSIS_H
#define SIDL_COMPILER_FRONT_CHECK_ANALYSIS_H

#include "sidl/compiler/front/parse/syntax.h"

typedef LIST_OF(struct unit) unit_list;

struct analysis {
    struct arena *arena;
    struct diagnostics *diagnostics;
    struct model *model;
    symbol_list reached; /* the types that inputs declare or use, however indirectly */
    size_t inherited;    /* against MAX_INHERITED */
    size_t last_mark;
    const struct check *first_contract; /* of an input */
};

#define complain(analysis, ...) report_error((analysis)->diagnostics, __VA_ARGS__)
#define caution(analysis, ...) report_warning((analysis)->diagnostics, __VA_ARGS__)

/* Runs all stages. `named` are dotted names that count as inputs. */
void analyse(struct analysis *analysis, unit_list units, const char *const named[], size_t named_count);

/* gather.c: joins the units' packages into the model, and checks imports and requires. */
void gather(struct analysis *analysis, unit_list units);

/* resolve.c */
void reach(struct analysis *analysis, struct symbol *symbol);
/* Gives every name in the reached types its symbol, which is then reached too. */
void resolve(struct analysis *analysis);
/* What a name means inside a package of a file; or NULL. */
struct symbol *look_up(const struct model *model, struct arena *arena, const struct symbol *scope,
                       const char *name);

/* twins.c: adds m_tl behind each method with tangents. */
void add_twins(struct analysis *analysis, struct symbol *type);
param_list copy_params(struct arena *arena, param_list params);

/* inherit.c: fills in the ancestors and the slots, those of the ancestors first. */
void inherit(struct analysis *analysis, struct symbol *type);

/* overriding.c */
/* How two signatures differ, or NULL. */
const char *signature_difference(struct arena *arena, const struct method *a, const struct method *b);
void check_override(struct analysis *analysis, const struct method *method, const struct method *inherited);
void check_slots(struct analysis *analysis, const struct symbol *type);

/* names.c */
void check_name(struct analysis *analysis, const char *name, struct place place, const struct symbol *owner);
/* Refuses a name that the table has, whatever its case. `place` must last. */
void check_unique(struct analysis *analysis, struct table *names, const char *name,
                  const struct place *place);

/* extents.c: works out the extents of the rarrays among these. */
void check_extents(struct analysis *analysis, param_list *params, bool are_fields);

/* layouts.c: finds the argument that each `like` names, and checks the rules of ragged, routed and like. */
void check_layouts(struct analysis *analysis, struct method *method);

/* types.c */
void check_values(struct analysis *analysis, struct symbol *enum_or_struct);
void check_methods(struct analysis *analysis, struct symbol *type);

/* contracts.c */
void check_contracts(struct analysis *analysis, const struct symbol *type);

#endif
