/* Compares loaded descriptors with compiled ones, member by member. */
#include <string.h>

#include "tests/sidl/compiler/load/cases.h"

/* Those of the stubs in this program. The last is NULL. */
extern const struct sidl_type *const compiled_types[];

static const struct sidl_declarations *loaded;

#define SAME(member) REQUIRE(ours->member == theirs->member)
#define SAME_TEXT(member) REQUIRE(same_text(ours->member, theirs->member))
#define SAME_TABLE(member, count)                                                                            \
    REQUIRE(same_bytes(ours->member, theirs->member, (count) * sizeof *ours->member))
#define SAME_TYPE(member) REQUIRE(ours->member == counterpart(theirs->member))

static bool same_text(const char *ours, const char *theirs)
{
    return ours && theirs ? strcmp(ours, theirs) == 0 : ours == theirs;
}

static bool same_bytes(const void *ours, const void *theirs, size_t size)
{
    return ours && theirs ? memcmp(ours, theirs, size) == 0 : ours == theirs;
}

/* A built-in type is its own. */
static const struct sidl_type *counterpart(const struct sidl_type *compiled)
{
    const struct sidl_declaration *declaration = compiled ? find(loaded, compiled->name) : NULL;
    return declaration ? declaration->type : compiled;
}

static void compare_param(const struct sidl_param *ours, const struct sidl_param *theirs)
{
    SAME_TEXT(name);
    SAME(kind);
    SAME(element);
    SAME(dimen);
    SAME(ordering);
    SAME(mode);
    SAME(flags);
    SAME(reduce);
    SAME(primal);
    SAME(offset);
    SAME_TYPE(type);
    SAME_TABLE(extents, ours->dimen);
    SAME_TABLE(layout, ours->dimen);
}

static void compare_method(const struct sidl_method *ours, const struct sidl_method *theirs)
{
    SAME_TEXT(name);
    SAME_TEXT(signature);
    SAME(count);
    SAME(flags);
    for (size_t i = 0; i <= ours->count; i++)
        compare_param(&ours->params[i], &theirs->params[i]);
}

static void compare_heads(const struct sidl_type *ours, const struct sidl_type *theirs)
{
    SAME_TEXT(name);
    SAME_TEXT(version);
    SAME_TEXT(ranks);
    SAME_TEXT(grid);
    SAME(category);
    SAME(ancestor_count);
    SAME(method_count);
    SAME(rename_count);
    SAME(field_count);
    SAME(enumerator_count);
    SAME(size);
    REQUIRE(!ours->link == !theirs->link);
}

static void compare_tables(const struct sidl_type *ours, const struct sidl_type *theirs)
{
    for (size_t i = 0; i < ours->ancestor_count; i++)
        SAME_TYPE(ancestors[i]);
    for (size_t i = 0; i < ours->method_count; i++)
        compare_method(&ours->methods[i], &theirs->methods[i]);
    for (size_t i = 0; i < ours->rename_count; i++) {
        SAME_TYPE(renames[i].ancestor);
        SAME_TEXT(renames[i].name);
        SAME_TEXT(renames[i].new_name);
    }
    for (size_t i = 0; i < ours->field_count; i++)
        compare_param(&ours->fields[i], &theirs->fields[i]);
    for (size_t i = 0; i < ours->enumerator_count; i++) {
        SAME_TEXT(enumerators[i].name);
        SAME(enumerators[i].value);
    }
}

void equals_stubs(struct sidl_sources files)
{
    loaded = load(files);
    size_t count = 0;
    for (; compiled_types[count]; count++) {
        const struct sidl_type *theirs = compiled_types[count], *ours = counterpart(theirs);
        REQUIRE(ours != theirs);
        compare_heads(ours, theirs);
        compare_tables(ours, theirs);
    }
    REQUIRE(count > 30);
    for (size_t i = 0; i < loaded->count; i++)
        count -= loaded->items[i].type != NULL;
    REQUIRE(count == 0);
}
