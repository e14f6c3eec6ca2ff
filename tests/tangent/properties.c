/* Random tangent operations, compared with serial dual-number arithmetic. Every rank draws the same numbers,
 * so each knows what all hold. The numbers are small integers: results are exact, and zeros and ties are
 * common. */
#include "tests/support/random.h"
#include "tests/support/require.h"

#include <complex.h>
#include <math.h>
#include <prmi_tangent.h>
#include <stdlib.h>

enum { ROUNDS = 120, MAX_RANKS = 8, SPARE = 3, UNTOUCHED = 99 };

struct kind {
    MPI_Datatype datatype;
    bool is_complex;
    bool is_double;
};

struct dual {
    double complex value;
    double complex derivative;
};

/* One rank's variable, as a user holds it. */
struct variable {
    struct kind kind;
    void *values;
    void *derivatives;
};

struct round {
    struct kind kind;
    int count;
    bool active[MAX_RANKS];
    struct dual *held[MAX_RANKS];
};

static struct random dice;
static int rank;
static int size;

static void store(struct kind kind, void *array, int position, double complex number)
{
    int parts = kind.is_complex ? 2 : 1;
    for (int part = 0; part < parts; part++) {
        double x = part ? cimag(number) : creal(number);
        if (kind.is_double) {
            ((double *)array)[position * parts + part] = x;
        } else {
            ((float *)array)[position * parts + part] = (float)x;
        }
    }
}

static double complex load(struct kind kind, const void *array, int position)
{
    if (kind.is_complex) {
        return kind.is_double ? ((const double complex *)array)[position]
                              : ((const float complex *)array)[position];
    }
    return kind.is_double ? ((const double *)array)[position] : ((const float *)array)[position];
}

static double complex draw_number(struct kind kind)
{
    double real = (double)random_between(&dice, -2, 2);
    return kind.is_complex ? real + (double)random_between(&dice, -2, 2) * (double complex)I : real;
}

static struct round draw_round(void)
{
    const struct kind kinds[] = {
        {MPI_FLOAT, false, false},          {MPI_DOUBLE, false, true},
        {MPI_REAL, false, false},           {MPI_DOUBLE_PRECISION, false, true},
        {MPI_C_FLOAT_COMPLEX, true, false}, {MPI_C_DOUBLE_COMPLEX, true, true},
        {MPI_COMPLEX, true, false},         {MPI_DOUBLE_COMPLEX, true, true},
    };
    struct round round = {.kind = kinds[random_below(&dice, sizeof kinds / sizeof *kinds)]};
    round.count = (int)random_between(&dice, 0, random_one_in(&dice, 10) ? 20000 : 40);
    for (int holder = 0; holder < size; holder++) {
        round.active[holder] = !random_one_in(&dice, 4);
        round.held[holder] = calloc((size_t)round.count + 1, sizeof(struct dual));
        REQUIRE(round.held[holder]);
        for (int i = 0; i < round.count; i++) {
            round.held[holder][i].value = draw_number(round.kind);
            round.held[holder][i].derivative = round.active[holder] ? draw_number(round.kind) : 0;
        }
    }
    return round;
}

/* Holds `duals`, if given, and UNTOUCHED after them. */
static struct variable make_variable(const struct round *round, const struct dual *duals)
{
    size_t length = (size_t)round->count + SPARE;
    struct variable variable = {round->kind, calloc(length, sizeof(double complex)),
                                round->active[rank] ? calloc(length, sizeof(double complex)) : NULL};
    REQUIRE(variable.values);
    for (int i = 0; i < round->count + SPARE; i++) {
        struct dual dual = duals && i < round->count ? duals[i] : (struct dual){UNTOUCHED, UNTOUCHED};
        store(round->kind, variable.values, i, dual.value);
        if (variable.derivatives) {
            store(round->kind, variable.derivatives, i, dual.derivative);
        }
    }
    return variable;
}

static void check_and_free(struct variable variable, int count, const struct dual *duals)
{
    for (int i = 0; i < count + SPARE; i++) {
        struct dual dual = duals && i < count ? duals[i] : (struct dual){UNTOUCHED, UNTOUCHED};
        REQUIRE(load(variable.kind, variable.values, i) == dual.value);
        REQUIRE(!variable.derivatives || load(variable.kind, variable.derivatives, i) == dual.derivative);
    }
    free(variable.values);
    free(variable.derivatives);
}

