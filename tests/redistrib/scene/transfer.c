/* Packs, unpacks, combines, regrids and fills, as a call does. */
#include "tests/redistrib/scene/transfer.h"

#include <stdlib.h>
#include <string.h>

#include "redistrib/plan/outline.h"
#include "tests/support/runner.h"

enum { UNTOUCHED = 0x5a };

struct array {
    int32_t dims;
    const int64_t *lengths;
    struct redist_view view;
    unsigned char *memory;
    size_t bytes;
    enum redist_order order; /* that a giver packs in */
};

static size_t size_of(enum reduce_type type)
{
    return type == REDUCE_CHAR                          ? 1
           : type == REDUCE_INT || type == REDUCE_FLOAT ? 4
           : type == REDUCE_DCOMPLEX                    ? 16
                                                        : 8;
}

/* With its dimensions in any order, sometimes padded, strided or backwards. */
static struct array make_array(const struct scene *scene, const int64_t lengths[], struct random *random)
{
    struct array array = {scene->dims, lengths, .view.element_size = size_of(scene->type)};
    const bool is_row_major = random_one_in(random, 2), is_plain = random_one_in(random, 2);
    int32_t order[SCENE_DIMS];
    for (int32_t i = 0; i < scene->dims; i++)
        order[i] = is_row_major ? scene->dims - 1 - i : i;
    if (!is_plain)
        random_shuffle(random, order, (size_t)scene->dims, sizeof *order);
    int64_t size = !is_plain && random_one_in(random, 4) ? 2 : 1, start = 0;
    for (int32_t i = 0; i < scene->dims; i++) {
        const int64_t length = redist_max(lengths[order[i]], 1);
        const bool is_backwards = !is_plain && random_one_in(random, 4);
        array.view.stride[order[i]] = is_backwards ? -size : size;
        start += is_backwards ? size * (length - 1) : 0;
        size *= length + (!is_plain && random_one_in(random, 4));
    }
    array.bytes = (size_t)size * array.view.element_size;
    array.memory = memset(malloc(array.bytes), UNTOUCHED, array.bytes);
    array.view.first = array.memory + (size_t)start * array.view.element_size;
    array.view.streaming = random_one_in(random, 4);
    array.order =
        (enum redist_order)random_below(random, scene->combination ? REDIST_FIRST_IN_STRIPS : REDIST_ORDERS);
    return array;
}

static void store(const struct array *array, enum reduce_type type, int64_t number, const double value[2])
{
    const int64_t size = (int64_t)array->view.element_size;
    void *at = (char *)array->view.first +
               position_offset(array->dims, array->lengths, array->view.stride, number) * size;
    if (type == REDUCE_CHAR)
        *(int8_t *)at = (int8_t)*value;
    else if (type == REDUCE_INT)
        *(int32_t *)at = (int32_t)*value;
    else if (type == REDUCE_LONG)
        *(int64_t *)at = (int64_t)*value;
    else if (type == REDUCE_FLOAT || type == REDUCE_FCOMPLEX)
        memcpy(at, (float[]){(float)value[0], (float)value[1]}, (size_t)size);
    else
        memcpy(at, value, (size_t)size);
}

const struct redist_piece *transfer_piece(const struct redist_plan *plan, int32_t peer)
{
    for (size_t i = 0; i < redist_plan_pieces(plan); i++)
        if (redist_piece_peer(redist_plan_piece(plan, i)) == peer)
            return redist_plan_piece(plan, i);
    return NULL;
}

/* In chunks of any size. Where the piece lies in a row in memory, that must be what is packed. */
static void copy_piece(const struct redist_piece *piece, const struct redist_view *view,
                       enum redist_order order, char *packed, bool is_unpacking, struct random *random)
{
    const int64_t elements = redist_piece_elements(piece);
    for (int64_t start = 0, chunk; start < elements; start += chunk) {
        char *at = packed + (size_t)start * view->element_size;
        void *row;
        chunk = random_between(random, 1, elements - start);
        if (is_unpacking)
            redist_unpack(piece, view, order, start, chunk, at);
        else
            redist_pack(piece, view, order, start, chunk, at);
        const int64_t run = redist_run(piece, view, order, start, &row);
        if (run > elements - start ||
            (run > 0 && memcmp(row, at, (size_t)redist_min(run, chunk) * view->element_size) != 0))
            CU_FAIL_FATAL("a run is not what is packed");
    }
}

