/* tally server, and tally client CALLEES: calls with nothing but numbers take a shorter way than
 * others, and must do just the same. A proxy's first call of a method, and each nonblocking one, takes the
 * longer way on the caller. */
#include <prmi.h>
#include <sidl_dynamic.h>
#include <stdlib.h>
#include <string.h>

#include "tally_Sheet_Impl.h"
#include "tests/support/require.h"

#define EX sidl_BaseInterface *_ex
#define SELF SIDL_UNUSED tally_Sheet self

enum { ROUNDS = 4, NOTES = 5000, NOTES_PER_TEXT = 97 };

static sidl_BaseInterface ex;
static int rank, size;
static tally_Sheet sheet;
static int64_t notes;

struct sidl_dcomplex impl_tally_Sheet_mix(SELF, char c, double *d, int32_t *i, char *c2,
                                          struct sidl_fcomplex z, struct sidl_fcomplex *z2,
                                          struct sidl_dcomplex w, float *f, int64_t *l, EX)
{
    *_ex = NULL;
    *c2 = c;
    *z2 = z;
    *d *= 2;
    *i *= 2;
    *f *= 2;
    *l *= 2;
    return w;
}

double impl_tally_Sheet_share(SELF, double x, int32_t *highest, EX)
{
    *_ex = NULL;
    *highest = rank + 7;
    return (rank + 1) * x;
}

double impl_tally_Sheet_check(SELF, SIDL_UNUSED char c, double x, EX)
{
    *_ex = NULL;
    if (x < 0)
        sidl_raise(_ex, "sidl.PreViolation", "x is negative.");
    return x;
}

void impl_tally_Sheet_note(SELF, int64_t number, EX)
{
    *_ex = NULL;
    if (number != notes++)
        sidl_raise(_ex, "sidl.PreViolation", "a note is out of turn.");
}

void impl_tally_Sheet_noteText(tally_Sheet self, const char *number, EX)
{
    impl_tally_Sheet_note(self, strtol(number, NULL, 10), _ex);
}

int64_t impl_tally_Sheet_notes(SELF, EX)
{
    *_ex = NULL;
    return notes;
}

static bool threw(const char *text)
{
    sidl_BaseInterface ignored;
    char *note = ex ? sidl_BaseException_getNote((sidl_BaseException)ex, &ignored) : NULL;
    const bool has_text = note && strstr(note, text);
    free(note);
    SIDL_CLEAR(ex);
    return has_text;
}

static void all_kinds_of_numbers_go_there_and_back(int round)
{
    const struct sidl_fcomplex z = {1.5F, (float)round};
    const struct sidl_dcomplex w = {-2.25, round};
    double d = 0.1 + round;
    int32_t i = -100000 - round;
    float f = 0.75F;
    int64_t l = INT64_MAX / 2 - round;
    char c = 0;
    struct sidl_fcomplex z2;
    struct sidl_dcomplex w2;
    if (round == ROUNDS - 1) {
        sidl_rmi_Ticket ticket = tally_Sheet_mix_send(sheet, 'q', d, i, z, w, f, l, &ex);
        w2 = tally_Sheet_mix_recv(sheet, ticket, &d, &i, &c, &z2, &f, &l, &ex);
        sidl_rmi_Ticket_deleteRef(ticket, &(sidl_BaseInterface){NULL});
    } else {
        w2 = tally_Sheet_mix(sheet, 'q', &d, &i, &c, z, &z2, w, &f, &l, &ex);
    }
    REQUIRE(!ex && c == 'q' && d == 2 * (0.1 + round) && i == -200000 - 2 * round && f == 1.5F);
    REQUIRE(l == 2 * (INT64_MAX / 2 - round) && z2.real == z.real && z2.imaginary == z.imaginary);
    REQUIRE(w2.real == w.real && w2.imaginary == w.imaginary);
}

static void results_are_reduced(int callees)
{
    const int sum = callees * (callees + 1) / 2;
    int32_t highest = 0;
    REQUIRE(tally_Sheet_share(sheet, 3, &highest, &ex) == 3 * sum && !ex && highest == callees + 6);
    sidl_rmi_Ticket ticket = tally_Sheet_share_send(sheet, 5, &ex);
    highest = 0;
    REQUIRE(tally_Sheet_share_recv(sheet, ticket, &highest, &ex) == 5 * sum && !ex && highest == callees + 6);
    sidl_rmi_Ticket_deleteRef(ticket, &ex);
}

static void failures_are_raised(void)
{
    REQUIRE(tally_Sheet_check(sheet, 'a', 1, &ex) == 1 && !ex);
    REQUIRE(tally_Sheet_check(sheet, 'a', -1, &ex) == 0 && threw("x is negative"));
    tally_Sheet_check(sheet, 'a', rank, &ex);
    REQUIRE(size == 1 ? !ex : threw("argument 'x': caller ranks 0 and 1 give different values"));
}

/* They fill the window, so that caller ranks take different ways at the same call. */
static void oneway_calls_keep_their_order(void)
{
    const int64_t first = tally_Sheet_notes(sheet, &ex);
    for (int64_t number = first; number < first + NOTES && !ex; number++) {
        char text[32];
        snprintf(text, sizeof text, "%lld", (long long)number);
        if (number % NOTES_PER_TEXT == 0)
            tally_Sheet_noteText(sheet, text, &ex);
        else
            tally_Sheet_note(sheet, number, &ex);
    }
    REQUIRE(!ex);
    prmi_flush(sheet, &ex);
    REQUIRE(!ex);
    tally_Sheet_note(sheet, -1, &ex);
    REQUIRE(!ex && tally_Sheet_notes(sheet, &ex) == first + NOTES + 1);
    prmi_flush(sheet, &ex);
    REQUIRE(threw("a note is out of turn"));
}

static void call(int callees)
{
    sheet = tally_Sheet__connectNamed("sheet", &ex);
    REQUIRE(!ex);
    for (int round = 0; round < ROUNDS; round++) {
        all_kinds_of_numbers_go_there_and_back(round);
        results_are_reduced(callees);
        failures_are_raised();
    }
    oneway_calls_keep_their_order();
}

/* A loop that counts its calls stops in the middle of a stream. */
static void serve(void)
{
    sheet = tally_Sheet__create(&ex);
    prmi_publish(sheet, "sheet", &ex);
    while (!ex && notes < NOTES / 2)
        prmi_serve_calls(sheet, 1, &ex);
    REQUIRE(!ex && notes == NOTES / 2);
    prmi_serve_calls(sheet, 100, &ex);
    REQUIRE(!ex && notes == NOTES / 2 + 100);
    prmi_serve_clients(1, &ex);
}

int main(int argc, char **argv)
{
    REQUIRE(argc >= 2);
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(prmi_comm(), &rank);
    MPI_Comm_size(prmi_comm(), &size);
    if (strcmp(argv[1], "server") == 0)
        serve();
    else
        call((int)strtol(argv[2], NULL, 10));
    REQUIRE(!ex);
    tally_Sheet_deleteRef(sheet, &ex);
    prmi_finalize(&ex);
    REQUIRE(!ex);
    MPI_Finalize();
    return 0;
}
