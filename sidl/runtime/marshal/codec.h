/* The serializer and deserializer of bytes. Both are cheap to aim again, so a caller keeps one of each.
 * They are the classes sidl.internal.Encoder and Decoder; these functions take their subclasses too. */
#ifndef SIDL_RUNTIME_MARSHAL_CODEC_H
#define SIDL_RUNTIME_MARSHAL_CODEC_H

#include "sidl/runtime/base/buffer.h"
#include "sidl/runtime/base/shared.h"
#include "sidl_io_Deserializer.h"
#include "sidl_io_Serializer.h"

enum sidl_dialect {
    SIDL_DIALECT_NATIVE,    /* keeps NULL and "" apart, and an exception's ancestry */
    SIDL_DIALECT_CANONICAL, /* native, but equal values give equal bytes: arrays in column order, opaques 0 */
    SIDL_DIALECT_SIMPLE     /* Babel's */
};

SIDL_SHARED sidl_io_Serializer sidl_encoder_create(sidl_BaseInterface *ex);
/* Values are appended to `to`, and aligned from its present size. The buffer stays the caller's. */
SIDL_SHARED void sidl_encoder_aim(sidl_io_Serializer encoder, struct sidl_buffer *to,
                                  enum sidl_dialect dialect);

SIDL_SHARED sidl_io_Deserializer sidl_decoder_create(sidl_BaseInterface *ex);
/* The bytes stay the caller's, and may be at any address. */
SIDL_SHARED void sidl_decoder_aim(sidl_io_Deserializer decoder, const void *bytes, size_t size,
                                  enum sidl_dialect dialect);

/* A copy of a remote object comes as its URL. This fetches the copy; it is set as libsidl loads. */
typedef struct sidl_io_Serializable__object *sidl_url_copier(const char *url, sidl_BaseInterface *ex);
void sidl_set_url_copier(sidl_url_copier *copier);

/* What is left to read, for a protocol that has bytes of its own between the values. */
SIDL_SHARED struct sidl_reader *sidl_decoder_reader(sidl_io_Deserializer decoder);

/* An exception by value, in the native dialect. If its packObj throws, its class, note and trace remain. */
SIDL_SHARED void sidl_exception_encode(sidl_BaseInterface thrown, struct sidl_buffer *to);
/* Never NULL: a stand-in if the class has no implementation here, a ProtocolException for damaged bytes. */
SIDL_SHARED sidl_BaseInterface sidl_exception_decode(const void *bytes, size_t size);
/* Writes its class and its note as a text. Runs no user code. */
SIDL_SHARED void sidl_exception_summarize(struct sidl_reader bytes, char *text, size_t size);

#endif
