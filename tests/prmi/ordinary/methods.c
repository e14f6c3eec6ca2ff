/* The classes of desk.sidl. */
#include "tests/prmi/ordinary/desk.h"

#include "desk_Clerk_Impl.h"
#include "desk_Field_Impl.h"
#include "desk_Refusal.h"

atomic_int clerks_alive, counted, rallies_ended;
static desk_Field made, kept;

int32_t impl_desk_Field_cells(SIDL_UNUSED desk_Field self, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    return CELLS_PER_RANK;
}

int32_t impl_desk_Field_owner(desk_Field self, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    return self == made ? getpid() : 0;
}

void impl_desk_Clerk__ctor(SIDL_UNUSED desk_Clerk self, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    clerks_alive++;
}

void impl_desk_Clerk__dtor(SIDL_UNUSED desk_Clerk self, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    clerks_alive--;
    if (kept)
        desk_Field_deleteRef(kept, _ex);
    kept = NULL;
}

void impl_desk_Clerk_post(SIDL_UNUSED desk_Clerk self, sidl_bool fails, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    counted++;
    if (!fails)
        return;
    desk_Refusal refusal = desk_Refusal__create(_ex);
    desk_Refusal_setNote(refusal, "not today", _ex);
    *_ex = (sidl_BaseInterface)refusal;
}

void impl_desk_Clerk_work(desk_Clerk self, sidl_bool fails, sidl_BaseInterface *_ex)
{
    impl_desk_Clerk_post(self, fails, _ex);
}

void impl_desk_Clerk_postToAll(desk_Clerk self, sidl_bool fails, sidl_BaseInterface *_ex)
{
    impl_desk_Clerk_post(self, fails, _ex);
    if (*_ex)
        desk_Refusal_setNote((desk_Refusal)*_ex, "not together", &(sidl_BaseInterface){NULL});
}

int32_t impl_desk_Clerk_count(SIDL_UNUSED desk_Clerk self, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    return ++counted;
}

int32_t impl_desk_Clerk_processId(SIDL_UNUSED desk_Clerk self, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    return getpid();
}

void impl_desk_Clerk_ask(SIDL_UNUSED desk_Clerk self, desk_Clerk other, sidl_BaseInterface *_ex)
{
    desk_Clerk_count(other, _ex);
}

void impl_desk_Clerk_askLater(SIDL_UNUSED desk_Clerk self, desk_Clerk other, sidl_BaseInterface *_ex)
{
    desk_Clerk_count(other, _ex);
}

void impl_desk_Clerk_tell(SIDL_UNUSED desk_Clerk self, desk_Clerk other, int32_t times,
                          sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    for (int32_t i = 0; i < times && !*_ex; i++)
        desk_Clerk_post(other, FALSE, _ex);
}

void impl_desk_Clerk_tellSoon(SIDL_UNUSED desk_Clerk self, desk_Clerk other, sidl_BaseInterface *_ex)
{
    desk_Clerk_post(other, FALSE, _ex);
    FILE *told = fopen("told", "w");
    REQUIRE(told && fclose(told) == 0);
}

void impl_desk_Clerk_bounce(desk_Clerk self, desk_Clerk other, int32_t left, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    if (left > 0)
        desk_Clerk_bounce(other, self, left - 1, _ex);
    else
        rallies_ended++;
}

void impl_desk_Clerk_serve(desk_Clerk self, desk_Clerk other, int32_t left, sidl_BaseInterface *_ex)
{
    impl_desk_Clerk_bounce(self, other, left, _ex);
}

void impl_desk_Clerk_ignore(SIDL_UNUSED desk_Clerk self, SIDL_UNUSED desk_Clerk other,
                            sidl_BaseInterface *_ex)
{
    *_ex = NULL;
}

desk_Clerk impl_desk_Clerk_echo(SIDL_UNUSED desk_Clerk self, desk_Clerk other, sidl_BaseInterface *_ex)
{
    desk_Clerk_addRef(other, _ex);
    return other;
}

void post_an_int(desk_Clerk clerk, sidl_BaseInterface *_ex)
{
    static const struct sidl_param params[] = {
        {.name = "fails", .kind = SIDL_KIND_INT, .mode = SIDL_MODE_IN},
        {.name = "_retval", .kind = SIDL_KIND_VOID, .mode = SIDL_MODE_OUT}};
    static const struct sidl_method post = {.name = "post",
                                            .signature = "oneway void post(in int)",
                                            .params = params,
                                            .count = 1,
                                            .flags = SIDL_METHOD_ONEWAY};
    sidl_call(clerk, &post, (void *[]){&(int32_t){0}, NULL}, _ex);
}

