/* Sends the messages that are not worth a buffer of their own. */
#include "prmi/wire/messages.h"

void prmi_say(struct sidl_channel *channel, struct prmi_header header, const void *bytes, size_t size)
{
    struct sidl_buffer message = {0};
    if (size > 0 && sidl_buffer_reserve(&message, sizeof header + size)) {
        sidl_put(&message, &header, sizeof header);
        sidl_put(&message, bytes, size);
        sidl_channel_send(channel, message.data, message.size, NULL);
        sidl_buffer_free(&message);
    } else {
        sidl_channel_send(channel, &header, sizeof header, NULL);
    }
}
