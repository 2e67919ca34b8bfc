#include "show/export/mail.h"

#include "script/secrets/secrets.h"
#include "source/slurm/failure.h"
#include "util/base64.h"
#include "util/child.h"
#include "util/i18n.h"
#include "util/loop.h"
#include "util/paths.h"
#include "util/str.h"
#include "util/text.h"
#include "util/units.h"
#include "util/words.h"

#include <ctype.h>
#include <time.h>
#include <unistd.h>

enum {
    MAX_ADDRESS = 254,
    MAX_SUBJECT = 300,
    WORD_BYTES = 39, /* with its frame, an encoded word of this many fits a header's line */
    LINE_BYTES = 57,
    TIMEOUT_MS = 60000,
};

/* Neither encoding that is used here can write "=_". */
#define BOUNDARY "=_sjtop"

/* Narrower than the standard: no quotes, and nothing that a mailer could take for an option, a file or a
 * pipe. */
static bool is_address(const char *text)
{
    const char *at = strchr(text, '@');
    if (*text == '-' || at == text || (at && (!at[1] || strchr(at + 1, '@'))) || strlen(text) > MAX_ADDRESS)
        return false;
    for (; *text; text++)
        if (!isascii(*text) || !(isalnum((unsigned char)*text) || strchr("@._+-='", *text)))
            return false;
    return true;
}

char *mail_check_addresses(const char *addresses)
{
    struct strings list = {0};
    strings_split(&list, addresses, ", ");
    bool right = list.len > 0;
    VEC_EACH (address, &list)
        right &= is_address(*address);
    strings_free(&list);
    return right ? NULL
                 : xasprintf(
                       _("\"%.80s\" is not a mail address; write name@example.org, or several with commas."),
                       addresses);
}

static void put_addresses(struct buf *out, const char *header, const char *addresses)
{
    struct strings list = {0};
    strings_split(&list, addresses, ", ");
    VEC_EACH (address, &list)
        buf_printf(out, "%s %s%s\n", address == list.at ? header : "", *address, address[1] ? "," : "");
    strings_free(&list);
}

static void put_subject(struct buf *out, const char *subject)
{
    struct buf clean = {0};
    text_take(&clean, &subject, MAX_SUBJECT);
    const char *text = buf_str(&clean);
    bool plain = clean.len < 3 * (size_t)MAX_SUBJECT && !strstr(text, "=?");
    for (const char *at = text; *at; at++)
        plain &= isascii(*at) != 0;
    buf_puts(out, "Subject:");
    if (plain)
        buf_printf(out, " %s\n", text);
    while (!plain && *text) {
        size_t len = strnlen(text, WORD_BYTES);
        while ((text[len] & 0xC0) == 0x80) /* a word holds whole characters */
            len--;
        buf_puts(out, " =?UTF-8?B?");
        base64_put(out, text, len);
        buf_puts(out, "?=\n");
        text += len;
    }
    buf_free(&clean);
}

/* Quoted-printable, which leaves the body readable as it is. A dot alone on a line would end some mailers'
 * input. */
static void put_body(struct buf *out, const char *text)
{
    buf_puts(out, "Content-Type: text/plain; charset=UTF-8\nContent-Transfer-Encoding: quoted-printable\n\n");
    size_t line_start = out->len;
    for (const char *at = text; *at; at++) {
        if (*at != '\n' && out->len - line_start > 72) {
            buf_puts(out, "=\n");
            line_start = out->len;
        }
        bool plain = *at == '\n' || (isascii(*at) && isprint((unsigned char)*at) && *at != '=');
        if (!plain || (*at == ' ' && (at[1] == '\n' || !at[1])) || (*at == '.' && out->len == line_start))
            buf_printf(out, "=%02X", (unsigned char)*at);
        else
            buf_putc(out, *at);
        line_start = *at == '\n' ? out->len : line_start;
    }
    buf_puts(out, out->len == line_start ? "" : "\n");
}

static void put_attachment(struct buf *out, const struct attachment *attachment)
{
    buf_printf(out,
               "\n--" BOUNDARY "\nContent-Type: %s; charset=UTF-8\nContent-Transfer-Encoding: base64\n"
               "Content-Disposition: attachment; filename=\"%s\"\n\n",
               attachment->type, attachment->name);
    /* A page's text was masked as it was written; its markup must stay. */
    char *text = str_eq(attachment->type, "text/html") ? xstrdup(attachment->text)
                                                       : secrets_masked(secrets_shared(), attachment->text);
    size_t len = strlen(text);
    for (size_t i = 0; i < len; i += LINE_BYTES) {
        base64_put(out, text + i, MIN_OF(len - i, LINE_BYTES));
        buf_putc(out, '\n');
    }
    free(text);
}

