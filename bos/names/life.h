/* Whether the holder of an entry lives. Unless it says otherwise, a function is called without the loop's
 * lock. */
#ifndef BOS_NAMES_LIFE_H
#define BOS_NAMES_LIFE_H

#include "bos/names/store.h"

/* This process as a holder, which has it listen. The URL is not the caller's to free. */
bool bos_holder_describe(struct bos_holder *holder, sidl_BaseInterface *ex);

/* Between these two, this process tells those who ask that it holds the claim. */
void bos_life_begin(struct bos_claim *claim);
void bos_life_end(struct bos_claim *claim);
/* Needs the lock. */
bool bos_life_holds(uint64_t token);

/* Sets the life of each entry. Their holders are asked all at once, and have at most `seconds`. */
void bos_life_judge(struct bos_names *names, double seconds, sidl_BaseInterface *ex);
/* True if the holder ran on this machine and has ended, which takes no asking. */
bool bos_life_has_ended(const struct bos_name *entry);

/* True if the entry is from another host, and that URL of it would lead to this one. */
bool bos_is_out_of_reach(const struct bos_name *entry, const char *url);

#endif
