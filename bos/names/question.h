/* Questions about names, each on a channel of its own. A message is a byte for its kind, and then what is
 * listed here. All of it needs the loop's lock. */
#ifndef BOS_NAMES_QUESTION_H
#define BOS_NAMES_QUESTION_H

#include "sidl/runtime/base/buffer.h"
#include "sidl/runtime/io/channel.h"

enum bos_message {
    BOS_NO_MESSAGE,
    /* To any process. */
    BOS_HOLDS, /* a token: BOS_YES or BOS_NO */
    /* To a names server. */
    BOS_CLAIM, /* an entry: BOS_YES, for as long as the channel lasts, or BOS_NO and the rival's entry */
    BOS_EXPEL, /* a token: BOS_YES; its holder is told BOS_EXPELLED */
    BOS_FIND,  /* a name or "", a URL or "", is_for_members, the wait: BOS_YES and a block for each entry */

    BOS_YES,
    BOS_NO,
    BOS_EXPELLED,
    BOS_NOT_SERVED /* the process is no names server, or could not read the question */
};

struct bos_question {
    void (*lost)(struct bos_question *question); /* may be NULL; also follows an answer */

    struct sidl_channel *channel;
    enum bos_message answer; /* the latest */
    struct sidl_buffer rest; /* of that answer */
    bool is_lost;
    enum sidl_loss loss;
    struct sidl_buffer why;
};

/* False if memory ran out. */
bool bos_say(struct sidl_channel *channel, enum bos_message kind, const void *bytes, size_t size);

/* The question is zero but for `lost`, or has been ended. */
void bos_question_ask(struct bos_question *question, const char *url, enum bos_message kind,
                      const void *bytes, size_t size);
/* Waits until each that was asked is answered or lost, for all together at most `seconds`, or until an
 * interrupt. */
void bos_questions_await(const struct bos_question questions[], size_t count, double seconds);
void bos_question_end(struct bos_question *question);

#endif
