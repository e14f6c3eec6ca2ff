/* The files of the names folder. `file` is always a name within that folder. All is thread-safe. */
#ifndef BOS_NAMES_FILE_H
#define BOS_NAMES_FILE_H

#include "bos/names/names.h"

/* Puts a file with this entry in place, whole or not at all, and holds it until bos_name_withdraw. The pid
 * and the network are this process's. NULL with no exception if a live process holds the file. */
struct bos_claim *bos_file_claim(const char *file, const struct bos_name *entry, sidl_BaseInterface *ex);

/* False with no exception if there is no such file. */
bool bos_file_read(const char *file, struct bos_name *entry, sidl_BaseInterface *ex);

/* Removes a file, whoever holds it. */
void bos_file_remove(const char *file);

/* Removes the files that dead processes left. */
void bos_files_sweep(void);

/* Visits the folder's files in sorted order: those that are wanted, or with NULL all. */
void bos_files_list(bool (*is_wanted)(const char *file), void (*visit)(const char *file, void *context),
                    void *context, sidl_BaseInterface *ex);

#endif