/* As two processes of a host do it: one of them knows the other's end only by its outline. */
static void copy_directly(struct redist_end from, struct redist_end to, enum redist_order order, char *packed,
                          struct random *random)
{
    static char scratch[REDIST_SCRATCH_BYTES];
    struct redist_end ends[2];
    ends[0] = from;
    ends[1] = to;
    const bool far = random_one_in(random, 2);
    const int64_t elements = redist_piece_elements(ends->piece);
    struct redist_view view = {.element_size = ends->view->element_size,
                               .streaming = random_one_in(random, 2)};
    struct sidl_buffer outline = {0};
    CU_ASSERT_FATAL(redist_outline_put(&outline, ends[far], SIZE_MAX));
    struct sidl_reader reader = sidl_reader_of(outline.data, outline.size);
    struct redist_plan *plan =
        redist_outline_get(&reader, ends[!far].piece, redist_memory_of(ends[far]), &view);
    CU_ASSERT_FATAL(plan && reader.left == 0);
    ends[far] = (struct redist_end){redist_plan_piece(plan, 0), &view};
    const struct redist_view flat = {packed, view.element_size, .streaming = true};
    for (int64_t start = 0, chunk; start < elements; start += chunk) {
        chunk = random_between(random, 1, elements - start);
        if (random_one_in(random, 4)) {
            memset(packed + (size_t)start * view.element_size, 0, (size_t)chunk * view.element_size);
            redist_copy(ends[0], (struct redist_end){NULL, &flat}, order, start, chunk, scratch);
            redist_copy((struct redist_end){NULL, &flat}, ends[1], order, start, chunk, scratch);
        } else {
            redist_copy(ends[0], ends[1], order, start, chunk, scratch);
        }
    }
    redist_plan_release(plan);
    sidl_buffer_free(&outline);
}

struct transfer {
    const struct verdict *verdict;
    const struct redist_rehearsal *rehearsal;
    struct array givers[SCENE_RANKS];
    size_t pieces; /* that the givers have, and no receiver has taken */
    struct random *random;
};

static void gather(struct transfer *transfer, int32_t rank, const struct redist_view *view)
{
    const struct redist_plan *plan = transfer->rehearsal->plans[REDIST_RECEIVER][rank];
    const size_t count = redist_plan_pieces(plan);
    char *packed[SCENE_RANKS];
    enum redist_order orders[SCENE_RANKS];
    struct redist_error error;
    for (size_t i = 0; i < count; i++, transfer->pieces--) {
        const struct redist_piece *mine = redist_plan_piece(plan, i);
        const int32_t peer = redist_piece_peer(mine);
        const struct redist_piece *theirs =
            transfer_piece(transfer->rehearsal->plans[REDIST_GIVER][peer], rank);
        CU_ASSERT_FATAL(theirs && redist_piece_elements(theirs) == redist_piece_elements(mine));
        CU_ASSERT_FATAL(i == 0 || redist_piece_peer(redist_plan_piece(plan, i - 1)) < peer);
        packed[i] = malloc((size_t)redist_piece_elements(mine) * view->element_size);
        orders[i] = transfer->givers[peer].order;
        copy_piece(theirs, &transfer->givers[peer].view, orders[i], packed[i], false, transfer->random);
        if (!redist_plan_combines(plan) && random_one_in(transfer->random, 2))
            copy_directly((struct redist_end){theirs, &transfer->givers[peer].view},
                          (struct redist_end){mine, view}, orders[i], packed[i], transfer->random);
        else if (!redist_plan_combines(plan))
            copy_piece(mine, view, orders[i], packed[i], true, transfer->random);
    }
    if (redist_plan_combines(plan))
        CU_ASSERT_FATAL(redist_combine(plan, transfer->verdict->scene->type,
                                       &(struct redist_gathered){*view, (const void *const *)packed, orders},
                                       NULL, &error));
    for (size_t i = 0; i < count; i++)
        free(packed[i]);
}

static void receive(struct transfer *transfer, int32_t rank, const struct array *array)
{
    const struct scene *scene = transfer->verdict->scene;
    const struct redist_plan *plan = transfer->rehearsal->plans[REDIST_RECEIVER][rank];
    if (redist_plan_staging(plan)) {
        const struct array staging = make_array(scene, redist_plan_staging(plan), transfer->random);
        gather(transfer, rank, &staging.view);
        redist_regrid(plan, scene->type, &staging.view, &array->view);
        free(staging.memory);
    } else {
        gather(transfer, rank, &array->view);
    }
    if (redist_plan_has_blanks(plan))
        redist_fill(plan, scene->type, &array->view, !scene->sides[REDIST_RECEIVER].has_arrays, false);
}

