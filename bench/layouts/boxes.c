/* A matrix that one side holds in padded boxes, beside the same matrix in plain blocks. */
#include <string.h>

#include "bench/transfer.h"

enum { ROUNDS = 9, SIDE = 4096, BOX = 128, PADDING = 2, PADDED = BOX + 2 * PADDING };

/* A rank's boxes tile its plain block. They lie one after another, as in Fortran's u(PADDED, PADDED, count).
 */
struct boxes {
    struct transfer plain;
    const struct share *block; /* NULL on the side without boxes */
    int count;
    double *elements;
    struct sidl_double__array *given;
};

struct corner {
    int row, column;
};

static struct corner corner_of(const struct boxes *self, int box)
{
    const int down = self->block->row_count / BOX;
    return (struct corner){self->block->rows[0] + box % down * BOX,
                           self->block->first_column + box / down * BOX};
}

static void declare(const struct world *world, const struct boxes *self)
{
    sidl_prmi_ParallelArrayPart part = part_create();
    for (int box = 0; box < self->count; box++) {
        sidl_BaseInterface ex;
        const struct corner corner = corner_of(self, box);
        struct sidl_long__array *lower = pair_create(corner.row, corner.column);
        struct sidl_long__array *upper = pair_create(corner.row + BOX - 1, corner.column + BOX - 1);
        struct sidl_long__array *at = pair_create(PADDING, box * PADDED + PADDING);
        sidl_prmi_ParallelArrayPart_addBox(part, lower, upper, at, &ex);
        must(ex);
        sidl_long__array_deleteRef(lower);
        sidl_long__array_deleteRef(upper);
        sidl_long__array_deleteRef(at);
    }
    world_set_part(world, "boxes", part);
}

/* One box's column, in a local array with that many rows. */
static double *column_of(double *elements, ptrdiff_t rows, int box, int column)
{
    return elements + PADDING + rows * (box * PADDED + PADDING + column);
}

static void refill(const struct world *world, void *state)
{
    struct boxes *self = state;
    if (!self->given) {
        transfer_refill(world, &self->plain);
        return;
    }
    self->plain.stamp++;
    for (int box = 0; box < self->count; box++) {
        const struct corner corner = corner_of(self, box);
        for (int j = 0; j < BOX; j++)
            for (int i = 0; i < BOX; i++)
                column_of(self->elements, PADDED, box, j)[i] =
                    share_value(corner.row + i, corner.column + j, self->plain.stamp);
    }
}

static void call(const struct world *world, void *state)
{
    const struct boxes *self = state;
    sidl_BaseInterface ex = NULL;
    if (world->is_caller)
        bench_Target_takeBoxes(world->target, self->given ? self->given : self->plain.array, &ex);
    must(ex);
    world_serve(world, 1);
}

static void check(const struct world *world, void *state)
{
    struct boxes *self = state;
    if (world->is_caller || !self->block) {
        transfer_check_call(world, &self->plain);
        return;
    }
    /* The library's array ends where the last box does. */
    const int rows = PADDED - PADDING;
    double *elements = seen_elements((int64_t)rows * (self->count * PADDED - PADDING));
    for (int box = 0; box < self->count; box++) {
        const struct corner corner = corner_of(self, box);
        for (int j = 0; j < BOX; j++)
            for (int i = 0; i < BOX; i++)
                require(column_of(elements, rows, box, j)[i] ==
                            share_value(corner.row + i, corner.column + j, self->plain.stamp),
                        "an element of a box is wrong");
    }
    seen_release();
}

void bench_boxes(struct world *world, const char *variant)
{
    const bool are_given = strcmp(variant, "callers") == 0;
    require(are_given || strcmp(variant, "callees") == 0, "the callers have the boxes, or the callees");
    struct boxes self = {.plain = transfer_start(world, layout_of_callers(world, SIDE, SIDE, ROW_BLOCKS, 0),
                                                 layout_of_callees(world, SIDE, SIDE, COLUMN_BLOCKS, 0))};
    if (world->is_caller == are_given) {
        self.block = are_given ? &self.plain.given : &self.plain.taken;
        self.count = (int)(share_size(self.block) / (BOX * BOX));
        declare(world, &self);
    } else {
        layout_declare(world->is_caller ? &self.plain.from : &self.plain.to, world, "boxes");
    }
    if (world->is_caller && are_given) {
        self.elements = allocate((size_t)self.count * PADDED * PADDED, sizeof(double));
        self.given = sidl_double__array_borrow(self.elements, 2, (int32_t[]){0, 0},
                                               (int32_t[]){PADDED - 1, self.count * PADDED - 1},
                                               (int32_t[]){1, PADDED});
    }
    const struct way ways[] = {{"boxes", call, refill, check, &self},
                               {"blocks", transfer_call, transfer_refill, transfer_check_call, &self.plain},
                               {0}};
    world_compare(world, ways, ROUNDS, 1);
    sidl_double__array_deleteRef(self.given);
    free(self.elements);
    transfer_end(&self.plain);
}