/* Each rank sends to the next, into a longer receive, with any mix of blocking and nonblocking ends. */
static void try_ring(const struct round *round)
{
    int next = (rank + 1) % size;
    int previous = (rank + size - 1) % size;
    int tag = (int)random_between(&dice, 0, 32767);
    bool wild = random_one_in(&dice, 2);
    int source = wild ? MPI_ANY_SOURCE : previous;
    int wanted_tag = wild ? MPI_ANY_TAG : tag;
    int64_t blocking_end = random_between(&dice, 0, 2);
    MPI_Datatype type = round->kind.datatype;
    struct variable out = make_variable(round, round->held[rank]);
    struct variable in = make_variable(round, NULL);
    MPI_Request sending = MPI_REQUEST_NULL;
    MPI_Request receiving = MPI_REQUEST_NULL;
    MPI_Status status;
    int room = round->count + SPARE;

    if (blocking_end != 0) {
        REQUIRE(!prmi_irecv_tl(in.values, room, type, source, wanted_tag, MPI_COMM_WORLD, &receiving,
                               in.derivatives));
    }
    if (blocking_end == 1) {
        REQUIRE(!prmi_send_tl(out.values, round->count, type, next, tag, MPI_COMM_WORLD, out.derivatives));
    } else {
        REQUIRE(!prmi_isend_tl(out.values, round->count, type, next, tag, MPI_COMM_WORLD, &sending,
                               out.derivatives));
    }
    if (blocking_end == 0) {
        REQUIRE(!prmi_recv_tl(in.values, room, type, source, wanted_tag, MPI_COMM_WORLD, &status,
                              in.derivatives));
    } else {
        MPI_Wait(&receiving, &status);
    }
    MPI_Wait(&sending, MPI_STATUS_IGNORE);

    int received;
    MPI_Get_count(&status, type, &received);
    REQUIRE(received == 2 * round->count && status.MPI_SOURCE == previous && status.MPI_TAG == tag);
    check_and_free(in, round->count, round->held[previous]);
    check_and_free(out, round->count, round->held[rank]);
}

static void try_broadcast(const struct round *round)
{
    int root = (int)random_between(&dice, 0, size - 1);
    struct variable variable = make_variable(round, round->held[rank]);
    REQUIRE(!prmi_bcast_tl(variable.values, round->count, round->kind.datatype, root, MPI_COMM_WORLD,
                           variable.derivatives));
    check_and_free(variable, round->count, round->held[root]);
}

static struct dual combine(MPI_Op op, struct dual a, struct dual b)
{
    if (op == MPI_SUM) {
        return (struct dual){a.value + b.value, a.derivative + b.derivative};
    }
    if (op == MPI_PROD) {
        return (struct dual){a.value * b.value, a.value * b.derivative + a.derivative * b.value};
    }
    bool second_wins = op == MPI_MIN ? creal(b.value) < creal(a.value) : creal(b.value) > creal(a.value);
    return second_wins ? b : a;
}

static struct dual *reduce_serially(const struct round *round, MPI_Op op)
{
    struct dual *result = calloc((size_t)round->count + 1, sizeof *result);
    REQUIRE(result);
    for (int i = 0; i < round->count; i++) {
        result[i] = round->held[0][i];
        for (int holder = 1; holder < size; holder++) {
            result[i] = combine(op, result[i], round->held[holder][i]);
        }
    }
    return result;
}

static void try_reduction(const struct round *round, bool to_all)
{
    const MPI_Op operations[] = {MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX};
    MPI_Op op = operations[random_below(&dice, round->kind.is_complex ? 2 : 4)];
    int root = (int)random_between(&dice, 0, size - 1);
    bool receives = to_all || rank == root;
    bool in_place = random_one_in(&dice, 2) && receives;
    struct variable terms = make_variable(round, round->held[rank]);
    struct variable result = make_variable(round, in_place ? round->held[rank] : NULL);
    const void *values = in_place ? MPI_IN_PLACE : terms.values;
    const void *derivatives = in_place ? NULL : terms.derivatives;
    if (to_all) {
        REQUIRE(!prmi_allreduce_tl(values, result.values, round->count, round->kind.datatype, op,
                                   MPI_COMM_WORLD, derivatives, result.derivatives));
    } else {
        REQUIRE(!prmi_reduce_tl(values, result.values, round->count, round->kind.datatype, op, root,
                                MPI_COMM_WORLD, derivatives, result.derivatives));
    }
    struct dual *expected = reduce_serially(round, op);
    check_and_free(result, round->count, receives ? expected : NULL);
    check_and_free(terms, round->count, round->held[rank]);
    free(expected);
}

