/* The user's key. These need the loop's lock. */
#ifndef PROTOCOLS_NATIVE_CONNECT_KEY_H
#define PROTOCOLS_NATIVE_CONNECT_KEY_H

#include "protocols/native/link/failure.h"

enum { KEY_BYTES = 32 };

/* Reads the key file, or makes it, unless that is done. NULL on failure. */
const unsigned char *key_get(struct native_failure *failure);
/* The file that key_get last used. */
const char *key_file(void);
void key_forget(void);

#endif
