/* Passes the GIL back and forth, and lets signal handlers run during waits. */
#include "threads.h"

#include <prmi.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "errors.h"

static _Thread_local struct thread {
    int waits, visits;
    bool is_known, is_ending;
    PyObject *pending; /* the exception that its innermost wait is to raise */
} this_thread;

static struct {
    atomic_bool is_ending;
    atomic_int visits;
    _Atomic(struct held_buffer *) given_back;
    /* How often a signal handler has ended the waits, and with which class of exception at last. */
    unsigned signals;
    PyObject *signal_error;
    PyObject *barrier;
} process;

void give_buffer_back(void *buffer)
{
    struct held_buffer *held = buffer;
    held->next = atomic_load(&process.given_back);
    while (!atomic_compare_exchange_weak(&process.given_back, &held->next, held))
        continue;
}

void release_buffers(void)
{
    while (atomic_load_explicit(&process.given_back, memory_order_relaxed)) {
        for (struct held_buffer *held = atomic_exchange(&process.given_back, NULL), *next; held;
             held = next) {
            next = held->next;
            PyBuffer_Release(&held->view);
            PyMem_Free(held);
        }
    }
}

bool enter_python(struct visit *visit)
{
    struct thread *thread = &this_thread;
    atomic_fetch_add(&process.visits, 1);
    if (atomic_load(&process.is_ending) && !thread->visits && !(thread->is_ending && thread->waits)) {
        atomic_fetch_sub(&process.visits, 1);
        return false;
    }
    thread->visits++;
    *visit = (struct visit){PyGILState_Ensure(), thread->pending};
    thread->pending = NULL;
    return true;
}

void leave_python(const struct visit *visit)
{
    struct thread *thread = &this_thread;
    release_buffers();
    thread->pending = visit->pending;
    thread->visits--;
    PyGILState_Release(visit->state);
    atomic_fetch_sub(&process.visits, 1);
}

void end_wait_with(struct visit *visit, PyObject *error)
{
    if (!this_thread.waits || visit->pending) {
        Py_DECREF(error);
        return;
    }
    visit->pending = error;
    Py_XDECREF(process.signal_error);
    process.signal_error = Py_NewRef((PyObject *)Py_TYPE(error));
    process.signals++;
    prmi_interrupt();
}

static void run_signal_handlers(void)
{
    struct visit visit;
    if (!this_thread.waits || !enter_python(&visit))
        return;
    if (PyErr_CheckSignals() < 0)
        end_wait_with(&visit, take_error());
    leave_python(&visit);
}

static void forget_others_visits(void)
{
    atomic_store(&process.visits, this_thread.visits);
    this_thread.is_known = false;
}

struct wait begin_wait(void)
{
    static bool watches_forks;
    struct thread *thread = &this_thread;
    if (!thread->is_known) {
        thread->is_known = true;
        if (gettid() == getpid())
            prmi_check_while_waiting(run_signal_handlers);
        watches_forks = watches_forks || pthread_atfork(NULL, NULL, forget_others_visits) == 0;
    }
    thread->waits++;
    const unsigned signals = process.signals;
    return (struct wait){PyEval_SaveThread(), signals};
}

/* Python gives a signal to its main thread alone, and to each rank in its own time. */
static bool raise_interruption(struct wait wait)
{
    if (PyErr_CheckSignals() < 0)
        return true;
    if (wait.signals != process.signals)
        PyErr_SetNone(process.signal_error);
    return wait.signals != process.signals;
}

bool end_wait(struct wait wait, sidl_BaseInterface thrown)
{
    PyEval_RestoreThread(wait.state);
    struct thread *thread = &this_thread;
    thread->waits--;
    PyObject *pending = thread->pending;
    if (!pending && !thrown)
        return true;
    thread->pending = NULL;
    const bool is_interrupted =
        thrown && sidl_type_is(sidl_object_type(thrown), "sidl.prmi.InterruptedException");
    if (is_interrupted && (pending || raise_interruption(wait)))
        sidl_release(thrown);
    else if (thrown)
        raise_thrown(thrown);
    if (pending)
        raise_instead(pending);
    return false;
}

void set_barrier(PyObject *function)
{
    Py_XDECREF(process.barrier);
    process.barrier = Py_NewRef(function);
}

bool pass_barrier(void)
{
    if (!process.barrier)
        return true;
    PyObject *result = PyObject_CallNoArgs(process.barrier);
    Py_XDECREF(result);
    return result != NULL;
}

void end_visits(bool awaits_others)
{
    this_thread.is_ending = true;
    atomic_store(&process.is_ending, true);
    while (awaits_others && atomic_load(&process.visits) > this_thread.visits && PyErr_CheckSignals() == 0) {
        PyThreadState *state = PyEval_SaveThread();
        usleep(1000);
        PyEval_RestoreThread(state);
    }
}

bool python_is_ending(void)
{
    return atomic_load_explicit(&process.is_ending, memory_order_relaxed);
}
