/* The hand-written peers: packed messages and MPI datatypes. */
#include "bench/layouts/by_hand.h"

#include <mpi.h>
#include <sched.h>
#include <stddef.h>
#include <string.h>
#include <sys/param.h>

enum { MOST_PEERS = 16, SHORTEST_RUN = 8, TILE = 32 };

/* What this rank sends to one other, or receives from it. In a message it is column-major. */
struct piece {
    const struct share *share;
    int peer;
    int *positions; /* of its rows in the share */
    int row_count, first_column, column_count;
    int *run_starts, *run_lengths; /* the same positions, as runs */
    int run_count;
    double *message; /* in the share itself if the piece is contiguous there */
    bool staged;
    MPI_Datatype datatype;
};

struct exchange {
    struct piece sends[MOST_PEERS], receives[MOST_PEERS];
    int send_count, receive_count, rank;
};

static int message_size(const struct piece *piece)
{
    return piece->row_count * piece->column_count;
}

static double *column(const struct piece *piece, int j)
{
    return piece->share->elements + (size_t)(piece->first_column + j) * (size_t)piece->share->row_count;
}

static void find_runs(struct piece *piece)
{
    piece->run_starts = allocate((size_t)piece->row_count, sizeof(int));
    piece->run_lengths = allocate((size_t)piece->row_count, sizeof(int));
    for (int i = 0; i < piece->row_count; i++) {
        if (i == 0 || piece->positions[i] != piece->positions[i - 1] + 1)
            piece->run_starts[piece->run_count++] = piece->positions[i];
        piece->run_lengths[piece->run_count - 1]++;
    }
}

/* Rows travel in the receiver's order, so that its writes ascend. False if the shares have nothing in common.
 */
static bool make_piece(struct piece *piece, const struct share *sender, const struct share *receiver,
                       int rows)
{
    const int first = MAX(sender->first_column, receiver->first_column);
    const int end =
        MIN(sender->first_column + sender->column_count, receiver->first_column + receiver->column_count);
    piece->first_column = first - piece->share->first_column;
    piece->column_count = end - first;
    piece->positions = allocate((size_t)receiver->row_count, sizeof(int));
    int *places = allocate((size_t)rows, sizeof(int));
    for (int i = 0; i < sender->row_count; i++)
        places[sender->rows[i]] = i + 1;
    for (int i = 0; i < receiver->row_count; i++)
        if (places[receiver->rows[i]])
            piece->positions[piece->row_count++] = piece->share == sender ? places[receiver->rows[i]] - 1 : i;
    free(places);
    if (message_size(piece) <= 0) {
        free(piece->positions);
        return false;
    }

    find_runs(piece);
    piece->staged = piece->share->row_major || piece->run_count > 1 ||
                    (piece->column_count > 1 && piece->row_count < piece->share->row_count);
    piece->message = piece->staged ? allocate((size_t)message_size(piece), sizeof(double))
                                   : column(piece, 0) + piece->positions[0];
    piece->datatype = MPI_DATATYPE_NULL;
    return true;
}

static int make_pieces(struct piece *pieces, const struct share *own, const struct layout *other,
                       bool sending)
{
    int count = 0;
    require(other->ranks <= MOST_PEERS, "too many ranks");
    for (int peer = other->first_rank; peer < other->first_rank + other->ranks; peer++) {
        struct share theirs = share_of(other, peer);
        pieces[count] = (struct piece){own, .peer = peer};
        count += make_piece(&pieces[count], sending ? own : &theirs, sending ? &theirs : own, other->rows);
        share_free(&theirs);
    }
    return count;
}

struct exchange *exchange_create(const struct layout *from, const struct share *given,
                                 const struct layout *to, const struct share *taken, int rank)
{
    struct exchange *exchange = allocate(1, sizeof *exchange);
    exchange->rank = rank;
    exchange->send_count = make_pieces(exchange->sends, given, to, true);
    exchange->receive_count = make_pieces(exchange->receives, taken, from, false);
    return exchange;
}

static void free_pieces(struct piece *pieces, int count)
{
    for (struct piece *piece = pieces; piece < pieces + count; piece++) {
        if (piece->staged)
            free(piece->message);
        if (piece->datatype != MPI_DATATYPE_NULL)
            MPI_Type_free(&piece->datatype);
        free(piece->positions);
        free(piece->run_starts);
        free(piece->run_lengths);
    }
}

void exchange_free(struct exchange *exchange)
{
    free_pieces(exchange->sends, exchange->send_count);
    free_pieces(exchange->receives, exchange->receive_count);
    free(exchange);
}

/* Through a tile that stays in the cache, so that both arrays are walked along their cache lines. */
static void pack_transposing(const struct piece *piece, double *message)
{
    double tile[TILE][TILE];
    const double *first = piece->share->elements + piece->first_column;
    for (int top = 0; top < piece->row_count; top += TILE) {
        const int height = MIN(TILE, piece->row_count - top);
        for (int left = 0; left < piece->column_count; left += TILE) {
            const int width = MIN(TILE, piece->column_count - left);
            for (int i = 0; i < height; i++)
                memcpy(tile[i],
                       first + (ptrdiff_t)piece->positions[top + i] * piece->share->column_count + left,
                       (size_t)width * sizeof(double));
            for (int j = 0; j < width; j++)
                for (int i = 0; i < height; i++)
                    message[(ptrdiff_t)(left + j) * piece->row_count + top + i] = tile[i][j];
        }
    }
}

