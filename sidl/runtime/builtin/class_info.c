/* sidl.ClassInfoI: the name and versions of a class. */
#include <stdlib.h>

#include "sidl/runtime/object/text.h"
#include "sidl_ClassInfoI_Impl.h"
#include "sidl_String.h"

struct sidl_ClassInfoI__data {
    char *name, *version;
    int32_t major, minor;
};

void impl_sidl_ClassInfoI__ctor(sidl_ClassInfoI self, sidl_BaseInterface *ex)
{
    sidl_ClassInfoI__set_data(self, sidl_allocate(sizeof(struct sidl_ClassInfoI__data), "class info", ex));
}

void impl_sidl_ClassInfoI__dtor(sidl_ClassInfoI self, sidl_BaseInterface *ex)
{
    *ex = NULL;
    struct sidl_ClassInfoI__data *data = sidl_ClassInfoI__get_data(self);
    free(data->name);
    free(data->version);
    free(data);
}

void impl_sidl_ClassInfoI_setName(sidl_ClassInfoI self, const char *name, sidl_BaseInterface *ex)
{
    sidl_replace_text(&sidl_ClassInfoI__get_data(self)->name, name, ex);
}

void impl_sidl_ClassInfoI_setVersion(sidl_ClassInfoI self, const char *version, sidl_BaseInterface *ex)
{
    sidl_replace_text(&sidl_ClassInfoI__get_data(self)->version, version, ex);
}

void impl_sidl_ClassInfoI_setIORVersion(sidl_ClassInfoI self, int32_t major, int32_t minor,
                                        sidl_BaseInterface *ex)
{
    *ex = NULL;
    struct sidl_ClassInfoI__data *data = sidl_ClassInfoI__get_data(self);
    data->major = major;
    data->minor = minor;
}

char *impl_sidl_ClassInfoI_getName(sidl_ClassInfoI self, sidl_BaseInterface *ex)
{
    return sidl_String_strdup_ex(sidl_ClassInfoI__get_data(self)->name, ex);
}

char *impl_sidl_ClassInfoI_getVersion(sidl_ClassInfoI self, sidl_BaseInterface *ex)
{
    return sidl_String_strdup_ex(sidl_ClassInfoI__get_data(self)->version, ex);
}

char *impl_sidl_ClassInfoI_getIORVersion(sidl_ClassInfoI self, sidl_BaseInterface *ex)
{
    const struct sidl_ClassInfoI__data *data = sidl_ClassInfoI__get_data(self);
    return sidl_format(ex, "%d.%d", data->major, data->minor);
}
