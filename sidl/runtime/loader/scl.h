/* Reads .scl files, which say what library holds which classes. */
#ifndef SIDL_RUNTIME_LOADER_SCL_H
#define SIDL_RUNTIME_LOADER_SCL_H

#include <stdbool.h>

struct sidl_scl_query {
    const char *class_name, *target;
    /* Gets each library that has the class, until it returns true. */
    bool (*take)(void *context, const char *uri, bool global, bool lazy);
    void *context;
};

/* Goes through a list of .scl files and of folders that hold them, separated by semicolons. What cannot be
 * read is passed over, and becomes the loader's problem. */
void sidl_scl_search(const char *search_path, const struct sidl_scl_query *query);

#endif
