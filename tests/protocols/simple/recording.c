#include "tests/protocols/simple/recording.h"

#include <arpa/inet.h>
#include <pthread.h>
#include <stdlib.h>

#include "tests/support/require.h"
#include "tests/support/runner.h"

void recordings_visit(void (*visit)(const char *name, const char *text))
{
    char path[4096];
    static char *all;
    snprintf(path, sizeof path, "%s/tests/protocols/simple/exchanges.txt", test_source_folder);
    FILE *file = fopen(path, "re");
    REQUIRE(file && getdelim(&all, &(size_t){0}, '\0', file) > 0);
    fclose(file);
    for (char *name = strstr(all, "\nname: "), *next; name; name = next) {
        char *text = strchr(name += strlen("\nname: "), '\n');
        next = strstr(text, "\nname: ");
        *text++ = '\0';
        if (next)
            *next = '\0';
        visit(name, text);
    }
}

static void put_ports(const struct recording *recording, void *bytes, size_t size)
{
    /* An object's id may be 9000 too. */
    for (char *at = bytes; size >= 6; size--) {
        if (*at++ != 'd' && memcmp(at, ":900", 4) == 0 && (at[4] == '0' || at[4] == '1')) {
            char digits[16];
            snprintf(digits, sizeof digits, "%d", recording->ports[at[4] - '0']);
            memcpy(at + 1, digits, 4);
        }
    }
}

static void put_hex(const struct recording *recording, struct sidl_buffer *to, const char *hex)
{
    for (; hex[0] && hex[1]; hex += 2)
        sidl_put_u8(to, (uint8_t)strtol((char[]){hex[0], hex[1], 0}, NULL, 16));
    put_ports(recording, to->data, to->size);
}

void recording_parse(struct recording *recording, const char *text)
{
    static char *copy;
    char *rest = copy = strdup(text);
    put_ports(recording, copy, strlen(copy));
    struct exchange *last = recording->exchanges;
    for (char *line; (line = strsep(&rest, "\n")) && *line;) {
        char *value = strchr(line, ' ') + 1;
        if (*line == 'c') {
            recording->calls[recording->call_count++] = value;
        } else if (strncmp(line, "result", 6) == 0) {
            recording->results[recording->call_count - 1] = value;
        } else if (*line == 'e') {
            last = &recording->exchanges[recording->exchange_count++];
            last->from = strstr(line, "from=client") ? CLIENT : SERVER;
            last->to = strstr(line, "to=9001") ? CLIENT : SERVER;
            last->inside = strstr(line, "inside=") ? (int)strtol(strstr(line, "inside=") + 7, NULL, 10) : 0;
        } else {
            put_hex(recording, strncmp(line, "request", 7) == 0 ? &last->request : &last->response, value);
        }
    }
}