/* More requests than the library keeps datatypes for. */
static void try_many_open_requests(void)
{
    enum { OPEN = 100 };
    double values[OPEN];
    double derivatives[OPEN];
    MPI_Request requests[OPEN];
    for (int i = 0; i < OPEN; i++) {
        REQUIRE(!prmi_irecv_tl(&values[i], 1, MPI_DOUBLE, 0, i, MPI_COMM_SELF, &requests[i],
                               &derivatives[OPEN - 1 - i]));
    }
    for (int i = 0; i < OPEN; i++) {
        REQUIRE(!prmi_send_tl(&(double){i}, 1, MPI_DOUBLE, 0, i, MPI_COMM_SELF, &(double){-i}));
    }
    for (int i = 0; i < OPEN; i++) {
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
        REQUIRE(values[i] == i && derivatives[OPEN - 1 - i] == -i);
    }
}

/* Rank 0 is one group, and the others are the other. */
static void try_intercommunicator(void)
{
    MPI_Comm group;
    MPI_Comm bridge;
    MPI_Comm_split(MPI_COMM_WORLD, rank > 0, rank, &group);
    MPI_Intercomm_create(group, 0, MPI_COMM_WORLD, rank > 0 ? 0 : 1, 0, &bridge);
    int root = rank > 0 ? 0 : MPI_ROOT;
    double x = rank > 0 ? 0 : 3;
    double x_tl = rank > 0 ? 0 : 1;
    REQUIRE(!prmi_bcast_tl(&x, 1, MPI_DOUBLE, root, bridge, &x_tl));
    REQUIRE(x == 3 && x_tl == 1);
    double power = 0;
    double power_tl = 0;
    REQUIRE(!prmi_reduce_tl(rank > 0 ? &x : NULL, &power, 1, MPI_DOUBLE, MPI_PROD, root, bridge, &x_tl,
                            &power_tl));
    REQUIRE(rank > 0 || (power == pow(3, size - 1) && power_tl == (size - 1) * pow(3, size - 2)));
    MPI_Comm_free(&bridge);
    MPI_Comm_free(&group);
}

static void try_edges(void)
{
    double x[2] = {rank == size / 2 ? (double)NAN : rank, 0};
    double x_tl[2] = {rank, 0};
    MPI_Comm all = MPI_COMM_WORLD;
    MPI_Request request;
    REQUIRE(!prmi_allreduce_tl(MPI_IN_PLACE, x, 1, MPI_DOUBLE, MPI_MAX, all, NULL, x_tl));
    REQUIRE(isnan(x[0]) && (int)x_tl[0] == size / 2);

    x[0] = 7;
    REQUIRE(!prmi_send_tl(x, 1, MPI_DOUBLE, MPI_PROC_NULL, 0, all, x_tl));
    REQUIRE(!prmi_recv_tl(x, 1, MPI_DOUBLE, MPI_PROC_NULL, 0, all, MPI_STATUS_IGNORE, x_tl));
    REQUIRE(x[0] == 7);

    REQUIRE(prmi_send_tl(x, 1, MPI_INT, 0, 0, all, x_tl) == MPI_ERR_TYPE);
    REQUIRE(prmi_recv_tl(x, -1, MPI_DOUBLE, 0, 0, all, MPI_STATUS_IGNORE, x_tl) == MPI_ERR_COUNT);
    REQUIRE(prmi_isend_tl(x, 1, MPI_LONG_DOUBLE, 0, 0, all, &request, x_tl) == MPI_ERR_TYPE);
    REQUIRE(prmi_irecv_tl(x, 1, MPI_DATATYPE_NULL, 0, 0, all, &request, x_tl) == MPI_ERR_TYPE);
    REQUIRE(request == MPI_REQUEST_NULL);
    REQUIRE(prmi_bcast_tl(x, 1, MPI_BYTE, 0, all, x_tl) == MPI_ERR_TYPE);
    REQUIRE(prmi_reduce_tl(x, x + 1, 1, MPI_DOUBLE, MPI_LAND, 0, all, NULL, NULL) == MPI_ERR_OP);
    REQUIRE(prmi_allreduce_tl(MPI_IN_PLACE, x, 1, MPI_C_DOUBLE_COMPLEX, MPI_MAX, all, NULL, x_tl) ==
            MPI_ERR_OP);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    REQUIRE(size <= MAX_RANKS);
    dice = random_start();
    for (int i = 0; i < ROUNDS; i++) {
        struct round round = draw_round();
        try_ring(&round);
        try_broadcast(&round);
        try_reduction(&round, false);
        try_reduction(&round, true);
        for (int holder = 0; holder < size; holder++) {
            free(round.held[holder]);
        }
    }
    try_many_open_requests();
    if (size > 1) {
        try_intercommunicator();
    }
    try_edges();
    MPI_Finalize();
    return 0;
}
