#include "util/secrets.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>
#include <strings.h>

#include "util/alloc.h"
#include "util/str.h"

#define VALUE_ENDS " \t\r\n&'\"`;,<>)"

static bool is_name_letter(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_' || letter == '-';
}

static bool ends_in(const char *word, size_t len, const char *end)
{
    return len >= strlen(end) && strncasecmp(word + len - strlen(end), end, strlen(end)) == 0;
}

/* By its end, so that max_tokens and tokenizer are not. */
static bool names_secret(const char *word, size_t len)
{
    static const char *const ends[] = {"token",      "password",    "passwd", "passphrase", "secret",
                                       "_pass",      "-pass",       "_pwd",   "_pw",        "_pat",
                                       "_key",       "-key",        "apikey", "accesskey",  "secretkey",
                                       "credential", "credentials", "_auth",  "cookie",     "jwt"};
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        if (ends_in(word, len, ends[i]))
            return true;
    return len == 4 && ends_in(word, len, "pass");
}

/* The value at AT, quoted or not. One that only names a variable tells nothing. */
static size_t mask_value(char *at, size_t least)
{
    char quote[] = {*at, '\n', '\0'};
    bool quoted = *at == '"' || *at == '\'';
    size_t len = strcspn(at + quoted, quoted ? quote : VALUE_ENDS);
    if (len < least || at[quoted] == '$' || at[quoted] == '*')
        return 0;
    memset(at + quoted, '*', len);
    return 1;
}

/* NAME=VALUE, "NAME": VALUE and --NAME VALUE. */
static size_t mask_named(const char *word, char *after)
{
    enum { LEAST_IN_PROSE = 8 }; /* as in "unexpected token: fi" */
    char *at = after + strspn(after, "\"'] \t");
    size_t sign = str_starts(at, "<-") || str_starts(at, "=>") ? 2 : *at == '=' || *at == ':';
    if (!sign)
        return *word == '-' && *after == ' ' && after[1] != '-' ? mask_value(after + 1, 1) : 0;
    bool prose = *at == ':' && !ends_in(word, (size_t)(after - word), "password");
    return mask_value(at + sign + strspn(at + sign, " \t"), prose ? LEAST_IN_PROSE : 1);
}

/* What services put at the start of the keys that they issue. */
static bool is_issued_key(const char *word, size_t len)
{
    enum { LEAST_LEN = 20 };
    static const char *const starts[] = {"ghp_", "gho_", "ghs_",  "ghu_",  "github_pat_", "glpat-",
                                         "hf_",  "sk-",  "xoxb-", "xoxp-", "AKIA",        "ASIA",
                                         "AIza", "eyJ",  "pypi-", "npm_"};
    size_t capitals_and_digits = 0;
    for (size_t i = 0; len >= LEAST_LEN && i < len; i++)
        capitals_and_digits += isupper((unsigned char)word[i]) || isdigit((unsigned char)word[i]);
    for (size_t i = 0; capitals_and_digits >= 4 && i < COUNT_OF(starts); i++)
        if (str_starts(word, starts[i]))
            return true;
    return false;
}

/* The password of ://user:password@host. */
static size_t mask_address(char *at)
{
    char *end = at + strcspn(at, "/ \t\r\n'\"");
    char *host = memrchr(at, '@', (size_t)(end - at));
    char *colon = host ? memchr(at, ':', (size_t)(host - at)) : NULL;
    if (!colon || colon[1] == '$')
        return 0;
    memset(colon + 1, '*', (size_t)(host - colon - 1));
    return 1;
}

/* Words after which a secret comes with no name. */
static size_t mask_following(char *word)
{
    static const struct {
        const char *words;
        size_t least;
    } leads[] = {{"Bearer ", 8},     {"Authorization: Basic ", 8}, {"Authorization: token ", 8},
                 {"sshpass -p ", 1}, {"wandb login ", 16},         {"--relogin ", 16},
                 {"curl -u ", 1}};
    for (size_t i = 0; i < COUNT_OF(leads); i++)
        if (strncasecmp(word, leads[i].words, strlen(leads[i].words)) == 0)
            return mask_value(word + strlen(leads[i].words), leads[i].least);
    return 0;
}

static size_t mask_private_key(char *heading)
{
    char *at = heading + strcspn(heading, "\n");
    if (!memmem(heading, (size_t)(at - heading), "PRIVATE", strlen("PRIVATE")))
        return 0;
    for (; *at && !str_starts(at, "-----END"); at++)
        if (*at != '\n')
            *at = '*';
    return 1;
}

/* sbatch's --export=ALL,NAME=VALUE is part of the environment. */
static size_t mask_exports(char *at)
{
    size_t count = 0;
    for (char *end = at + strcspn(at, " \t\r\n"); (at = memchr(at, '=', (size_t)(end - at)));)
        count += mask_value(++at, 1);
    return count;
}

size_t secrets_mask_bytes(char *text, size_t len)
{
    size_t count = 0;
    for (char *word = text, *after; word < text + len; word = after + (after == word)) {
        for (after = word; is_name_letter(*after);)
            after++;
        size_t word_len = (size_t)(after - word);
        if (!word_len)
            continue;
        if (is_issued_key(word, word_len)) {
            while (*word == 'e' &&
                   (is_name_letter(*after) || *after == '.')) /* a web token has three parts */
                after++;
            memset(word + 3, '*', (size_t)(after - word) - 3);
            count++;
        } else if (str_starts(after, "://")) {
            count += mask_address(after + 3);
        } else if (str_starts(word, "-----BEGIN")) {
            count += mask_private_key(after);
        } else if (str_starts(word, "--export") && word_len == strlen("--export") && *after) {
            count += mask_exports(after + 1);
        } else {
            count += names_secret(word, word_len) ? mask_named(word, after) : mask_following(word);
        }
    }
    return count;
}

size_t secrets_mask(char *text)
{
    return text ? secrets_mask_bytes(text, strlen(text)) : 0;
}
