/* The C client: plays the scenes of scenes.txt. The comments of stage.sidl say what each method does. */
#include <stdio.h>

#include "audience.h"
#include "common.h"

static struct {
    bool is_local;
    int rank;
    int servers;     /* the server's number of ranks */
    int first, last; /* this rank's block of 1..6 */
} here;
static stage_Values values;
static stage_Theatre theatre;
static stage_Grid grid;

#define CALL_SCALAR(name, type, drop)                                                                        \
    do {                                                                                                     \
        type a = sample_##name(X);                                                                           \
        type b;                                                                                              \
        type c = sample_##name(Y);                                                                           \
        type result = stage_Values_do##name(values, a, &b, &c, OK);                                          \
        CHECK(is_##name(b, Y) && is_##name(c, X) && is_##name(result, X));                                   \
        drop(a);                                                                                             \
        drop(b);                                                                                             \
        drop(c);                                                                                             \
        drop(result);                                                                                        \
    } while (0)

static void scalars(void)
{
    CALL_SCALAR(Bool, sidl_bool, (void));
    CALL_SCALAR(Char, char, (void));
    CALL_SCALAR(Int, int32_t, (void));
    CALL_SCALAR(Long, int64_t, (void));
    CALL_SCALAR(Float, float, (void));
    CALL_SCALAR(Double, double, (void));
    CALL_SCALAR(Fcomplex, struct sidl_fcomplex, (void));
    CALL_SCALAR(Dcomplex, struct sidl_dcomplex, (void));
    CALL_SCALAR(Opaque, void *, (void));
    CALL_SCALAR(String, char *, free);
    CALL_SCALAR(Mood, enum stage_Mood__enum, (void));
}

static void structs(void)
{
    struct stage_Point__data p = sample_Point(X), q, r = sample_Point(Y);
    CHECK(is_Point(stage_Values_doPoint(values, &p, &q, &r, OK), X) && is_Point(q, Y) && is_Point(r, X));

    struct stage_Record__data a = new_record(1), b, c = new_record(2);
    struct stage_Record__data result = stage_Values_doRecord(values, &a, &b, &c, OK);
    CHECK(is_record(&a, 1) && is_record(&b, 3) && is_record(&c, 4) && is_record(&result, 0));
    stage_Record__destroy(&a, OK);
    stage_Record__destroy(&b, OK);
    stage_Record__destroy(&c, OK);
    stage_Record__destroy(&result, OK);

    struct stage_Packet__data given = {{1, 2, 3}, 2, (double[]){0.5, 1.5}};
    struct stage_Packet__data changed = {{4, 5, 6}, 3, (double[]){2.5, 3.5, 4.5}};
    stage_Values_doPacket(values, &given, &changed, OK);
    CHECK(changed.n == 3);
    for (int i = 0; i < 3; i++)
        CHECK(changed.fixed[i] == -(4 + i) && changed.items[i] == -(2.5 + i));
}

#define CALL_ARRAY(name, prefix, method)                                                                     \
    do {                                                                                                     \
        struct prefix##__array *a = new_pair_##name(-1, X), *b, *c = new_pair_##name(5, Y);                  \
        struct prefix##__array *result = stage_Values_##method(values, a, &b, &c, OK);                       \
        CHECK(is_pair_##name(b, 2, Y) && is_pair_##name(c, 5, X) && is_pair_##name(result, -4, X));          \
        release_array(a);                                                                                    \
        release_array(b);                                                                                    \
        release_array(c);                                                                                    \
        release_array(result);                                                                               \
    } while (0)

static void arrays(void)
{
    CALL_ARRAY(Bool, sidl_bool, doBools);
    CALL_ARRAY(Char, sidl_char, doChars);
    CALL_ARRAY(Int, sidl_int, doInts);
    CALL_ARRAY(Long, sidl_long, doLongs);
    CALL_ARRAY(Float, sidl_float, doFloats);
    CALL_ARRAY(Double, sidl_double, doDoubles);
    CALL_ARRAY(Fcomplex, sidl_fcomplex, doFcomplexes);
    CALL_ARRAY(Dcomplex, sidl_dcomplex, doDcomplexes);
    CALL_ARRAY(Opaque, sidl_opaque, doOpaques);
    CALL_ARRAY(String, sidl_string, doStrings);
    CALL_ARRAY(Mood, stage_Mood, doMoods);
    CALL_ARRAY(Prop, stage_props_Prop, doProps);
}

/* Each array is given in the order that the method does not declare. */
static void orders(void)
{
    struct sidl_int__array *a = new_table(sidl_column_major_order), *b = new_table(sidl_row_major_order);
    struct sidl_int__array *c = new_table(sidl_column_major_order), *d;
    struct sidl_int__array *result = stage_Values_orders(values, a, b, &c, &d, OK);
    CHECK(is_table(c, -1) && is_table(d, 1) && is_table(result, 1));
    CHECK(sidl_int__array_isColumnOrder(d) && sidl_int__array_isRowOrder(result));
    release_array(a);
    release_array(b);
    release_array(c);
    release_array(d);
    release_array(result);
}

static void dimensions(void)
{
    /* The cube is a section: every other element of this, in its first dimension. */
    double memory[4 * 3 * 2] = {0};
    struct sidl_double__array *cube =
        sidl_double__array_borrow(memory, 3, INTS(1, 0, -2), INTS(2, 2, -1), INTS(2, 4, 12));
    struct sidl_long__array *deep =
        sidl_long__array_createCol(7, INTS(1, 2, 3, 4, 5, 6, 7), INTS(2, 2, 3, 4, 5, 6, 9));
    struct sidl_bool__array *flags = sidl_bool__array_createCol(2, INTS(2, -1), INTS(3, 1));
    struct sidl_string__array *words;
    for (int i = 1; i <= 2; i++) {
        for (int j = 0; j <= 2; j++) {
            for (int k = -2; k <= -1; k++)
                sidlArrayElem3(cube, i, j, k) = 100 * i + 10 * j + k;
            sidlArrayElem7(deep, i, 2, 3, 4, 5, 6, 7 + j) = 10 * i + 7 + j;
        }
    }
    for (int i = 2; i <= 3; i++)
        for (int j = -1; j <= 1; j++)
            sidlArrayElem2(flags, i, j) = i + j == 2;

    stage_Values_dimensions(values, cube, &deep, &flags, &words, OK);
    for (int i = 1; i <= 2; i++)
        for (int k = 7; k <= 9; k++)
            CHECK(sidl_long__array_get7(deep, i, 2, 3, 4, 5, 6, k) == -(10 * i + k));
    CHECK(has_bounds(words, 0, 2, 3) && has_bounds(words, 1, -1, 1));
    for (int i = 2; i <= 3; i++) {
        for (int j = -1; j <= 1; j++) {
            CHECK(sidl_bool__array_get2(flags, i, j) == (i + j != 2));
            CHECK(take_text(sidl_string__array_get2(words, i, j), &"wwww"[4 - i - j]));
        }
    }
    release_array(cube);
    release_array(deep);
    release_array(flags);
    release_array(words);
}

static void hollow(void)
{
    struct sidl_int__array *a = sidl_int__array_create1d(0), *c, *d;
    CHECK(!stage_Values_hollow(values, a, NULL, &c, &d, OK));
    CHECK(c && sidlLength(c, 0) == 0 && !d);
    release_array(a);
    release_array(c);
}

static void grow(void)
{
    struct sidl_int__array *numbers = new_ints(5, 6, INTS(1, 2));
    struct sidl_string__array *words = sidl_string__array_createCol(1, INTS(5), INTS(6));
    sidl_string__array_set1(words, 5, "a");
    sidl_string__array_set1(words, 6, "b");
    stage_Values_grow(values, &numbers, &words, OK);
    CHECK(are_ints(numbers, 4, 6, INTS(0, 1, 2)) && has_bounds(words, 0, 5, 7));
    CHECK(take_text(sidl_string__array_get1(words, 5), "a"));
    CHECK(take_text(sidl_string__array_get1(words, 6), "b"));
    CHECK(take_text(sidl_string__array_get1(words, 7), "longer"));
    release_array(numbers);
    release_array(words);
}

static void anything(void)
{
    struct sidl_int__array *a = new_table(sidl_column_major_order);
    struct sidl__array *b;
    stage_Values_anything(values, sidl_array_cast(a), &b, OK);
    CHECK(sidl__array_type(b) == sidl_double_array && sidl__array_dimen(b) == 1);
    CHECK(are_doubles((struct sidl_double__array *)b, 7, 8, DOUBLES(0.5, 1.5)));
    release_array(a);
    release_array(b);
}

static void rarrays(void)
{
    CHECK(stage_Values_dot(values, (double[]){1, 2, 3}, (double[]){4, 5, 6}, 3, OK) == 32);

    double a[2 * 3] = {1, 2, 3, 4, 5, 6};
    float b[2 * 3] = {1, 1, 2, 2, 3, 3};
    stage_Values_blend(values, 2, a, b, (int32_t[]){0, 0, 10, 0, 100}, 3, OK);
    for (int i = 0; i < 6; i++)
        CHECK(a[i] == DOUBLES(11, 102, 23, 204, 35, 306)[i]);
}

static void overloads(void)
{
    CHECK(stage_Values_add(values, 2, 3, OK) == 5);
    CHECK(stage_Values_addReals(values, 2, 3, OK) == 5.5);
    CHECK(take_text(stage_Values_addText(values, "up", "stage", OK), "upstage"));
    CHECK(take_text(stage_Values_addText(values, "", "", OK), ""));
}

static void statics(void)
{
    CHECK(stage_props_Prop_alive(OK) == 0);
    stage_props_Prop plain = stage_props_Prop__create(OK), five = stage_props_Prop_holding(5, OK);
    CHECK(stage_props_Prop_getValue(plain, OK) == 7 && stage_props_Prop_getValue(five, OK) == 5);
    CHECK(stage_props_Prop_alive(OK) == 2);
    release(plain);
    release(five);
    CHECK(stage_props_Prop_alive(OK) == 0);
}

static void inheritance(void)
{
    stage_Named named = stage_Theatre_hire(theatre, OK);
    CHECK(take_text(stage_Named_name(named, OK), "actor/player"));
    CHECK(stage_Named_isType(named, "stage.Player", OK) && !stage_Named_isType(named, "stage.Grid", OK));
    CHECK(!stage_Listener__cast(named, OK) && !stage_Grid__cast(named, OK));

    stage_Player player = stage_Player__cast(named, OK);
    CHECK(stage_Player_lines(player, OK) == 3);
    CHECK(take_text(stage_Player_describe(player, OK), "actor/player:3"));
    CHECK(take_text(stage_Theatre_introduce(theatre, player, OK), "actor/player:3"));

    /* Each client rank has a home rank of its own, and so its own total. */
    stage_Counter counter = stage_Counter__cast(named, OK);
    stage_Diary diary = stage_Diary__cast(counter, OK);
    stage_Actor actor = stage_Actor__cast(diary, OK);
    CHECK(stage_Counter_put(counter, 5, OK) == 105);
    CHECK(stage_Diary_put(diary, "abc", OK) == 108);
    CHECK(stage_Actor_putAmount(actor, 2, OK) == 110);
    CHECK(stage_Actor_putText(actor, "d", OK) == 111);
    CHECK(take_text(stage_Actor_describe(actor, OK), "actor/player:3"));
    CHECK(stage_Actor_isSame(actor, (sidl_BaseInterface)named, OK));
    release(named);
    release(player);
    release(counter);
    release(diary);
    release(actor);
}

static void understudy(void)
{
    audience_Understudy extra = audience_Understudy__create(OK);
    CHECK(take_text(audience_Understudy_name(extra, OK), "understudy/actor/player"));
    CHECK(take_text(stage_Theatre_introduce(theatre, (stage_Player)extra, OK), "understudy/actor/player:4"));
    CHECK(audience_Understudy_putAmount(extra, 1, OK) == 101);
    release(extra);
}

/* A release reaches the server in its own time. */
static void await_props(int count)
{
    const double deadline = MPI_Wtime() + 30;
    while (stage_Theatre_propsAlive(theatre, OK) != count)
        CHECK(!here.is_local && MPI_Wtime() < deadline);
}

static void objects(void)
{
    await_props(0);
    stage_props_Prop a = stage_Theatre_make(theatre, 1, OK), b, c = stage_Theatre_make(theatre, 5, OK);
    CHECK(stage_props_Prop__isRemote(a, OK) == !here.is_local);
    await_props(2);
    stage_props_Prop result = stage_Theatre_shift(theatre, a, &b, &c, OK);
    CHECK(stage_props_Prop_isSame(result, (sidl_BaseInterface)a, OK));
    CHECK(stage_props_Prop_getValue(b, OK) == 5 && stage_props_Prop_getValue(c, OK) == 2);
    await_props(3);
    release(a);
    release(b);
    release(result);
    await_props(1);

    CHECK(!stage_Theatre_shift(theatre, NULL, &b, &c, OK));
    CHECK(stage_props_Prop_getValue(b, OK) == 2 && !c);
    release(b);
    CHECK(!stage_Theatre_shift(theatre, NULL, &b, &c, OK) && !b && !c);
    await_props(0);
}

static void copies(void)
{
    stage_props_Prop mine = stage_props_Prop_holding(4, OK);
    stage_props_Prop twice = stage_Theatre_duplicate(theatre, mine, OK);
    CHECK(!stage_props_Prop__isRemote(twice, OK) && stage_props_Prop_getValue(twice, OK) == 8);
    release(mine);
    release(twice);
}

static int code_of(sidl_BaseInterface thrown)
{
    stage_Flop flop = stage_Flop__cast(thrown, OK);
    CHECK(flop != NULL);
    const int code = stage_Flop_getCode(flop, OK);
    release(flop);
    return code;
}

static void exceptions(void)
{
    sidl_BaseInterface ex;
    stage_Theatre_refuse(theatre, &ex);
    CHECK(SIDL_CATCH(ex, "sidl.PreViolation") && !SIDL_CATCH(ex, "stage.Mishap"));
    CHECK(has_note(ex, "too early"));
    release(ex);

    char *text = NULL, *kept = sidl_String_strdup("kept");
    struct sidl_int__array *numbers = NULL;
    stage_props_Prop prop = NULL;
    stage_Theatre_stumble(theatre, &text, &numbers, &prop, &kept, &ex);
    CHECK(SIDL_CATCH(ex, "stage.Flop") && SIDL_CATCH(ex, "stage.Mishap") && has_note(ex, "flop"));
    CHECK(code_of(ex) == (here.is_local ? 40 : 41));
    CHECK(take_text(kept, "kept") && !text && !numbers && !prop);
    if (!here.is_local) {
        CHECK(prmi_cause_count(ex) == 2);
        for (int i = 0; i < 2; i++) {
            int rank;
            CHECK(code_of(prmi_cause(ex, i, &rank)) == 41 + i && rank == 1 + i);
        }
    }
    release(ex);
    await_props(0);
}

static void callbacks(void)
{
    sidl_BaseInterface ex;
    audience_Fan fan = audience_Fan__create(OK);
    CHECK(stage_Theatre_perform(theatre, (stage_Listener)fan, "bravo", false, OK) == 5);
    CHECK(stage_Theatre_perform(theatre, (stage_Listener)fan, "bad", true, OK) == -1);
    stage_Theatre_perform(theatre, (stage_Listener)fan, "bad", false, &ex);
    CHECK(SIDL_CATCH(ex, "audience.Boo") && SIDL_CATCH(ex, "stage.Mishap") && has_note(ex, "boo"));
    CHECK(audience_Fan_getHeard(fan, OK) == 3);
    release(ex);
    release(fan);
}

static void nonblocking(void)
{
    sidl_BaseInterface ex;
    char *text;
    struct sidl_int__array *b, *c = new_ints(5, 6, INTS(1, 2));
    sidl_rmi_Ticket good = stage_Theatre_later_send(theatre, 10, c, OK);
    sidlArrayElem1(c, 5) = -99; /* the call has its own copy */
    sidl_rmi_Ticket bad = stage_Theatre_later_send(theatre, -1, c, OK);

    sidl_rmi_Ticket_block(good, OK);
    CHECK(sidl_rmi_Ticket_test(good, OK));
    CHECK(stage_Theatre_later_recv(theatre, good, &text, &b, &c, OK) == 11);
    CHECK(take_text(text, "later") && are_ints(b, 2, 3, INTS(10, 20)) && are_ints(c, 5, 6, INTS(11, 12)));
    release_array(b);
    /* The plain form waits. */
    CHECK(stage_Theatre_later(theatre, 1, &text, &b, &c, OK) == 2);
    CHECK(take_text(text, "later") && are_ints(b, 2, 3, INTS(1, 2)) && are_ints(c, 5, 6, INTS(12, 13)));
    release_array(b);

    stage_Theatre_later_recv(theatre, bad, &text, &b, &c, &ex);
    CHECK(SIDL_CATCH(ex, "stage.Mishap") && has_note(ex, "negative"));
    release(ex);
    release_array(c);
    release(good);
    release(bad);
}

static void oneway(void)
{
    sidl_BaseInterface ex;
    struct sidl_int__array *amounts = new_ints(1, 2, INTS(0, 10));
    for (int i = 1; i <= 3; i++) {
        sidlArrayElem1(amounts, 1) = i;
        stage_Theatre_post(theatre, amounts, OK);
    }
    prmi_flush(theatre, OK);
    CHECK(stage_Theatre_getTotal(theatre, OK) == 36);

    sidlArrayElem1(amounts, 1) = -1;
    stage_Theatre_post(theatre, amounts, OK);
    prmi_flush(theatre, &ex);
    CHECK(SIDL_CATCH(ex, "stage.Mishap"));
    CHECK(stage_Theatre_getTotal(theatre, OK) == 36);
    release(ex);
    release_array(amounts);
}

/* Client ranks 0 and 1 have server ranks 0 and 1 as their homes. */
static void independent(void)
{
    CHECK(here.is_local || prmi_peer_size(theatre) == 3);
    for (int i = 0; i <= here.rank; i++)
        CHECK(stage_Theatre_home(theatre, 4 + here.rank, OK) == 40 + 11 * here.rank);
    sidl_rmi_Ticket ticket = stage_Theatre_home_send(theatre, 7, OK);
    CHECK(stage_Theatre_home_recv(theatre, ticket, OK) == 70 + here.rank);
    release(ticket);
}

static void reductions(void)
{
    double most;
    sidl_bool all;
    struct sidl_dcomplex product;
    struct sidl_long__array *least;
    char *who;
    CHECK(stage_Theatre_vote(theatre, &most, &all, &product, &least, &who, OK) == (here.is_local ? 1 : 6));
    CHECK(most == here.servers - 0.5 && all == here.is_local && take_text(who, "v"));
    CHECK(product.real == 0 && product.imaginary == (here.is_local ? 2 : -8));
    CHECK(are_longs(least, 2, 3, LONGS(0, 1 - here.servers)));
    release_array(least);
}

/* Those rows of the field. */
static struct sidl_double__array *new_rows(int first, int last)
{
    struct sidl_double__array *u = sidl_double__array_createCol(2, INTS(first, 2), INTS(last, 5));
    fill_field(u);
    return u;
}

/* This rank's block of the global array (1:6) with the elements i. */
static struct sidl_double__array *new_ramp(void)
{
    return new_doubles(here.first, here.last, &DOUBLES(1, 2, 3, 4, 5, 6)[here.first - 1]);
}

static void layouts(void)
{
    struct sidl_double__array *u = new_rows(here.first, here.last), *whole;
    CHECK(stage_Grid_load(grid, u, OK) == 24);
    stage_Grid_fetch(grid, &whole, OK);
    CHECK(has_bounds(whole, 0, 1, 6) && is_field(whole, 1));
    stage_Grid_negate(grid, &u, OK);
    CHECK(has_bounds(u, 0, here.first, here.last) && is_field(u, -1));

    fill_field(u);
    sidl_rmi_Ticket ticket = stage_Grid_negate_send(grid, u, OK);
    stage_Grid_negate_recv(grid, ticket, &u, OK);
    CHECK(has_bounds(u, 0, here.first, here.last) && is_field(u, -1));
    release(ticket);
    release_array(u);
    release_array(whole);

    struct sidl_int__array *squares = stage_Grid_squares(grid, 4, OK);
    CHECK(are_ints(squares, 1, 4, INTS(1, 4, 9, 16)));
    release_array(squares);

    /* Rank 0 has one element, and rank 1 three. */
    double x[3] = {1, 2, 3};
    const int n = 1 + 2 * here.rank;
    CHECK(stage_Grid_stretch(grid, x, n, 2, OK) == (here.is_local ? 1 : 4));
    for (int i = 0; i < 3; i++)
        CHECK(x[i] == (i < n ? 2 : 1) * (i + 1));
}

static void cyclic(void)
{
    const int first = here.first;
    struct sidl_long__array *v = new_longs(first, first + 2, LONGS(first, first + 1, first + 2));
    stage_Grid_deal(grid, &v, OK);
    CHECK(are_longs(v, first, first + 2, LONGS(100 * first, 100 * first + 101, 100 * first + 202)));
    release_array(v);
}

static void tangent(void)
{
    struct sidl_double__array *x = new_ramp();
    struct sidl_double__array *x_tl = new_doubles(here.first, here.last, DOUBLES(1, 1, 1, 1, 1, 1));
    double energy_tl;
    CHECK(stage_Grid_energy(grid, x, 2, OK) == 182);
    CHECK(stage_Grid_energy_tl(grid, x, 2, x_tl, 0.5, &energy_tl, OK) == 182);
    CHECK(energy_tl == 0.5 * 91 + 2 * 2 * 21);
    release_array(x);
    release_array(x_tl);
}

/* Takes the part over. NULL brings the default back. */
static void set_part(const char *argument, sidl_prmi_ParallelArrayPart part)
{
    prmi_set_part(grid, argument, part, OK);
    release(part);
}

/* This rank's rows, and a periodic halo of one row on each side. */
static sidl_prmi_ParallelArrayPart new_halo_part(void)
{
    sidl_prmi_ParallelArrayPart part = sidl_prmi_ParallelArrayPart__create(OK);
    sidl_prmi_ParallelArrayPart_setPart(part, 0, here.first, here.last, 1, OK);
    sidl_prmi_ParallelArrayPart_setPart(part, 1, 2, 5, 1, OK);
    sidl_prmi_ParallelArrayPart_setHalo(part, 0, 1, 1, OK);
    sidl_prmi_ParallelArrayPart_setPeriodic(part, 0, OK);
    return part;
}

/* The halo is not sent. */
static void load_with_halo(void)
{
    struct sidl_double__array *u = new_rows(here.first - 1, here.last + 1);
    for (int j = 2; j <= 5; j++)
        sidlArrayElem2(u, here.first - 1, j) = sidlArrayElem2(u, here.last + 1, j) = -99;
    set_part("load.u", new_halo_part());
    CHECK(stage_Grid_load(grid, u, OK) == 24);
    set_part("load.u", NULL);
    release_array(u);
}

/* Rank 0 asks for the squares of 6 and 1, and rank 1 for those of 5 and 2. */
static void receive_indices(void)
{
    const int a = 6 - here.rank, b = 1 + here.rank;
    struct sidl_long__array *indices = new_longs(0, 1, LONGS(a, b));
    sidl_prmi_ParallelArrayPart part = sidl_prmi_ParallelArrayPart__create(OK);
    sidl_prmi_ParallelArrayPart_setPartToIndices(part, 0, indices, OK);
    set_part("squares._retval", part);
    struct sidl_int__array *squares = stage_Grid_squares(grid, 6, OK);
    CHECK(are_ints(squares, 1, 2, INTS(a * a, b * b)));
    set_part("squares._retval", NULL);
    release_array(indices);
    release_array(squares);
}

/* The global array is [1, 2, fill, 1, 2, fill]. */
static void give_boxes(void)
{
    struct sidl_long__array *lower = new_longs(0, 0, LONGS(3 * here.rank));
    struct sidl_long__array *upper = new_longs(0, 0, LONGS(3 * here.rank + 1));
    struct sidl_long__array *at = new_longs(0, 0, LONGS(1));
    struct sidl_double__array *x = new_doubles(0, 2, DOUBLES(-99, 1, 2));
    sidl_prmi_ParallelArrayPart part = sidl_prmi_ParallelArrayPart__create(OK);
    sidl_prmi_ParallelArrayPart_addBox(part, lower, upper, at, OK);
    sidl_prmi_ParallelArrayPart_setBounds(part, 0, 0, 5, OK);
    sidl_prmi_ParallelArrayPart_setFill(part, 100, OK);
    set_part("moment.x", part);
    CHECK(stage_Grid_moment(grid, x, OK) == 1 + 4 + 300 + 4 + 10 + 600);
    set_part("moment.x", NULL);
    release_array(lower);
    release_array(upper);
    release_array(at);
    release_array(x);
}

static void client_parts(void)
{
    load_with_halo();
    receive_indices();
    give_boxes();
}

/* Fetches into the first five rows of a local array of six, with a halo, and with the middle row masked. */
static void own_memory(void)
{
    double memory[6 * 4];
    for (int i = 0; i < 6 * 4; i++)
        memory[i] = -99;
    struct sidl_double__array *mine =
        sidl_double__array_borrow(memory, 2, INTS(0, 0), INTS(4, 3), INTS(1, 6));
    struct sidl_bool__array *mask =
        sidl_bool__array_create1dInit(5, (const sidl_bool[]){true, true, false, true, true});
    sidl_prmi_ParallelArrayPart part = new_halo_part();
    sidl_prmi_ParallelArrayPart_setMask(part, 0, sidl_array_cast(mask), OK);
    set_part("fetch.u", part);

    struct sidl_double__array *u;
    prmi_receive_into(grid, "fetch.u", sidl_array_cast(mine), OK);
    stage_Grid_fetch(grid, &u, OK);
    CHECK(u == mine);
    const int32_t rows[2][6] = {{6, 1, 0, 3, 4, 0}, {3, 4, 0, 6, 1, 0}}; /* 0: not written */
    for (int i = 0; i < 6; i++) {
        const int row = rows[here.rank][i];
        for (int j = 0; j < 4; j++)
            CHECK(memory[i + 6 * j] == (row ? 10 * row + j + 2 : -99));
    }
    set_part("fetch.u", NULL);
    release_array(u);
    release_array(mine);
    release_array(mask);
}

static void server_parts(void)
{
    struct sidl_double__array *h = new_ramp(), *p;
    stage_Grid_smooth(grid, &h, OK);
    CHECK(are_doubles(h, here.first, here.last, &DOUBLES(8, 4, 6, 8, 10, 6)[here.first - 1]));
    release_array(h);

    const int first = 3 * here.rank;
    struct sidl_int__array *k = new_ints(first, first + 2, INTS(100 + first, 101 + first, 102 + first));
    CHECK(stage_Grid_pick(grid, k, OK) == 615);
    release_array(k);

    stage_Grid_patches(grid, &p, OK);
    CHECK(has_bounds(p, 0, 0, 5) && has_bounds(p, 1, 0, 1));
    for (int i = 0; i <= 5; i++)
        for (int j = 0; j <= 1; j++)
            CHECK(sidlArrayElem2(p, i, j) == (i % 2 ? -1 : 10 * i + j));
    release_array(p);
}

static void records(void)
{
    /* Rank 0 has three records, and rank 1 one. */
    const int count = 3 - 2 * here.rank;
    struct sidl_float__array *x = sidl_float__array_createCol(2, INTS(1, 1), INTS(count, 2)), *y;
    for (int i = 1; i <= count; i++) {
        sidlArrayElem2(x, i, 1) = (float)i;
        sidlArrayElem2(x, i, 2) = (float)(10 + 10 * here.rank);
    }
    stage_Grid_rowSums(grid, x, &y, OK);
    CHECK(has_bounds(y, 0, 1, count));
    for (int i = 1; i <= count; i++)
        CHECK(sidlArrayElem1(y, i) == (float)(i + 10 + 10 * here.rank));
    release_array(x);
    release_array(y);

    struct sidl_int__array *owner = new_ints(1, 3, INTS(2, here.rank, 4));
    struct sidl_long__array *id = new_longs(1, 3, LONGS(1, 2, 3));
    stage_Grid_route(grid, owner, &id, OK);
    CHECK(are_longs(id, 1, 3, here.is_local ? LONGS(1, 2, 3) : LONGS(201, 100 * here.rank + 2, 103)));
    release_array(owner);
    release_array(id);
}

/* Target t is the mean of sources 3t and 3t + 2 of the ramp, and rank t gives its links: (1:2) = [2, 5]. */
static void weights(void)
{
    const int t = here.rank;
    struct sidl_long__array *targets = new_longs(0, 1, LONGS(t, t));
    struct sidl_long__array *sources = new_longs(0, 1, LONGS(3 * t, 3 * t + 2));
    struct sidl_double__array *halves = new_doubles(0, 1, DOUBLES(0.5, 0.5)), *x = new_ramp();
    struct sidl_long__array *six = new_longs(0, 0, LONGS(6)), *two = new_longs(0, 0, LONGS(2));
    sidl_prmi_Weights map = sidl_prmi_Weights_fromLinks(targets, sources, halves, OK);
    sidl_prmi_Weights_setShapes(map, six, two, OK);
    sidl_prmi_ParallelArrayPart part = sidl_prmi_ParallelArrayPart__create(OK);
    sidl_prmi_ParallelArrayPart_setWeights(part, 0, 1, map, OK);
    set_part("moment.x", part);
    CHECK(stage_Grid_moment(grid, x, OK) == 2 * 2 + 3 * 5);
    set_part("moment.x", NULL);
    release(map);
    release_array(targets);
    release_array(sources);
    release_array(halves);
    release_array(x);
    release_array(six);
    release_array(two);
}

/* Each rank has a group of its own: two of the server's Props, of values 1 and 2, and a local one of 3. */
static void groups(void)
{
    stage_props_Prop members[3];
    sidl_prmi_Group group = sidl_prmi_Group__create(OK);
    for (int i = 0; i < 3; i++) {
        members[i] = i < 2 ? stage_Theatre_make(theatre, i + 1, OK) : stage_props_Prop_holding(3, OK);
        sidl_prmi_Group_add(group, (sidl_BaseInterface)members[i], OK);
    }
    CHECK(sidl_prmi_Group_getSize(group, OK) == 3);

    double x[3] = {0.5, 1.5, 2.5};
    int32_t sums[3], most;
    prmi_group_call(group, "apply", OK, prmi_same(10), prmi_each(x, 3), prmi_gather(sums, 3));
    CHECK(x[0] == 0.5 && x[1] == 3 && x[2] == 7.5 && sums[0] == 11 && sums[1] == 12 && sums[2] == 13);
    prmi_group_call(group, "getValue", OK, prmi_reduce(PRMI_MAX, &most));
    CHECK(most == 3);

    char *labels[3];
    prmi_group_call(group, "label", OK, prmi_same("no. "), prmi_gather(labels, 3));
    CHECK(take_text(labels[0], "no. 1") && take_text(labels[1], "no. 2") && take_text(labels[2], "no. 3"));

    struct sidl_double__array *v = new_doubles(1, 2, DOUBLES(1, 0.5)), *total;
    prmi_group_call(group, "scaled", OK, prmi_same(v), prmi_reduce(PRMI_SUM, &total));
    CHECK(are_doubles(total, 1, 2, DOUBLES(6, 3)));
    release_array(v);
    release_array(total);
    release(group);
    for (int i = 0; i < 3; i++)
        release(members[i]);
}

/* A server of two ranks beside that of three, under the same names. */
static void jobs(void)
{
    struct sidl_string__array *command = sidl_string__array_create1d(2);
    sidl_string__array_set1(command, 0, getenv("SCENES_JOB"));
    sidl_string__array_set1(command, 1, "two words");
    sidl_prmi_Job job = sidl_prmi_Job__create(OK);
    sidl_prmi_Job_setRanks(job, 2, OK);
    sidl_prmi_Job_setMemoryPerRank(job, 1 << 20, OK);
    sidl_prmi_Job_start(job, command, OK);
    release_array(command);

    sidl_BaseInterface object = sidl_prmi_Job_connect(job, "theatre", OK);
    stage_Theatre other = stage_Theatre__cast(object, OK);
    CHECK(prmi_peer_size(other) == 2 && stage_Theatre_getTotal(other, OK) == 0);
    release(other);
    release(object);

    sidl_prmi_Job_stop(job, OK);
    CHECK(sidl_prmi_Job_wait(job, OK) == 143);
    sidl_BaseInterface thrown;
    CHECK(!sidl_prmi_Job_connect(job, "theatre", &thrown) && SIDL_CATCH(thrown, "sidl.prmi.JobException"));
    release(thrown);
    release(job);
}

enum place { BOTH, LOCAL, REMOTE };

static void play(void (*scene)(void), const char *name, enum place place)
{
    if (place == (here.is_local ? REMOTE : LOCAL))
        return;
    scene();
    CHECK(true);
    if (here.rank == 0)
        printf("%s\n", name);
    fflush(stdout);
}
#define PLAY(scene, place) play(scene, #scene, place)

void scenes_client(int is_local)
{
    here.is_local = is_local;
    here.rank = scenes_rank();
    here.servers = is_local ? 1 : 3;
    here.first = 1 + 3 * here.rank;
    here.last = is_local ? 6 : here.first + 2;
    values = is_local ? stage_Values__create(OK) : stage_Values__connectNamed("values", OK);
    theatre = is_local ? stage_Theatre__create(OK) : stage_Theatre__connectNamed("theatre", OK);
    grid = is_local ? stage_Grid__create(OK) : stage_Grid__connectNamed("grid", OK);

    PLAY(scalars, BOTH);
    PLAY(structs, BOTH);
    PLAY(arrays, BOTH);
    PLAY(orders, BOTH);
    PLAY(dimensions, BOTH);
    PLAY(hollow, BOTH);
    PLAY(grow, BOTH);
    PLAY(anything, BOTH);
    PLAY(rarrays, BOTH);
    PLAY(overloads, BOTH);
    PLAY(statics, LOCAL);
    PLAY(inheritance, BOTH);
    PLAY(understudy, LOCAL);
    PLAY(objects, BOTH);
    PLAY(copies, BOTH);
    PLAY(exceptions, BOTH);
    PLAY(callbacks, BOTH);
    PLAY(nonblocking, BOTH);
    PLAY(oneway, REMOTE);
    PLAY(independent, BOTH);
    PLAY(reductions, BOTH);
    PLAY(layouts, BOTH);
    PLAY(cyclic, REMOTE);
    PLAY(tangent, BOTH);
    PLAY(client_parts, REMOTE);
    PLAY(own_memory, REMOTE);
    PLAY(server_parts, REMOTE);
    PLAY(records, BOTH);
    PLAY(weights, REMOTE);
    PLAY(groups, BOTH);
    if (getenv("SCENES_JOB"))
        PLAY(jobs, REMOTE);

    release(values);
    release(theatre);
    release(grid);
    prmi_finalize(OK);
    CHECK(stage_props_Prop_alive(OK) == 0);
}
