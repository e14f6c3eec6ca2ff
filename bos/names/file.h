/* The files of a names folder, which may hold anybody's files beside them. */
#ifndef BOS_NAMES_FILE_H
#define BOS_NAMES_FILE_H

#include "bos/names/entry.h"
#include "sidl_BaseInterface.h"

/* But for the first, a file is called .prmi-KIND-TOKEN-NAME. So it is known as prmi's without being opened,
 * and no other entry ever takes its path. Each holds its entry's text. */
enum bos_file_kind {
    BOS_FILE_NAME,   /* called as the name is */
    BOS_FILE_MARK,   /* says that that file is prmi's; it comes first and goes last */
    BOS_FILE_BID,    /* of a process that is about to change who has the name */
    BOS_FILE_SPARE,  /* stands for the name's file, while that belongs to a hidden server */
    BOS_FILE_MEMBER, /* of the collection with that name */
    BOS_FILE_KINDS
};

struct bos_file {
    const char *folder;
    enum bos_file_kind kind;
    uint64_t token;
    char name[BOS_NAME_SIZE];
};

struct bos_files {
    struct bos_file *items; /* the caller frees them */
    size_t count;
};

struct bos_file bos_file_of(const char *folder, enum bos_file_kind kind, uint64_t token, const char *name);

/* The files with a token, for one name or with NULL for all. A missing folder has none. Opening the folder
 * also has NFS forget which files it took for missing. */
struct bos_files bos_files_list(const char *folder, const char *name, sidl_BaseInterface *ex);

bool bos_file_exists(const struct bos_file *file);
/* False with no exception if it is missing; or if it has a token, and is another user's or not yet whole. */
bool bos_file_read(const struct bos_file *file, struct bos_name *entry, sidl_BaseInterface *ex);
/* Makes one with a token, and the folder if need be. */
bool bos_file_write(const struct bos_file *file, const struct sidl_buffer *text, sidl_BaseInterface *ex);
/* Replaces what is there. */
bool bos_file_move(const struct bos_file *from, const struct bos_file *to, sidl_BaseInterface *ex);
/* It may be missing. False if it may still be there. */
bool bos_file_remove(const struct bos_file *file);
/* The same, but one whose text lacks the token is left alone, and counts as missing. */
bool bos_file_remove_with_token(const struct bos_file *file);

#endif
