/* Uses a dyn.Field through ordinary stubs, and extends it by a compiled class. */
#include "dyn_Child_Impl.h"
#include "dyn_Field.h"
#include "dyn_Named.h"
#include "dyn_Refused.h"
#include "field.h"

static sidl_BaseInterface ex;

int32_t impl_dyn_Child_level(dyn_Child self, sidl_BaseInterface *thrown)
{
    return 100 + dyn_Child__super_level(self, thrown);
}

static void check_arrays(dyn_Field field)
{
    double values[] = {1, 2, 3};
    dyn_Field_scale(field, values, 2, &ex);
    CHECK(values[0] == FIELD_LEVEL && values[1] == 2 * FIELD_LEVEL && values[2] == 3);
    struct sidl_int__array *table = sidl_int__array_create2dCol(2, 3), *echo;
    for (int32_t i = 0; i < 6; i++)
        sidlArrayElem2(table, i / 3, i % 3) = i;
    CHECK((echo = dyn_Field_echo(field, table, &ex)) && sidl_int__array_isColumnOrder(echo));
    CHECK(sidlArrayElem2(echo, 1, 0) == 3 && sidl_int__array_isColumnOrder(table));
    sidl_int__array_deleteRef(echo);
    sidl_int__array_deleteRef(table);

    struct sidl_double__array *u;
    CHECK(u = dyn_Field_ramp(field, LENGTH, &ex));
    CHECK(sidlArrayElem1(u, LENGTH - 1) == LENGTH - 1);
    if (dyn_Field__isRemote(field, &ex)) {
        struct sidl_double__array *half = half_of(u);
        CHECK(dyn_Field_moment(field, half, &ex) == MOMENT);
        sidl_double__array_deleteRef(half);
    }
    sidl_double__array_deleteRef(u);
}

/* `object` is a dyn.Field at its first level, or a proxy of one. */
void typed_check(void *object)
{
    dyn_Field field;
    dyn_Named named;
    CHECK((field = dyn_Field__cast(object, &ex)) && (named = dyn_Named__cast(object, &ex)));
    CHECK(!dyn_Child__cast(object, &ex));
    char *name;
    CHECK((name = dyn_Named_name(named, &ex)) && strcmp(name, "name") == 0);
    free(name);
    CHECK(dyn_Field_level(field, &ex) == FIELD_LEVEL && dyn_Field_twice(field, &ex) == 2 * FIELD_LEVEL);
    sidl_rmi_Ticket ticket;
    CHECK((ticket = dyn_Field_add_send(field, 0, &ex)) &&
          dyn_Field_add_recv(field, ticket, &ex) == FIELD_LEVEL);
    sidl_release(ticket);
    check_arrays(field);
    dyn_Named kept = named;
    dyn_Field_refuse(field, &kept, &ex);
    CHECK(raised(&ex, "dyn.Refused", "kept is empty"));
    sidl_release(named);
    sidl_release(field);
}

void typed_check_classes(SIDL_UNUSED void *unused)
{
    dyn_Field field;
    dyn_Child child;
    CHECK((field = dyn_Field__create(&ex)) && (child = dyn_Child__create(&ex)));
    typed_check(field);
    CHECK(dyn_Child_add(child, 1, &ex) == FIELD_LEVEL + 1 && dyn_Field_level(field, &ex) == FIELD_LEVEL);
    CHECK(dyn_Child_twice(child, &ex) == 2 * (100 + FIELD_LEVEL + 1));
    CHECK(dyn_Field_living(&ex) == field_count && dyn_Child_living(&ex) == field_count && field_count >= 2);
    CHECK(dyn_Field_edition(&ex) == 7);
    sidl_release(child);
    sidl_release(field);
}
