/* Hides what looks like a token or a password, before text goes into a report, a mail or a saved file. */
#ifndef SJTOP_UTIL_SECRETS_H
#define SJTOP_UTIL_SECRETS_H

#include <stddef.h>

/* Overwrites each with asterisks, so that every offset stays as it is. A NUL follows TEXT's LEN bytes.
 * Returns how many there were. */
size_t secrets_mask_bytes(char *text, size_t len);
/* Takes NULL. */
size_t secrets_mask(char *text);

#endif
