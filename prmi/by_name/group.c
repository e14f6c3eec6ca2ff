/* sidl.prmi.Group: a list of objects, each with a reference. */
#include <stdlib.h>
#include <string.h>

#include "prmi/cohort/fault.h"
#include "sidl/runtime/object/text.h"
#include "sidl_dynamic.h"
#include "sidl_prmi_Group_Impl.h"

struct sidl_prmi_Group__data {
    sidl_BaseInterface *members;
    int32_t size, capacity;
};
typedef struct sidl_prmi_Group__data list;

static list *list_of(sidl_prmi_Group self, sidl_BaseInterface *ex)
{
    *ex = NULL;
    return sidl_prmi_Group__get_data(self);
}

void impl_sidl_prmi_Group__ctor(sidl_prmi_Group self, sidl_BaseInterface *ex)
{
    sidl_prmi_Group__set_data(self, sidl_allocate(sizeof(list), "a group", ex));
}

void impl_sidl_prmi_Group_clear(sidl_prmi_Group self, sidl_BaseInterface *ex)
{
    list *group = list_of(self, ex);
    const list old = *group;
    *group = (list){0};
    for (int32_t rank = 0; rank < old.size; rank++)
        sidl_release(old.members[rank]);
    free((void *)old.members);
}

void impl_sidl_prmi_Group__dtor(sidl_prmi_Group self, sidl_BaseInterface *ex)
{
    impl_sidl_prmi_Group_clear(self, ex);
    free(list_of(self, ex));
}

void impl_sidl_prmi_Group_add(sidl_prmi_Group self, sidl_BaseInterface member, sidl_BaseInterface *ex)
{
    list *group = list_of(self, ex);
    if (!member) {
        sidl_raise(ex, PRMI_USAGE_EXCEPTION, "a group cannot hold NULL.");
        return;
    }
    if (group->size == group->capacity) {
        const size_t capacity = 2 * (size_t)group->capacity + 8;
        void *grown =
            capacity > INT32_MAX ? NULL : reallocarray((void *)group->members, capacity, sizeof(void *));
        if (!grown) {
            sidl_raise_memory(ex, "a group");
            return;
        }
        group->members = (sidl_BaseInterface *)grown;
        group->capacity = (int32_t)capacity;
    }
    group->members[group->size++] = sidl_retain(member);
}

void impl_sidl_prmi_Group_merge(sidl_prmi_Group self, sidl_prmi_Group other, sidl_BaseInterface *ex)
{
    *ex = NULL;
    const int32_t size = other ? sidl_prmi_Group_getSize(other, ex) : 0;
    for (int32_t rank = 0; rank < size && !*ex; rank++) {
        sidl_BaseInterface member = sidl_prmi_Group_getMember(other, rank, ex);
        if (!*ex)
            impl_sidl_prmi_Group_add(self, member, ex);
        sidl_release(member);
    }
}

static bool has_rank(const list *group, int32_t rank, sidl_BaseInterface *ex)
{
    if (rank < 0 || rank >= group->size)
        sidl_raise(ex, PRMI_RANK_EXCEPTION, "a group of %d members has no rank %d.", group->size, rank);
    return !*ex;
}

sidl_BaseInterface impl_sidl_prmi_Group_getMember(sidl_prmi_Group self, int32_t rank, sidl_BaseInterface *ex)
{
    const list *group = list_of(self, ex);
    return has_rank(group, rank, ex) ? sidl_retain(group->members[rank]) : NULL;
}

void impl_sidl_prmi_Group_removeAt(sidl_prmi_Group self, int32_t rank, sidl_BaseInterface *ex)
{
    list *group = list_of(self, ex);
    if (!has_rank(group, rank, ex))
        return;
    sidl_BaseInterface member = group->members[rank];
    group->size--;
    memmove((void *)&group->members[rank], (void *)&group->members[rank + 1],
            (size_t)(group->size - rank) * sizeof(void *));
    sidl_release(member);
}

/* Two proxies are one member if they have one URL. That asks no server, so a lost member can be removed. */
static bool has_same_url(sidl_BaseInterface one, sidl_BaseInterface other)
{
    sidl_BaseInterface thrown;
    if (!sidl_is_remote(one, &thrown) || !sidl_is_remote(other, &thrown))
        return false;
    char *mine = sidl_rmi_url(one, &thrown);
    char *theirs = thrown ? NULL : sidl_rmi_url(other, &thrown);
    const bool same = mine && theirs && strcmp(mine, theirs) == 0;
    free(mine);
    free(theirs);
    sidl_release(thrown);
    return same;
}

int32_t impl_sidl_prmi_Group_getRank(sidl_prmi_Group self, sidl_BaseInterface member, sidl_BaseInterface *ex)
{
    const list *group = list_of(self, ex);
    for (int32_t rank = 0; rank < group->size; rank++)
        if (group->members[rank] == member)
            return rank;
    for (int32_t rank = 0; rank < group->size; rank++)
        if (has_same_url(member, group->members[rank]))
            return rank;
    sidl_raise(ex, PRMI_RANK_EXCEPTION, "the object is not among the group's %d members.", group->size);
    return -1;
}

void impl_sidl_prmi_Group_remove(sidl_prmi_Group self, sidl_BaseInterface member, sidl_BaseInterface *ex)
{
    const int32_t rank = impl_sidl_prmi_Group_getRank(self, member, ex);
    if (!*ex)
        impl_sidl_prmi_Group_removeAt(self, rank, ex);
}

int32_t impl_sidl_prmi_Group_getSize(sidl_prmi_Group self, sidl_BaseInterface *ex)
{
    return list_of(self, ex)->size;
}

sidl_bool impl_sidl_prmi_Group_isEmpty(sidl_prmi_Group self, sidl_BaseInterface *ex)
{
    return list_of(self, ex)->size == 0;
}
