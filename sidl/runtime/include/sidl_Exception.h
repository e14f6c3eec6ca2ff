/* Throwing and catching. `e` is an lvalue of type sidl_BaseInterface; the user supplies the label EXIT. */
#ifndef included_sidl_Exception_h
#define included_sidl_Exception_h

#include "sidlType.h"
#include "sidl_BaseException.h"
#include "sidl_BaseInterface.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The function's name in trace lines. Impl files define it anew before each function. */
#ifndef __FUNC__
#define __FUNC__ "unknown" /* NOLINT(bugprone-reserved-identifier) */
#endif

/* Adds the trace line "in FUNCTION at FILE:LINE". */
void sidl_update_exception(struct sidl_BaseInterface__object *thrown, const char *file, int32_t line,
                           const char *function);
/* Prints the class name, note and trace to stderr. */
void sidl_report_exception(struct sidl_BaseInterface__object *thrown);
/* True if `thrown` is not NULL and is of the dotted type. */
int SIDL_CATCH(struct sidl_BaseInterface__object *thrown, const char *type);

/* The macros are plain blocks, because existing code leaves the semicolon out. */

/* Stores a new exception of class X in `e`, unless one is pending, and leaves. If the class cannot be
 * created, `e` gets the exception that says why. */
#define SIDL_THROW(e, X, note)                                                                               \
    {                                                                                                        \
        if (!(e)) {                                                                                          \
            struct sidl_BaseInterface__object *sidl_failure_ = NULL;                                         \
            struct sidl_BaseException__object *sidl_thrown_ =                                                \
                (struct sidl_BaseException__object *)X##__create(&sidl_failure_);                            \
            if (sidl_thrown_) {                                                                              \
                sidl_BaseException_setNote(sidl_thrown_, (note), &sidl_failure_);                            \
                SIDL_CLEAR(sidl_failure_)                                                                    \
            }                                                                                                \
            (e) = sidl_thrown_ ? (struct sidl_BaseInterface__object *)sidl_thrown_ : sidl_failure_;          \
            sidl_update_exception((e), __FILE__, __LINE__, __FUNC__);                                        \
        }                                                                                                    \
        goto EXIT;                                                                                           \
    }

/* If there is an exception, adds a trace line and leaves. */
#define SIDL_CHECK(e)                                                                                        \
    {                                                                                                        \
        if (e) {                                                                                             \
            sidl_update_exception((e), __FILE__, __LINE__, __FUNC__);                                        \
            goto EXIT;                                                                                       \
        }                                                                                                    \
    }

/* As SIDL_CHECK, and prints the exception. */
#define SIDL_REPORT(e)                                                                                       \
    {                                                                                                        \
        if (e) {                                                                                             \
            sidl_update_exception((e), __FILE__, __LINE__, __FUNC__);                                        \
            sidl_report_exception(e);                                                                        \
            goto EXIT;                                                                                       \
        }                                                                                                    \
    }

/* Releases the exception, if there is one, and sets `e` to NULL. */
#define SIDL_CLEAR(e)                                                                                        \
    {                                                                                                        \
        if (e) {                                                                                             \
            struct sidl_BaseInterface__object *sidl_cleared_ = (e);                                          \
            sidl_deleteRef_atexit(&sidl_cleared_);                                                           \
            (e) = NULL;                                                                                      \
        }                                                                                                    \
    }

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
