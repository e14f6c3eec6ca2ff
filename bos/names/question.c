/* Asks questions about names, and waits for the answers. */
#include "bos/names/question.h"

#include "sidl/runtime/object/waiting.h"

bool bos_say(struct sidl_channel *channel, enum bos_message kind, const void *bytes, size_t size)
{
    struct sidl_buffer message = {0};
    sidl_put_u8(&message, (uint8_t)kind);
    sidl_put(&message, bytes, size);
    const bool is_whole = !message.failed;
    if (is_whole)
        sidl_channel_send(channel, message.data, message.size, NULL);
    sidl_buffer_free(&message);
    return is_whole;
}

static void lose(void *context, enum sidl_loss loss, const char *why)
{
    struct bos_question *question = context;
    question->is_lost = true;
    question->loss = loss;
    sidl_buffer_printf(&question->why, "%s", why);
    if (question->lost)
        question->lost(question);
}

static struct sidl_sink *take_answer(void *context, const void *bytes, size_t size,
                                     SIDL_UNUSED size_t body_size)
{
    struct bos_question *question = context;
    struct sidl_reader message = sidl_reader_of(bytes, size);
    question->answer = sidl_get_u8(&message);
    sidl_buffer_clear(&question->rest);
    sidl_put(&question->rest, message.at, message.left);
    return NULL;
}

void bos_question_ask(struct bos_question *question, const char *url, enum bos_message kind,
                      const void *bytes, size_t size)
{
    static const struct sidl_channel_handler handler = {take_answer, lose};
    question->channel = sidl_channel_open(url, SIDL_SERVICE_NAMES, &handler, question);
    if (!question->channel || !bos_say(question->channel, kind, bytes, size))
        lose(question, SIDL_LOSS_RESOURCE, "out of memory");
}

struct round {
    const struct bos_question *questions;
    size_t count;
};

static bool is_over(void *context)
{
    const struct round *round = context;
    for (size_t i = 0; i < round->count; i++)
        if (round->questions[i].channel && !round->questions[i].answer && !round->questions[i].is_lost)
            return false;
    return true;
}

void bos_questions_await(const struct bos_question questions[], size_t count, double seconds)
{
    struct round round = {questions, count};
    if (!is_over(&round))
        sidl_wait_quietly(is_over, &round, seconds);
}

void bos_question_end(struct bos_question *question)
{
    if (question->channel)
        sidl_channel_close(question->channel, false);
    sidl_buffer_free(&question->rest);
    sidl_buffer_free(&question->why);
    *question = (struct bos_question){question->lost, .channel = NULL};
}
