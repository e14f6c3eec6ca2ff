/* The methods of ensemble.Cannon. */
#include "ensemble_Cannon_Impl.h"

/* DO-NOT-DELETE splicer.begin(ensemble.Cannon._includes) */
#include <math.h>

static const double SPEED = 100, GRAVITY = 9.81, DRAG = 0.002, DT = 2e-5, DEGREE = 0.017453292519943295;
/* DO-NOT-DELETE splicer.end(ensemble.Cannon._includes) */

double impl_ensemble_Cannon_fire(ensemble_Cannon self, double degrees, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    /* DO-NOT-DELETE splicer.begin(ensemble.Cannon.fire) */
    (void)self;
    double x = 0, y = 0, vx = SPEED * cos(degrees * DEGREE), vy = SPEED * sin(degrees * DEGREE);
    while (y >= 0) {
        const double slowing = DRAG * sqrt(vx * vx + vy * vy);
        vx -= DT * slowing * vx;
        vy -= DT * (slowing * vy + GRAVITY);
        x += DT * vx;
        y += DT * vy;
    }
    return x;
    /* DO-NOT-DELETE splicer.end(ensemble.Cannon.fire) */
}
