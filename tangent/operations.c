/* The functions of <prmi_tangent.h>. Blocking ones mostly copy through a row of dual numbers. Nonblocking
 * ones cannot, since a plain MPI_Wait ends them, so they give MPI a view: a datatype over both buffers. */
#include "prmi_tangent.h"
#include "tangent/handles.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

/* Dual numbers in transit. */
struct row {
    const struct dual_type *type;
    void *duals;
    max_align_t small[64];
};

static int row_allocate(struct row *row, int count)
{
    size_t size = 2 * (size_t)count * row->type->arithmetic->value_size;
    if (size > sizeof row->small) {
        row->duals = malloc(size);
    }
    return row->duals ? MPI_SUCCESS : MPI_ERR_NO_MEM;
}

/* The row is to be closed whether or not this fails. */
static int row_open(struct row *row, int count, MPI_Datatype datatype)
{
    row->duals = row->small;
    int error = dual_type_find(count, datatype, &row->type);
    return error ? error : row_allocate(row, count);
}

static void row_close(struct row *row)
{
    if (row->duals != row->small) {
        free(row->duals);
    }
}

static void row_fill(struct row *row, const void *values, const void *derivatives, int count)
{
    row->type->arithmetic->join(row->duals, values, derivatives, (size_t)count);
}

static void row_deliver(const struct row *row, void *values, void *derivatives, int count)
{
    row->type->arithmetic->split(row->duals, values, derivatives, (size_t)count);
}

/* MPICH packs a view as fast as a row is filled, and does so piece by piece while the other end unpacks. With
 * rows the ends take turns, and need more than twice as long. Open MPI is slower with views at any length. */
#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION >= 40000000
static const size_t SHORTEST_VIEWED_BYTES = 8192;
#else
static const size_t SHORTEST_VIEWED_BYTES = SIZE_MAX;
#endif

/* What a blocking send or receive hands to MPI: a row, or else a view of the user's buffers. */
struct message {
    void *start;
    MPI_Datatype datatype;
    struct row row;
    MPI_Datatype view; /* MPI_DATATYPE_NULL if the row is used */
    void *stand_in;    /* zeros in place of the derivatives that a view lacks */
};

/* The message is to be closed whether or not this fails. */
static int message_open(struct message *message, const void *values, const void *derivatives, int count,
                        MPI_Datatype datatype, int peer)
{
    message->row.duals = message->row.small;
    message->view = MPI_DATATYPE_NULL;
    message->stand_in = NULL;
    int error = dual_type_find(count, datatype, &message->row.type);
    if (error) {
        return error;
    }
    const struct dual_type *type = message->row.type;
    size_t size = (size_t)count * type->arithmetic->value_size;
    if (2 * size < SHORTEST_VIEWED_BYTES || peer == MPI_PROC_NULL) {
        error = row_allocate(&message->row, count);
        message->start = message->row.duals;
        message->datatype = type->dual;
        return error;
    }
    /* Not a row even so: MPICH 5 takes twenty times as long from a long row to a view. */
    if (!derivatives) {
        derivatives = message->stand_in = calloc(1, size);
    }
    MPI_Datatype view = MPI_DATATYPE_NULL;
    error = derivatives ? dual_view_create(type, values, derivatives, &view) : MPI_ERR_NO_MEM;
    message->start = (void *)values;
    message->datatype = message->view = view;
    return error;
}

static void message_close(struct message *message)
{
    if (message->view != MPI_DATATYPE_NULL) {
        MPI_Type_free(&message->view);
    }
    free(message->stand_in);
    row_close(&message->row);
}

int prmi_send_tl(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
                 const void *buf_tl)
{
    struct message message;
    int error = message_open(&message, buf, buf_tl, count, datatype, dest);
    if (!error && message.view == MPI_DATATYPE_NULL && dest != MPI_PROC_NULL) {
        row_fill(&message.row, buf, buf_tl, count);
    }
    error = error ? error : MPI_Send(message.start, count, message.datatype, dest, tag, comm);
    message_close(&message);
    return error;
}

int prmi_recv_tl(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
                 MPI_Status *status, void *buf_tl)
{
    MPI_Status own_status;
    if (status == MPI_STATUS_IGNORE) {
        status = &own_status;
    }
    struct message message;
    int received = 0;
    int error = message_open(&message, buf, buf_tl, count, datatype, source);
    error = error ? error : MPI_Recv(message.start, count, message.datatype, source, tag, comm, status);
    error = error ? error : MPI_Get_count(status, message.row.type->dual, &received);
    if (!error && received == MPI_UNDEFINED) {
        error = MPI_ERR_TYPE;
    }
    if (!error && message.view == MPI_DATATYPE_NULL) {
        row_deliver(&message.row, buf, buf_tl, received);
    }
    message_close(&message);
    return error;
}

