/* The methods of stage.Theatre. */
#include "stage_Theatre_Impl.h"

/* DO-NOT-DELETE splicer.begin(stage.Theatre._includes) */
#include "common.h"
/* DO-NOT-DELETE splicer.end(stage.Theatre._includes) */

void impl_stage_Theatre__ctor(stage_Theatre self, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    /* DO-NOT-DELETE splicer.begin(stage.Theatre._ctor) */
    stage_Theatre__set_data(self, calloc(1, sizeof(struct stage_Theatre__data)));
    /* DO-NOT-DELETE splicer.end(stage.Theatre._ctor) */
}

void impl_stage_Theatre__dtor(stage_Theatre self, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    /* DO-NOT-DELETE splicer.begin(stage.Theatre._dtor) */
    free(stage_Theatre__get_data(self));
    /* DO-NOT-DELETE splicer.end(stage.Theatre._dtor) */
}

stage_Named impl_stage_Theatre_hire(stage_Theatre self, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Theatre.hire) */
    return (stage_Named)stage_Actor__create(_ex);
    /* DO-NOT-DELETE splicer.end(stage.Theatre.hire) */
}

char *impl_stage_Theatre_introduce(stage_Theatre self, stage_Player player, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Theatre.introduce) */
    return stage_Player_describe(player, _ex);
    /* DO-NOT-DELETE splicer.end(stage.Theatre.introduce) */
}

stage_props_Prop impl_stage_Theatre_make(stage_Theatre self, int32_t value, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Theatre.make) */
    return stage_props_Prop_holding(value, _ex);
    /* DO-NOT-DELETE splicer.end(stage.Theatre.make) */
}

int32_t impl_stage_Theatre_propsAlive(stage_Theatre self, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Theatre.propsAlive) */
    return stage_props_Prop_alive(_ex);
    /* DO-NOT-DELETE splicer.end(stage.Theatre.propsAlive) */
}

stage_props_Prop impl_stage_Theatre_shift(stage_Theatre self, stage_props_Prop a, stage_props_Prop *b,
                                          stage_props_Prop *c, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Theatre.shift) */
    *b = *c;
    *c = NULL;
    if (a) {
        const int32_t value = stage_props_Prop_getValue(a, OK);
        *c = stage_props_Prop_holding(value + 1, OK);
        stage_props_Prop_addRef(a, OK);
    }
    return a;
    /* DO-NOT-DELETE splicer.end(stage.Theatre.shift) */
}

stage_props_Prop impl_stage_Theatre_duplicate(stage_Theatre self, stage_props_Prop prop,
                                              sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Theatre.duplicate) */
    CHECK(!stage_props_Prop__isRemote(prop, OK));
    return stage_props_Prop_holding(2 * stage_props_Prop_getValue(prop, OK), _ex);
    /* DO-NOT-DELETE splicer.end(stage.Theatre.duplicate) */
}

void impl_stage_Theatre_refuse(stage_Theatre self, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Theatre.refuse) */
    SIDL_THROW(*_ex, sidl_PreViolation, "too early");
EXIT:;
    /* DO-NOT-DELETE splicer.end(stage.Theatre.refuse) */
}

void impl_stage_Theatre_stumble(stage_Theatre self, char **text, struct sidl_int__array **numbers,
                                stage_props_Prop *prop, char **kept, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Theatre.stumble) */
    CHECK(sidl_String_equals(*kept, "kept"));
    *text = sidl_String_strdup("lost");
    *numbers = new_ints(1, 2, INTS(1, 2));
    *prop = stage_props_Prop__create(OK);
    if (scenes_rank() >= scenes_size() - 2) {
        free(*text);
        release_array(*numbers);
        release(*prop);
        *text = NULL;
        *numbers = NULL;
        *prop = NULL;
        stage_Flop flop = stage_Flop__create(OK);
        stage_Flop_setNote(flop, "flop", OK);
        stage_Flop_setCode(flop, 40 + scenes_rank(), OK);
        *_ex = (sidl_BaseInterface)flop;
    }
    /* DO-NOT-DELETE splicer.end(stage.Theatre.stumble) */
}

int32_t impl_stage_Theatre_perform(stage_Theatre self, stage_Listener listener, const char *word,
                                   sidl_bool catches, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Theatre.perform) */
    struct sidl_double__array *v = new_doubles(3, 4, DOUBLES(1, 2));
    sidl_BaseInterface thrown;
    const int32_t answer = stage_Listener_hear(listener, word, &v, &thrown);
    CHECK(thrown || are_doubles(v, 3, 4, DOUBLES(2, 4)));
    release_array(v);
    if (thrown && catches) {
        CHECK(SIDL_CATCH(thrown, "stage.Mishap") && has_note(thrown, "boo"));
        release(thrown);
        return -1;
    }
    *_ex = thrown;
    return answer;
    /* DO-NOT-DELETE splicer.end(stage.Theatre.perform) */
}

int32_t impl_stage_Theatre_later(stage_Theatre self, int32_t a, char **text, struct sidl_int__array **b,
                                 struct sidl_int__array **c, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Theatre.later) */
    if (a < 0)
        SIDL_THROW(*_ex, stage_Mishap, "negative");
    *text = sidl_String_strdup("later");
    *b = new_ints(2, 3, INTS(a, 2 * a));
    for (int i = sidlLower(*c, 0); i <= sidlUpper(*c, 0); i++)
        sidlArrayElem1(*c, i) += a;
EXIT:
    return a + 1;
    /* DO-NOT-DELETE splicer.end(stage.Theatre.later) */
}

void impl_stage_Theatre_post(stage_Theatre self, struct sidl_int__array *amounts, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    /* DO-NOT-DELETE splicer.begin(stage.Theatre.post) */
    if (sidlArrayElem1(amounts, sidlLower(amounts, 0)) < 0)
        SIDL_THROW(*_ex, stage_Mishap, "negative");
    for (int i = sidlLower(amounts, 0); i <= sidlUpper(amounts, 0); i++)
        stage_Theatre__get_data(self)->total += sidlArrayElem1(amounts, i);
EXIT:;
    /* DO-NOT-DELETE splicer.end(stage.Theatre.post) */
}

int32_t impl_stage_Theatre_getTotal(stage_Theatre self, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    /* DO-NOT-DELETE splicer.begin(stage.Theatre.getTotal) */
    return stage_Theatre__get_data(self)->total;
    /* DO-NOT-DELETE splicer.end(stage.Theatre.getTotal) */
}

int32_t impl_stage_Theatre_home(stage_Theatre self, int32_t mine, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Theatre.home) */
    return 10 * mine + scenes_rank();
    /* DO-NOT-DELETE splicer.end(stage.Theatre.home) */
}

int32_t impl_stage_Theatre_vote(stage_Theatre self, double *most, sidl_bool *all,
                                struct sidl_dcomplex *product, struct sidl_long__array **least, char **who,
                                sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Theatre.vote) */
    const int rank = scenes_rank();
    *most = rank + 0.5;
    *all = rank == 0;
    *product = (struct sidl_dcomplex){0, 2};
    *least = new_longs(2, 3, LONGS(rank, -rank));
    *who = repeated('v', rank + 1);
    return rank + 1;
    /* DO-NOT-DELETE splicer.end(stage.Theatre.vote) */
}
