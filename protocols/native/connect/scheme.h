/* How the native protocol's URLs begin. */
#ifndef PROTOCOLS_NATIVE_CONNECT_SCHEME_H
#define PROTOCOLS_NATIVE_CONNECT_SCHEME_H

#define NATIVE_SCHEME "prmi://"

#endif