/* False if the scene should have been refused. */
static bool expect(const struct verdict *verdict, const struct holder *holder, const struct array *array)
{
    const struct scene *scene = verdict->scene;
    const bool is_new = !scene->sides[REDIST_RECEIVER].has_arrays;
    for (int64_t k = 0; k < holder->count; k++) {
        const bool is_wanted = takes_part(&holder->elements[k], REDIST_RECEIVER);
        const struct outcome outcome =
            is_wanted ? verdict_on(verdict, holder->elements[k].address) : (struct outcome){.fate = GAP};
        if (outcome.fate == FILLED)
            store(array, scene->type, k, outcome.value);
        else if (is_wanted && (outcome.fate == SOURCE_MISSING || scene->gaps == REDIST_GAPS_REFUSED))
            return false;
        else if (is_new || (is_wanted && scene->gaps == REDIST_GAPS_FILLED))
            store(array, scene->type, k, (double[]){scene->fill, 0});
    }
    return true;
}

/* A rank without boxes holds nothing, whatever array it has. */
static bool has_right_shape(const struct side *side, const struct holder *holder,
                            const struct redist_shape *shape)
{
    bool is_same = true, holds_any = false;
    for (int32_t dim = 0; dim < side->common.dims; dim++) {
        const struct scale *scale = &side->scales[dim];
        if (shape->global_lower[dim] != scale->lower ||
            shape->global_upper[dim] != scale->lower + scale->extent - 1)
            return false;
        is_same &= shape->length[dim] == holder->shape.length[dim];
    }
    for (int64_t k = 0; k < holder->count; k++)
        holds_any |= holder->elements[k].address >= 0;
    return is_same || (!holds_any && !redist_holds_any(shape));
}

static const char *check_receiver(struct transfer *transfer, int32_t rank)
{
    const struct scene *scene = transfer->verdict->scene;
    const struct side *side = &scene->sides[REDIST_RECEIVER];
    const struct holder *holder = &side->holders[rank];
    if (!has_right_shape(side, holder, redist_plan_shape(transfer->rehearsal->plans[REDIST_RECEIVER][rank])))
        return "a receiver has the wrong shape";
    struct random twin = *transfer->random;
    const struct array array = make_array(scene, holder->shape.length, transfer->random);
    const struct array expected = make_array(scene, holder->shape.length, &twin);
    receive(transfer, rank, &array);
    const char *wrong = !expect(transfer->verdict, holder, &expected) ? "a gap was not found"
                        : memcmp(array.memory, expected.memory, array.bytes) != 0
                            ? "a receiver has wrong elements"
                            : NULL;
    free(array.memory);
    free(expected.memory);
    return wrong;
}

const char *transfer_all(const struct verdict *verdict, const struct redist_rehearsal *rehearsal,
                         struct random *random)
{
    const struct scene *scene = verdict->scene;
    const struct side *givers = &scene->sides[REDIST_GIVER];
    struct transfer transfer = {verdict, rehearsal, .random = random};
    const char *wrong = NULL;
    for (int32_t rank = 0; rank < givers->common.ranks; rank++) {
        const struct holder *holder = &givers->holders[rank];
        transfer.givers[rank] = make_array(scene, holder->shape.length, random);
        transfer.pieces += redist_plan_pieces(rehearsal->plans[REDIST_GIVER][rank]);
        for (int64_t k = 0; k < holder->count; k++) {
            if (takes_part(&holder->elements[k], REDIST_GIVER))
                store(&transfer.givers[rank], scene->type, k,
                      (double[]){verdict_value(scene, k, rank, 0), verdict_value(scene, k, rank, 1)});
        }
    }
    for (int32_t rank = 0; !wrong && rank < scene->sides[REDIST_RECEIVER].common.ranks; rank++)
        wrong = check_receiver(&transfer, rank);
    for (int32_t rank = 0; rank < givers->common.ranks; rank++)
        free(transfer.givers[rank].memory);
    return wrong || transfer.pieces == 0 ? wrong : "a giver has a piece that nobody takes";
}
