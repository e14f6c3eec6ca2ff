/* The mark for a private function or variable that another of prmi's libraries, tools or tests needs. Without
 * it, a library exports only what the installed headers declare. What has it may change in any release. */
#ifndef SIDL_RUNTIME_BASE_SHARED_H
#define SIDL_RUNTIME_BASE_SHARED_H

#define SIDL_SHARED __attribute__((visibility("default")))

#endif
