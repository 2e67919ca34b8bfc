/* Writes a MIME message and hands it to [mail] command. No text of a user's can become a header. */
#ifndef SJTOP_SHOW_EXPORT_MAIL_H
#define SJTOP_SHOW_EXPORT_MAIL_H

#include "util/buf.h"
#include "util/config.h"

struct attachment {
    const char *name, *type; /* literals or job ids: they go into headers as they are */
    const char *text;
};

/* It owns nothing. */
struct mail {
    const char *to; /* addresses or local names, with commas between them */
    const char *subject, *body;
    const struct attachment *attachments;
    size_t attachment_count;
};

/* These return NULL, or a sentence on what is wrong that the caller frees. */
char *mail_check_addresses(const char *addresses);
/* Whether mail to TO could be handed over: for saying so before a long wait. */
char *mail_check(const struct config *config, const char *to);
/* Serves the loop until the command is done, so it is not for callbacks. */
char *mail_send(const struct config *config, const struct mail *mail);

/* MAIL's addresses and FROM, which may be empty, must have passed the check. */
void mail_write(struct buf *out, const struct mail *mail, const char *from, int64_t now);

#endif
