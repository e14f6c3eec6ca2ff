/* Makes one exception of two, so that neither failure is dropped. */
#include <stdlib.h>

#include "sidl/runtime/object/object.h"
#include "sidl/runtime/rmi/call_log.h"
#include "sidl_BaseException.h"

static void append(sidl_BaseException first, sidl_BaseException second, sidl_BaseInterface *ex)
{
    struct sidl_buffer text = {0};
    char *note = sidl_BaseException_getNote(first, ex);
    char *other = *ex ? NULL : sidl_BaseException_getNote(second, ex);
    char *trace = *ex ? NULL : sidl_BaseException_getTrace(second, ex);
    sidl_buffer_printf(&text, "%s\nAlso, %s: %s%s%s", note ? note : "", sidl_object_type(second)->name,
                       other ? other : "", trace && *trace ? "\n" : "", trace ? trace : "");
    if (!*ex && !text.failed)
        sidl_BaseException_setNote(first, sidl_buffer_text(&text), ex);
    sidl_buffer_free(&text);
    free(note);
    free(other);
    free(trace);
}

static bool has_note(sidl_BaseInterface thrown)
{
    return thrown && sidl_type_is(sidl_object_type(thrown), "sidl.BaseException");
}

void sidl_raise_also(sidl_BaseInterface *ex, sidl_BaseInterface thrown)
{
    if (!*ex) {
        *ex = thrown;
        return;
    }
    sidl_BaseInterface ignored = NULL;
    if (has_note(*ex) && has_note(thrown))
        append((sidl_BaseException)*ex, (sidl_BaseException)thrown, &ignored);
    sidl_release(ignored);
    sidl_release(thrown);
}
