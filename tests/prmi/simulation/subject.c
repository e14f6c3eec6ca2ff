/* The subject's methods, which never run: the simulated ranks stand in for them. */
#include "tests/prmi/simulation/world.h"

#define IDLE(name, ...)                                                                                      \
    void impl_world_Subject_##name(SIDL_UNUSED world_Subject self, __VA_ARGS__, sidl_BaseInterface *_ex)     \
    {                                                                                                        \
        *_ex = NULL;                                                                                         \
    }
#define IN(name) SIDL_UNUSED struct sidl_long__array *name
#define OUT(name) SIDL_UNUSED struct sidl_long__array **name

void impl_world_Subject_plain(SIDL_UNUSED world_Subject self, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
}

IDLE(spread, IN(a))
IDLE(scatter, IN(a))
IDLE(fetch, OUT(fetched))
IDLE(tell, IN(x))
IDLE(ask, IN(x), OUT(y))
IDLE(inject, SIDL_UNUSED struct sidl_int__array *owner, IN(x))
IDLE(route, SIDL_UNUSED struct sidl_int__array *owner, IN(x), OUT(y))
IDLE(deal, IN(listed))
IDLE(swap, IN(listed), OUT(y))

const struct method_facts method_facts[METHODS] = {
    [PLAIN] = {"plain", GIVES_NOTHING, NO_PARAM, NO_PARAM},
    [SPREAD] = {"spread", GIVES_BLOCKS, 0, NO_PARAM},
    [SCATTER] = {"scatter", GIVES_BLOCKS, 0, NO_PARAM},
    [FETCH] = {"fetch", GIVES_NOTHING, NO_PARAM, 0},
    [TELL] = {"tell", GIVES_RAGGED, 0, NO_PARAM},
    [ASK] = {"ask", GIVES_RAGGED, 0, 1},
    [INJECT] = {"inject", GIVES_ROUTED, 1, NO_PARAM},
    [ROUTE] = {"route", GIVES_ROUTED, 1, 2},
    [DEAL] = {"deal", GIVES_LISTS, 0, NO_PARAM},
    [SWAP] = {"swap", GIVES_LISTS, 0, 1},
};
