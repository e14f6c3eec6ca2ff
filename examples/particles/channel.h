/* What both programs know: the columns of a grain, and which rank of the air has which region. */
#ifndef CHANNEL_H
#define CHANNEL_H

enum { CELLS = 60 }; /* the channel is a ring */
enum { PLACE, HEIGHT, MASS, COLUMNS };

static inline int owner_of(double place, int ranks)
{
    return (int)place * ranks / CELLS;
}

#endif
