/* The two ways between Python and the library, and with them the GIL, signals and the interpreter's end.
 *
 * The library runs classes and owners with none of its locks held, so a thread with the GIL may take those.
 */
#ifndef PRMI_PYTHON_THREADS_H
#define PRMI_PYTHON_THREADS_H

#include "module.h"

/* Bracket a call of the library, which runs without the GIL. */
struct wait {
    PyThreadState *state;
    unsigned signals;
};
struct wait begin_wait(void);
/* Takes the library's exception and raises it, or else what a signal handler has raised meanwhile. */
bool end_wait(struct wait wait, sidl_BaseInterface thrown);

/* Bracket Python code that the library runs, on any thread. False, with no GIL, if Python has ended. */
struct visit {
    PyGILState_STATE state;
    PyObject *pending;
};
bool enter_python(struct visit *visit);
void leave_python(const struct visit *visit);
/* During a visit: takes an exception such as KeyboardInterrupt, with which the wait around it is to end. */
void end_wait_with(struct visit *visit, PyObject *error);

/* Calls on proxies keep the program's order, also where a tool such as JAX makes some of them later, on a
 * thread of its own. It gives a function that waits for those, and this runs it before all that must not
 * overtake. */
void set_barrier(PyObject *function);
bool pass_barrier(void);

/* From now on only this thread enters Python, and only from its own waits. */
void end_visits(bool awaits_others);
bool python_is_ending(void);

/* A buffer that a SIDL array is on. */
struct held_buffer {
    Py_buffer view;
    struct held_buffer *next;
};
/* For sidl_array_wrap. It needs no GIL, and only lists the buffer for release_buffers. */
void give_buffer_back(void *held);
void release_buffers(void);

#endif