static void copy_piece(const struct piece *piece, double *restrict message, bool packing)
{
    for (int j = 0; j < piece->column_count; j++) {
        double *restrict elements = column(piece, j);
        if (piece->row_count >= SHORTEST_RUN * piece->run_count) {
            for (int run = 0; run < piece->run_count; message += piece->run_lengths[run++]) {
                double *start = elements + piece->run_starts[run];
                memcpy(packing ? message : start, packing ? start : message,
                       (size_t)piece->run_lengths[run] * sizeof(double));
            }
        } else if (packing) {
            for (int i = 0; i < piece->row_count; i++)
                *message++ = elements[piece->positions[i]];
        } else {
            for (int i = 0; i < piece->row_count; i++)
                elements[piece->positions[i]] = *message++;
        }
    }
}

static void pack(const struct piece *piece, double *message)
{
    if (piece->share->row_major)
        pack_transposing(piece, message);
    else
        copy_piece(piece, message, true);
}

/* A rank's piece for itself needs no message, and only one copy if either end is contiguous. */
static void copy_own_piece(const struct exchange *exchange, const struct piece *send)
{
    const struct piece *receive = exchange->receives;
    while (receive->peer != exchange->rank)
        receive++;
    if (send->staged || !receive->staged)
        pack(send, receive->message);
    if (receive->staged)
        copy_piece(receive, send->staged ? receive->message : send->message, false);
}

/* Gives the index of a request that has ended, or MPI_UNDEFINED once all have. */
static int wait_for_any(MPI_Request *requests, int count, bool yielding)
{
    int index;
    if (!yielding)
        MPI_Waitany(count, requests, &index, MPI_STATUS_IGNORE);
    for (int done; yielding && (MPI_Testany(count, requests, &index, &done, MPI_STATUS_IGNORE), !done);)
        sched_yield();
    return index;
}

void exchange_packed(struct exchange *exchange, bool yielding)
{
    MPI_Request requests[2 * MOST_PEERS];
    int count = 0;
    for (; count < exchange->receive_count; count++) {
        const struct piece *piece = &exchange->receives[count];
        requests[count] = MPI_REQUEST_NULL;
        if (piece->peer != exchange->rank)
            MPI_Irecv(piece->message, message_size(piece), MPI_DOUBLE, piece->peer, 0, MPI_COMM_WORLD,
                      &requests[count]);
    }
    for (int i = 0; i < exchange->send_count; i++) {
        /* Each sender begins with another receiver. */
        const struct piece *piece = &exchange->sends[(i + exchange->rank + 1) % exchange->send_count];
        if (piece->peer == exchange->rank) {
            copy_own_piece(exchange, piece);
            continue;
        }
        if (piece->staged)
            pack(piece, piece->message);
        MPI_Isend(piece->message, message_size(piece), MPI_DOUBLE, piece->peer, 0, MPI_COMM_WORLD,
                  &requests[count++]);
    }
    for (int i; (i = wait_for_any(requests, count, yielding)) != MPI_UNDEFINED;)
        if (i < exchange->receive_count && exchange->receives[i].staged)
            copy_piece(&exchange->receives[i], exchange->receives[i].message, false);
}

/* The distance between runs that are all alike and evenly spaced, or 0. */
static int regular_spacing(const struct piece *piece)
{
    const int spacing = piece->run_count > 1 ? piece->run_starts[1] - piece->run_starts[0] : piece->row_count;
    for (int run = 1; run < piece->run_count; run++)
        if (piece->run_lengths[run] != piece->run_lengths[0] ||
            piece->run_starts[run] - piece->run_starts[run - 1] != spacing)
            return 0;
    return spacing;
}

/* Gives the address that the piece's datatype applies to. */
static double *describe(struct piece *piece)
{
    const int spacing = regular_spacing(piece);
    if (piece->datatype == MPI_DATATYPE_NULL) {
        MPI_Datatype rows;
        if (spacing)
            MPI_Type_vector(piece->run_count, piece->run_lengths[0], spacing, MPI_DOUBLE, &rows);
        else
            MPI_Type_indexed(piece->run_count, piece->run_lengths, piece->run_starts, MPI_DOUBLE, &rows);
        MPI_Type_create_hvector(piece->column_count, 1, piece->share->row_count * (MPI_Aint)sizeof(double),
                                rows, &piece->datatype);
        MPI_Type_commit(&piece->datatype);
        MPI_Type_free(&rows);
    }
    return column(piece, 0) + (spacing ? piece->run_starts[0] : 0);
}

void exchange_by_datatypes(struct exchange *exchange, bool yielding)
{
    MPI_Request requests[2 * MOST_PEERS];
    int count = 0;
    for (struct piece *piece = exchange->receives; piece < exchange->receives + exchange->receive_count;
         piece++) {
        double *start = describe(piece);
        MPI_Irecv(start, 1, piece->datatype, piece->peer, 0, MPI_COMM_WORLD, &requests[count++]);
    }
    for (struct piece *piece = exchange->sends; piece < exchange->sends + exchange->send_count; piece++) {
        const double *start = describe(piece);
        MPI_Isend(start, 1, piece->datatype, piece->peer, 0, MPI_COMM_WORLD, &requests[count++]);
    }
    while (wait_for_any(requests, count, yielding) != MPI_UNDEFINED)
        continue;
}
