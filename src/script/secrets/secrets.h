/* Hides tokens and passwords in all that is made to be sent. A secret is known by its name, its place in a
 * command or an address, or its shape; one that was found once is then masked wherever else it stands. */
#ifndef SJTOP_SCRIPT_SECRETS_SECRETS_H
#define SJTOP_SCRIPT_SECRETS_SECRETS_H

#include "model/job.h"
#include "util/buf.h"

struct secrets;

/* It starts with those in the environment. */
struct secrets *secrets_new(void);
void secrets_free(struct secrets *secrets);
/* The set for what this process itself sends: pages and mail. It is never freed. */
struct secrets *secrets_shared(void);

/* Remembers the secrets in TEXT, which may be NULL. Learn all the texts before masking any. */
void secrets_learn(struct secrets *secrets, const char *text);
/* For a text that may hold NULs. */
void secrets_learn_bytes(struct secrets *secrets, const struct buf *text);
/* From its script, submit line and comment. */
void secrets_learn_job(struct secrets *secrets, const struct job *job);

/* Overwrites each secret with asterisks, so that every offset stays, and returns how many there were. TEXT
 * may be NULL. */
size_t secrets_mask(struct secrets *secrets, char *text);
size_t secrets_mask_bytes(struct secrets *secrets, struct buf *text);
/* A masked copy, which the caller frees. */
char *secrets_masked(struct secrets *secrets, const char *text) NEVER_NULL;
/* Masks the text in the checked lines of wire/fields.h, such as a snapshot's, and sums them again. */
size_t secrets_mask_lines(struct secrets *secrets, struct buf *lines);

#endif