void impl_desk_Clerk_misuse(SIDL_UNUSED desk_Clerk self, desk_Clerk other, sidl_BaseInterface *_ex)
{
    post_an_int(other, _ex);
    if (!*_ex)
        prmi_flush(other, _ex);
}

void impl_desk_Clerk_stop(SIDL_UNUSED desk_Clerk self, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    prmi_stop();
}

desk_Field impl_desk_Clerk_make(SIDL_UNUSED desk_Clerk self, sidl_BaseInterface *_ex)
{
    made = desk_Field__create(_ex);
    desk_Field__set_data(made, (struct desk_Field__data *)&made);
    return made;
}

int32_t impl_desk_Clerk_cellsOfKept(SIDL_UNUSED desk_Clerk self, sidl_BaseInterface *_ex)
{
    return desk_Field_cells(kept, _ex);
}

sidl_bool impl_desk_Clerk_isKept(SIDL_UNUSED desk_Clerk self, desk_Field field, sidl_BaseInterface *_ex)
{
    return field == made && desk_Field_isSame(field, (sidl_BaseInterface)kept, _ex);
}

int32_t impl_desk_Clerk_cellsOf(SIDL_UNUSED desk_Clerk self, desk_Field field, sidl_BaseInterface *_ex)
{
    return desk_Field_cells(field, _ex);
}

void impl_desk_Clerk_keep(SIDL_UNUSED desk_Clerk self, desk_Field field, sidl_BaseInterface *_ex)
{
    REQUIRE(desk_Field__isLocal(field, _ex) && desk_Field_owner(field, _ex) == getpid());
    REQUIRE(desk_Field__get_data(field) == (struct desk_Field__data *)&made);
    REQUIRE(desk_Field_isSame(field, (sidl_BaseInterface)made, _ex));
    REQUIRE(desk_Field_isSame(made, (sidl_BaseInterface)field, _ex));
    REQUIRE(desk_Field_isType(field, "sidl.BaseClass", _ex) && !desk_Clerk__cast(field, _ex));
    kept = desk_Field__cast(field, _ex);
}

desk_Field impl_desk_Clerk_kept(SIDL_UNUSED desk_Clerk self, sidl_BaseInterface *_ex)
{
    desk_Field_addRef(kept, _ex);
    return kept;
}

int32_t impl_desk_Clerk_cellsAt(SIDL_UNUSED desk_Clerk self, const char *url, sidl_BaseInterface *_ex)
{
    desk_Field field = desk_Field__connect(url, _ex);
    REQUIRE(field);
    const int32_t cells = desk_Field_cells(field, _ex);
    desk_Field_deleteRef(field, &(sidl_BaseInterface){NULL});
    return cells;
}

struct sidl_char__array *impl_desk_Clerk_reverse(SIDL_UNUSED desk_Clerk self, struct sidl_char__array *bytes,
                                                 sidl_BaseInterface *_ex)
{
    const int32_t length = sidlLength(bytes, 0);
    struct sidl_char__array *reversed = impl_desk_Clerk_blank(self, length, _ex);
    for (int32_t i = 0; i < length; i++)
        sidlArrayElem1(reversed, i) = sidlArrayElem1(bytes, length - 1 - i);
    return reversed;
}

struct sidl_char__array *impl_desk_Clerk_blank(SIDL_UNUSED desk_Clerk self, int32_t length,
                                               sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    return sidl_char__array_create1d(length);
}

desk_Clerk impl_desk_Clerk_hire(SIDL_UNUSED desk_Clerk self, sidl_BaseInterface *_ex)
{
    return desk_Clerk__create(_ex);
}

void impl_desk_Clerk_replace(SIDL_UNUSED desk_Clerk self, desk_Clerk *first, desk_Clerk *second,
                             sidl_BaseInterface *_ex)
{
    desk_Clerk_deleteRef(*first, _ex);
    *first = desk_Clerk__create(_ex);
    *second = desk_Clerk__create(_ex);
}

int32_t impl_desk_Clerk_clerks(SIDL_UNUSED desk_Clerk self, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    return clerks_alive;
}

void impl_desk_Clerk_stopWith(desk_Clerk self, SIDL_UNUSED desk_Clerk other, sidl_BaseInterface *_ex)
{
    impl_desk_Clerk_stop(self, _ex);
}