void mail_write(struct buf *out, const struct mail *mail, const char *from, int64_t now)
{
    time_t when = (time_t)now;
    struct tm parts = {0};
    char date[48] = "";
    strftime(date, sizeof date, "%a, %d %b %Y %H:%M:%S %z", localtime_r(&when, &parts));
    secrets_learn(secrets_shared(), mail->body);
    char *subject = secrets_masked(secrets_shared(), mail->subject);
    char *body = secrets_masked(secrets_shared(), mail->body);
    put_addresses(out, "From:", from);
    put_addresses(out, "To:", mail->to);
    put_subject(out, subject);
    buf_printf(out, "Date: %s\nAuto-Submitted: auto-generated\nMIME-Version: 1.0\n", date);
    if (mail->attachment_count)
        buf_puts(out, "Content-Type: multipart/mixed; boundary=\"" BOUNDARY "\"\n\n--" BOUNDARY "\n");
    put_body(out, body);
    for (size_t i = 0; i < mail->attachment_count; i++)
        put_attachment(out, &mail->attachments[i]);
    if (mail->attachment_count)
        buf_puts(out, "\n--" BOUNDARY "--\n");
    free(body);
    free(subject);
}

/* sendmail is seldom on a user's PATH. */
static char *find_mailer(const char *name)
{
    static const char *const places[] = {"/usr/sbin", "/usr/lib"};
    if (strchr(name, '/'))
        return access(name, X_OK) == 0 ? xstrdup(name) : NULL;
    char *path = path_find_program(name);
    for (size_t i = 0; !path && i < COUNT_OF(places); i++) {
        char *guess = xasprintf("%s/%s", places[i], name);
        path = access(guess, X_OK) == 0 ? xstrdup(guess) : NULL;
        free(guess);
    }
    return path;
}

static char *prepare(const struct config *config, const char *to, struct strings *argv)
{
    char *error = mail_check_addresses(to);
    if (!error && *config->mail_from)
        error = mail_check_addresses(config->mail_from);
    if (!error)
        error = words_split(config->mail_command, "[mail] command", argv);
    if (error)
        return error;
    char *path = argv->len ? find_mailer(argv->at[0]) : NULL;
    if (!path)
        return xasprintf(
            _("There is no mail program \"%s\" on this machine; name one that works like sendmail in "
              "[mail] command."),
            argv->len ? argv->at[0] : "");
    free(argv->at[0]);
    argv->at[0] = path;
    if (argv->len == 1)
        strings_add_all(argv, "-oi", "-t", NULL);
    return NULL;
}

char *mail_check(const struct config *config, const char *to)
{
    struct strings argv = {0};
    char *error = prepare(config, to, &argv);
    strings_free(&argv);
    return error;
}

struct delivery {
    bool done;
    char *error;
};

static void delivered(void *context, const struct child_result *result)
{
    struct delivery *delivery = context;
    char *words = failure_last_words(result->errors);
    delivery->done = true;
    if (result->timed_out)
        delivery->error = xstrdup(_("The mail was not sent: [mail] command did not finish within a minute."));
    else if (result->status != 0)
        delivery->error =
            xasprintf(_("The mail was not sent: [mail] command ended with status %d (%s)."),
                      result->signal ? 128 + result->signal : result->status, str_or(words, "-"));
    free(words);
}

char *mail_send(const struct config *config, const struct mail *mail)
{
    struct strings argv = {0};
    struct delivery delivery = {.error = prepare(config, mail->to, &argv)};
    if (!delivery.error) {
        struct buf message = {0};
        mail_write(&message, mail, config->mail_from, clock_now());
        struct child *child = child_start(&(struct child_spec){.argv = argv.at,
                                                               .deadline_ms = TIMEOUT_MS,
                                                               .with_input = true,
                                                               .on_exit = delivered,
                                                               .context = &delivery});
        child_write(child, message.data, message.len);
        child_close_input(child);
        buf_free(&message);
        loop_until(&delivery.done);
    }
    strings_free(&argv);
    return delivery.error;
}