static int acquire_view(const void *values, const void *derivatives, int count, MPI_Datatype datatype,
                        bool sending, MPI_Datatype *view)
{
    const struct dual_type *type;
    int error = dual_type_find(count, datatype, &type);
    if (error) {
        return error;
    }
    if (!derivatives) {
        size_t size = (size_t)count * type->arithmetic->value_size;
        derivatives = dual_inactive_derivatives(sending, size);
    }
    return derivatives ? dual_view_acquire(type, values, derivatives, view) : MPI_ERR_NO_MEM;
}

int prmi_isend_tl(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
                  MPI_Request *request, const void *buf_tl)
{
    MPI_Datatype view;
    *request = MPI_REQUEST_NULL;
    int error = acquire_view(buf, buf_tl, count, datatype, true, &view);
    if (!error) {
        error = MPI_Isend(buf, count, view, dest, tag, comm, request);
        dual_view_release();
    }
    return error;
}

int prmi_irecv_tl(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
                  MPI_Request *request, void *buf_tl)
{
    MPI_Datatype view;
    *request = MPI_REQUEST_NULL;
    int error = acquire_view(buf, buf_tl, count, datatype, false, &view);
    if (!error) {
        error = MPI_Irecv(buf, count, view, source, tag, comm, request);
        dual_view_release();
    }
    return error;
}

/* This rank's part in a collective that has a root. On an intercommunicator the root is no leaf, and the
 * other ranks of its group are neither. */
struct role {
    bool root;
    bool leaf;
};

static int find_role(int root, MPI_Comm comm, struct role *role)
{
    int between_groups = 0;
    int rank = 0;
    int error = MPI_Comm_test_inter(comm, &between_groups);
    error = error ? error : MPI_Comm_rank(comm, &rank);
    role->root = root == (between_groups ? MPI_ROOT : rank);
    role->leaf = root != MPI_ROOT && root != MPI_PROC_NULL;
    return error;
}

int prmi_bcast_tl(void *buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm, void *buffer_tl)
{
    struct row row;
    struct role role;
    int error = row_open(&row, count, datatype);
    error = error ? error : find_role(root, comm, &role);
    if (!error && role.root) {
        row_fill(&row, buffer, buffer_tl, count);
    }
    error = error ? error : MPI_Bcast(row.duals, count, row.type->dual, root, comm);
    if (!error && role.leaf && !role.root) {
        row_deliver(&row, buffer, buffer_tl, count);
    }
    row_close(&row);
    return error;
}

/* Reduces to `*root` or, without one, to all. */
static int reduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  const int *root, MPI_Comm comm, const void *sendbuf_tl, void *recvbuf_tl)
{
    struct row terms;
    struct row result;
    struct role role = {.root = true, .leaf = true};
    MPI_Op dual_op = MPI_OP_NULL;
    int error = row_open(&terms, count, datatype);
    error = error ? error : dual_type_find_operation(terms.type, op, &dual_op);
    if (!error && root) {
        error = find_role(*root, comm, &role);
    }
    if (!error && sendbuf == MPI_IN_PLACE) {
        sendbuf = recvbuf;
        sendbuf_tl = recvbuf_tl;
        error = role.root ? MPI_SUCCESS : MPI_ERR_BUFFER;
    }
    int result_error = row_open(&result, role.root ? count : 0, datatype);
    error = error ? error : result_error;
    if (!error) {
        row_fill(&terms, sendbuf, sendbuf_tl, role.leaf ? count : 0);
        error = root ? MPI_Reduce(terms.duals, result.duals, count, terms.type->dual, dual_op, *root, comm)
                     : MPI_Allreduce(terms.duals, result.duals, count, terms.type->dual, dual_op, comm);
    }
    if (!error && role.root) {
        row_deliver(&result, recvbuf, recvbuf_tl, count);
    }
    row_close(&result);
    row_close(&terms);
    return error;
}

int prmi_reduce_tl(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op, int root,
                   MPI_Comm comm, const void *sendbuf_tl, void *recvbuf_tl)
{
    return reduce(sendbuf, recvbuf, count, datatype, op, &root, comm, sendbuf_tl, recvbuf_tl);
}

int prmi_allreduce_tl(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                      MPI_Comm comm, const void *sendbuf_tl, void *recvbuf_tl)
{
    return reduce(sendbuf, recvbuf, count, datatype, op, NULL, comm, sendbuf_tl, recvbuf_tl);
}
