/* A cold plate with four hot letters on it. */
#include "plate.h"

#include <math.h>
#include <stdio.h>

/* clang-format off */
static const char LETTERS[9][26] = {
    "                         ",
    "                         ",
    "  ####  ####  #   #  ### ",
    "  #  #  #  #  ## ##   #  ",
    "  ####  ####  # # #   #  ",
    "  #     # #   #   #   #  ",
    "  #     #  #  #   #  ### ",
    "                         ",
    "                         ",
};
/* clang-format on */

enum { SCALE = 12, ROWS = 9 * SCALE, COLUMNS = 26 * SCALE, HOT = 100 };

field plate_create(MPI_Comm comm)
{
    int rank, size;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    const int32_t lower[] = {0, COLUMNS * rank / size};
    const int32_t upper[] = {ROWS - 1, COLUMNS * (rank + 1) / size - 1};
    field u = sidl_double__array_createCol(2, lower, upper);
    FOR_EACH (j, u, 1, 0)
        FOR_EACH (i, u, 0, 0)
            sidlArrayElem2(u, i, j) = LETTERS[i / SCALE][j / SCALE] == '#' ? HOT : 0;
    return u;
}

void plate_print(field u)
{
    for (int32_t i = SCALE + 3; i < ROWS - SCALE; i += 6) {
        for (int32_t j = 2; j < COLUMNS; j += 4)
            putchar(" .:-=+*#%@"[lround(9 * sidlArrayElem2(u, i, j) / HOT)]);
        putchar('\n');
    }
}

bool plate_save(field u, const char *path)
{
    FILE *file = fopen(path, "wb");
    if (!file)
        return false;
    fprintf(file, "P6 %d %d 255\n", COLUMNS, ROWS);
    /* From black through red and yellow to white, like glowing iron. */
    FOR_EACH (i, u, 0, 0)
        FOR_EACH (j, u, 1, 0)
            for (int channel = 0; channel < 3; channel++)
                fputc((int)(255 * fmin(fmax(3 * sidlArrayElem2(u, i, j) / HOT - channel, 0), 1)), file);
    return fclose(file) == 0;
}
