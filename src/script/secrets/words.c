/* Words of a text, and which of them name a secret. */
#include "script/secrets/scan.h"

#include "util/str.h"

#include <strings.h>

/* A name may end in one of these with nothing between: PGPASSWORD, authtoken. */
#define SURE_ENDINGS "password passwd passphrase passcode secret apikey accesskey secretkey privatekey"
#define LIKELY_ENDINGS "token credential credentials webhook authkey licensekey appkey secretid"
/* These must be a whole part of the name. */
#define LIKELY_PARTS "pass pwd pw pswd pword psk pat auth jwt cookie creds bearer authorization sas totp otp"
#define MAYBE_PARTS "key keys sig signature salt pin sessionid passwords secrets cred"
#define LICENSE_PARTS "license licence lic serial activation"
#define BEFORE_SECRET_KEY \
    "api access secret private priv license licence auth app account client consumer master admin service " \
    "signing encryption encrypt subscription shared session deploy wandb openai anthropic comet kaggle hf " \
    "aws"
/* After the secret word, these say that the value is about the secret: TOKEN_FILE. */
#define ABOUT_SECRET \
    "file files path dir name names id ids len length size type url uri env var count num limit mode error " \
    "stdin fd format method prefix index idx dim endpoint host port user username sock command cmd helper"
#define NOT_PASSWORDS "bypass compass surpass overpass lowpass highpass bandpass multipass onepass twopass"
#define BEFORE_OTHER_WORDS \
    "no num max min n pad eos bos unk sep cls mask per first second forward backward public"

bool span_listed(struct span span, const char *list)
{
    for (size_t len = 0; span.len && *list; list += len + (list[len] == ' ')) {
        len = (size_t)(strchrnul(list, ' ') - list);
        if (len == span.len && strncasecmp(list, span.at, len) == 0)
            return true;
    }
    return false;
}

static bool ends_in_listed(struct span span, const char *list)
{
    for (size_t len = 0; *list; list += len + (list[len] == ' ')) {
        len = (size_t)(strchrnul(list, ' ') - list);
        if (len <= span.len && strncasecmp(list, span.at + span.len - len, len) == 0)
            return true;
    }
    return false;
}

bool span_holds(struct span span, const char *text)
{
    return memmem(span.at, span.len, text, strlen(text)) != NULL;
}

size_t span_count(struct span span, int (*is_kind)(int))
{
    size_t count = 0;
    for (size_t i = 0; i < span.len; i++)
        count += isascii(span.at[i]) && is_kind((unsigned char)span.at[i]);
    return count;
}

const char *skip_gap(const char *at)
{
    for (;;) {
        at += strspn(at, " \t");
        size_t colour = str_starts(at, "\033[") ? 2 + strspn(at + 2, "0123456789;") : 0;
        if (colour && at[colour] == 'm')
            at += colour + 1;
        else if (str_starts(at, "\\\n") || str_starts(at, "\\\r\n"))
            at = strchr(at, '\n') + 1;
        else
            return at;
    }
}

bool scan_follows(const struct scan *scan, const char *at, int words, const char *list)
{
    enum { MAX_DISTANCE = 200 };
    const char *first = at - scan->text > MAX_DISTANCE ? at - MAX_DISTANCE : scan->text;
    while (words-- > 0) {
        while (at > first && !is_alnum(at[-1]) && at[-1] != '\n')
            at--;
        const char *end = at;
        while (at > first && is_alnum(at[-1]))
            at--;
        if (span_listed((struct span){at, (size_t)(end - at)}, list))
            return true;
    }
    return false;
}

/* Takes the next run of letters off NAME. A capital after a small letter starts one too. */
static struct span next_part(struct span *name)
{
    const char *at = name->at;
    const char *end = at + name->len;
    while (at < end && !isalpha((unsigned char)*at))
        at++;
    struct span part = {at, 0};
    while (at < end && isalpha((unsigned char)*at) &&
           !(at > part.at && isupper((unsigned char)*at) && islower((unsigned char)at[-1])))
        at++;
    part.len = (size_t)(at - part.at);
    *name = (struct span){at, (size_t)(end - at)};
    return part;
}

static enum certainty part_certainty(struct span part, struct span before, bool in_capitals)
{
    if (span_listed(before, BEFORE_OTHER_WORDS))
        return ends_in_listed(part, SURE_ENDINGS) && !span_listed(before, "no") ? MAYBE_SECRET : NOT_SECRET;
    if (ends_in_listed(part, SURE_ENDINGS))
        return SURELY_SECRET;
    if (ends_in_listed(part, LIKELY_ENDINGS) || span_listed(part, LIKELY_PARTS) ||
        (ends_in_listed(part, "pass pwd") && !span_listed(part, NOT_PASSWORDS)) ||
        (in_capitals && ends_in_listed(part, "pw")))
        return LIKELY_SECRET;
    if (span_listed(part, "key") && (span_listed(before, BEFORE_SECRET_KEY) || in_capitals))
        return LIKELY_SECRET;
    if (span_listed(part, LICENSE_PARTS) || ends_in_listed(part, "license licence"))
        return MAYBE_LICENSE;
    return span_listed(part, MAYBE_PARTS) || (in_capitals && ends_in_listed(part, "key")) ? MAYBE_SECRET
                                                                                          : NOT_SECRET;
}

enum certainty name_certainty(struct span name)
{
    enum { MAX_NAME = 80 };
    bool in_capitals = !span_count(name, islower);
    if (name.len > MAX_NAME || (in_capitals && span_listed(name, "pwd oldpwd")))
        return NOT_SECRET;
    enum certainty certainty = NOT_SECRET;
    struct span before = {name.at, 0};
    for (struct span part; (part = next_part(&name)).len; before = part) {
        enum certainty own = part_certainty(part, before, in_capitals);
        if (own)
            certainty = own > certainty ? own : certainty;
        else if (span_listed(before, "secret") && span_listed(part, "id")) /* Vault's AppRole password */
            certainty = LIKELY_SECRET;
        else if (certainty == MAYBE_LICENSE)
            certainty = span_listed(part, "code number num no string id value") ? certainty : NOT_SECRET;
        else if (certainty && span_listed(part, ABOUT_SECRET) && !span_listed(before, "webhook"))
            certainty = NOT_SECRET;
        else if (certainty == LIKELY_SECRET && !span_listed(before, "webhook")) /* TOKEN_PROD, token_budget */
            certainty = MAYBE_SECRET;
    }
    return certainty;
}