static struct sockaddr_in loopback(int port)
{
    return (struct sockaddr_in){AF_INET, htons((uint16_t)port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

static void read_frame(int link, struct sidl_buffer *frame)
{
    uint32_t length;
    if (recv(link, &length, sizeof length, MSG_WAITALL) != sizeof length)
        return;
    sidl_put_u32(frame, length);
    REQUIRE(recv(link, sidl_buffer_extend(frame, ntohl(length)), ntohl(length), MSG_WAITALL) ==
            ntohl(length));
}

static bool has_text(const struct sidl_buffer *bytes, const char *text)
{
    return bytes->size > 0 && memmem(bytes->data, bytes->size, text, strlen(text));
}

static void show(const char *title, const struct sidl_buffer *bytes)
{
    printf("%s: ", title);
    for (size_t i = 0; i < bytes->size; i++)
        printf(bytes->data[i] >= ' ' && bytes->data[i] < 127 ? "%c" : "\\%02x", bytes->data[i]);
    putchar('\n');
}

/* An address is only zero or not. Of an exception, only the class counts, and the note where wire.Probe.fail
 * set it. */
static bool responses_agree(const struct sidl_buffer *recorded, const struct sidl_buffer *got)
{
    if (recorded->size == 0 || got->size == 0)
        return recorded->size == got->size;
    const size_t flag =
        (size_t)((unsigned char *)memmem(recorded->data, recorded->size, ":args:", 6) - recorded->data) + 6;
    size_t end = recorded->size;
    if (recorded->data[flag]) {
        end = (flag + 2 + 3) / 4 * 4;
        for (int strings = has_text(recorded, ":fail:") ? 2 : 1; strings > 0; strings--)
            end = (end + 4 + recorded->data[end] + 3) / 4 * 4;
    } else if (got->size != recorded->size) {
        return false;
    } else if (has_text(recorded, ":_cast:")) {
        end -= 8;
        if (!memcmp(recorded->data + end, &(uint64_t){0}, 8) != !memcmp(got->data + end, &(uint64_t){0}, 8))
            return false;
    }
    return got->size >= end && memcmp(recorded->data + 4, got->data + 4, end - 4) == 0;
}

void recording_send(struct recording *recording, struct exchange *exchange)
{
    const struct sockaddr_in address = loopback(recording->ports[exchange->to]);
    const int link = socket(AF_INET, SOCK_STREAM, 0);
    struct sidl_buffer got = {0};
    REQUIRE(connect(link, (const struct sockaddr *)&address, sizeof address) == 0);
    REQUIRE(send(link, exchange->request.data, exchange->request.size, 0) == (ssize_t)exchange->request.size);
    /* In these two the recorded client hung up at once. */
    if (exchange->request.size > 0 &&
        (exchange->response.size > 0 || !has_text(&exchange->request, ":post:")))
        read_frame(link, &got);
    close(link);
    if (!responses_agree(&exchange->response, &got)) {
        show("recorded", &exchange->response);
        show("response", &got);
    }
    REQUIRE(responses_agree(&exchange->response, &got));
    exchange->is_played = true;
    sidl_buffer_free(&got);
}

static struct listener {
    struct recording *recording;
    enum party party;
    int socket;
} listener;

static void answer(struct recording *recording, int link, const struct sidl_buffer *request)
{
    for (int i = 0; i < recording->exchange_count; i++) {
        struct exchange *exchange = &recording->exchanges[i];
        if (exchange->is_played || exchange->to != listener.party || exchange->from == exchange->to ||
            exchange->request.size != request->size || !request->data ||
            memcmp(exchange->request.data, request->data, request->size) != 0)
            continue;
        exchange->is_played = true;
        for (int inner = i + 1; inner < recording->exchange_count; inner++)
            if (recording->exchanges[inner].inside == i + 1 &&
                recording->exchanges[inner].to != listener.party)
                recording_send(recording, &recording->exchanges[inner]);
        send(link, exchange->response.data, exchange->response.size, MSG_NOSIGNAL);
        return;
    }
    if (!has_text(request, ":deleteRef:"))
        show("not recorded", request);
    REQUIRE(has_text(request, ":deleteRef:"));
    struct sidl_buffer response = {0};
    sidl_put_u32(&response, htonl((uint32_t)request->size - 3));
    sidl_put(&response, "RESP", 4);
    sidl_put(&response, request->data + 8, request->size - 8);
    sidl_put_u8(&response, 0);
    recording->surplus++;
    send(link, response.data, response.size, MSG_NOSIGNAL);
    sidl_buffer_free(&response);
}

static void *answer_all(void *unused)
{
    for (int link; (link = accept(listener.socket, NULL, NULL)) >= 0; close(link)) {
        struct sidl_buffer request = {0};
        read_frame(link, &request);
        if (request.size > 0)
            answer(listener.recording, link, &request);
        sidl_buffer_free(&request);
    }
    return unused;
}

void recording_listen(struct recording *recording, enum party party)
{
    listener = (struct listener){recording, party, socket(AF_INET, SOCK_STREAM, 0)};
    int port = 2000 + getpid() % 6000;
    for (struct sockaddr_in address;
         address = loopback(port), bind(listener.socket, (struct sockaddr *)&address, sizeof address) != 0;)
        REQUIRE(++port < 9000);
    recording->ports[party] = port;
    pthread_t thread;
    REQUIRE(listen(listener.socket, 16) == 0);
    REQUIRE(pthread_create(&thread, NULL, answer_all, NULL) == 0);
    pthread_detach(thread);
}
