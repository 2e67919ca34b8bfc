/* Secrets with a form of their own: in addresses, headers, key blocks and sbatch's --export. */
#include "script/secrets/scan.h"

#include "util/str.h"

#include <strings.h>

static struct span until(const char *at, const char *ends)
{
    size_t len = 0;
    while (len < SCAN_REACH && (unsigned char)at[len] > ' ' && !strchr(ends, at[len]))
        len++;
    return (struct span){at, len};
}

/* USER:PASSWORD@host, or TOKEN@host on the web. */
static void take_user(struct scan *scan, struct span scheme, struct span address)
{
    struct span host = until(address.at, "/'\"");
    const char *colon = memchr(host.at, ':', host.len);
    const char *sign = memrchr(host.at, '@', host.len);
    if (!sign && colon && is_alnum(colon[1]) &&
        colon + 1 + strspn(colon + 1, "0123456789") < host.at + host.len &&
        strncasecmp(scheme.at, "docker", scheme.len) != 0)
        sign = memchr(colon, '@', (size_t)(address.at + address.len - colon)); /* a password with a slash */
    if (!sign)
        return;
    colon = colon && colon < sign ? colon : NULL;
    struct span user = {host.at, (size_t)((colon ? colon : sign) - host.at)};
    struct span password = {colon ? colon + 1 : sign, colon ? (size_t)(sign - colon - 1) : 0};
    if (password.len && !span_listed(password, "x-oauth-basic"))
        scan_take(scan, password, SURELY_SECRET);
    else if (span_listed(scheme, "http https") && (*user.at == '$' || value_is_secret(user, MAYBE_SECRET)))
        scan_take(scan, user, MAYBE_SECRET);
    else if (span_listed(scheme, "http https"))
        scan_hide(scan, user); /* it may be only a user's name, which paths hold too */
}

/* Whoever has one of these addresses can post to it. */
static void take_webhook(struct scan *scan, struct span address)
{
    static const char *const starts[] = {"hooks.slack.com/services/",
                                         "hooks.slack.com/workflows/",
                                         "hooks.slack.com/triggers/",
                                         "/webhooks/",
                                         "/webhook/",
                                         "/webhookb2/",
                                         "/hooks/",
                                         "/hook/",
                                         "api.telegram.org/bot",
                                         "hc-ping.com/",
                                         "ntfy.sh/",
                                         "/with/key/",
                                         "webhook.site/"};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        const char *start = memmem(address.at, address.len, starts[i], strlen(starts[i]));
        if (!start)
            continue;
        struct span path = until(start + strlen(starts[i]), "'\"<>)?,;\\");
        scan_take(scan, path, LIKELY_SECRET);
        const char *last = memrchr(path.at, '/', path.len);
        if (last)
            scan_take(scan, (struct span){last + 1, (size_t)(path.at + path.len - last - 1)}, MAYBE_SECRET);
        return;
    }
}

static void take_private_key(struct scan *scan, const char *heading)
{
    enum { MAX_KEY = 16384 };
    struct span rest = {heading, strnlen(heading, MAX_KEY)};
    const char *body = memmem(rest.at, rest.len, "-----", 5);
    if (!body || !span_holds((struct span){heading, (size_t)(body - heading)}, "PRIVATE"))
        return;
    body += 5;
    size_t len = (size_t)(rest.at + rest.len - body);
    const char *end = memmem(body, len, "-----END", 8);
    size_t unended = 0;
    while (unended < len && (is_alnum(body[unended]) || is_one_of(body[unended], "+/=\r\n")))
        unended++;
    scan_hide(scan, (struct span){body, end ? (size_t)(end - body) : unended});
}

/* sbatch's --export=ALL,NAME=VALUE is part of the environment, which is never sent. */
static void take_exports(struct scan *scan, struct span list)
{
    for (const char *at = list.at; at < list.at + list.len; at++) {
        struct span value = *at == '=' ? value_at(at + 1) : (struct span){at, 0};
        if (value.len && *value.at != '$' && value_is_secret(value, SURELY_SECRET))
            scan_hide(scan, value);
        at = value.len ? value.at + value.len - 1 : at;
    }
}

/* Authorization: SCHEME X */
static void take_authorization(struct scan *scan, const char *after)
{
    const char *at = skip_gap(after + strspn(after, "\\'\"]"));
    if (!is_one_of(*at, ":="))
        return;
    at = skip_gap(at + 1);
    struct span scheme = until(at + strspn(at, "f\\'\""), "'\"");
    if (span_listed(scheme, AUTHORIZATION_SCHEMES))
        scan_take(scan, value_at(skip_gap(scheme.at + scheme.len)), SURELY_SECRET);
}

/* Cookie: NAME=X; NAME=X */
static void take_cookies(struct scan *scan, const char *at)
{
    for (struct span name; (name = until(at = skip_gap(at), "='\"")).len && at[name.len] == '='; at++) {
        struct span value = until(at + name.len + 1, ";'\"");
        scan_take(scan, value, MAYBE_SECRET);
        at = value.at + value.len;
        if (*at != ';')
            break;
    }
}

/* sqlplus USER/PASSWORD@database */
static void take_oracle_login(struct scan *scan, const char *at)
{
    while (*(at = skip_gap(at)) == '-')
        at += until(at, "").len;
    struct span user = until(at, "/");
    if (user.len && at[user.len] == '/')
        scan_take(scan, until(at + user.len + 1, "@'\""), SURELY_SECRET);
}

/* auth=("USER", "PASSWORD") and login("USER", "PASSWORD") */
static void take_login_argument(struct scan *scan, const char *at)
{
    struct span value = {0};
    int count = 0;
    for (at = skip_gap(at); count < 2 && is_one_of(*at, "'\""); at = skip_gap(at + 1)) {
        count++;
        value = value_at(at);
        at = value.at + value.len;
        at += is_one_of(*at, "'\"");
        if (*at != ',')
            break;
    }
    if (*at == ')' || count > 1)
        scan_take(scan, value, LIKELY_SECRET);
}

/* A line of .pgpass, from DATABASE:USER:PASSWORD on. */
static void take_pgpass(struct scan *scan, const char *at)
{
    for (int i = 0; i < 2; i++) {
        at += until(at, ":").len;
        if (*at++ != ':')
            return;
    }
    scan_take(scan, until(at, "'\""), LIKELY_SECRET);
}

static bool is_near_ftp(const struct scan *scan, const char *at)
{
    enum { NEAR = 512 };
    size_t before = MIN_OF((size_t)(at - scan->text), (size_t)NEAR);
    struct span near = {at - before, before + strnlen(at, NEAR)};
    return span_holds(near, "ftp") || span_holds(near, "FTP") || span_holds(near, "\nopen ") ||
           str_starts(near.at, "open ");
}

/* In a script for ftp or lftp: user NAME PASSWORD, as a whole command. */
static void take_ftp_login(struct scan *scan, struct span word)
{
    const char *before = word.at;
    while (before > scan->text && is_one_of(before[-1], " \t"))
        before--;
    if (before > scan->text && !is_one_of(before[-1], "\n;&'\">\\") &&
        !scan_follows(scan, word.at, 1, "echo"))
        return;
    const char *name = skip_gap(word.at + word.len);
    const char *at = skip_gap(name + until(name, ";").len);
    struct span password = value_at(at);
    const char *line_end = memmem(password.at, password.len, "\\n", 2); /* printf's */
    password.len = line_end ? (size_t)(line_end - password.at) : password.len;
    const char *next = skip_gap(password.at + password.len + (password.at > at && password.at[password.len]));
    if ((!*next || is_one_of(*next, "\r\n;&|>#'\"\\")) && is_near_ftp(scan, word.at))
        scan_take(scan, password, SURELY_SECRET);
}

void scan_forms(struct scan *scan, struct span word)
{
    const char *after = word.at + word.len;
    if (*after == ':' && str_starts(after, "://")) {
        struct span address = until(after + 3, "'\"<>");
        take_user(scan, word, address);
        if (span_listed(word, "http https"))
            take_webhook(scan, address);
    } else if (*after == ':' && str_starts(after, ":5432:")) {
        take_pgpass(scan, after + strlen(":5432:"));
    } else if (*word.at == '-') {
        if (word.len >= 10 && str_starts(after - 10, "-----BEGIN"))
            take_private_key(scan, after);
        else if (span_listed(word, "--export") && *after)
            take_exports(scan, until(after + 1, ""));
    } else if (span_listed(word, "authorization proxy-authorization")) {
        take_authorization(scan, after);
    } else if (*after == ':' && span_listed(word, "cookie set-cookie")) {
        take_cookies(scan, after + 1);
    } else if (span_listed(word, "bearer") && *after == ' ') {
        struct span value = value_at(skip_gap(after));
        scan_take(scan, value, value.len > 14 || *value.at == '$' ? LIKELY_SECRET : MAYBE_SECRET);
    } else if (span_listed(word, "by") && scan_follows(scan, word.at, 1, "identified") &&
               is_one_of(*skip_gap(after), "'\"")) {
        scan_take(scan, value_at(skip_gap(after)), SURELY_SECRET);
    } else if (span_listed(word, "send") && str_starts(after, " \"")) { /* expect's answer to a prompt */
        scan_take(scan, until(after + 2, "\\\""), MAYBE_SECRET);
    } else if (is_one_of(*after, " \t") && span_listed(word, "user nuser login")) { /* the second is \nuser */
        take_ftp_login(scan, word);
    } else if (span_listed(word, "sqlplus sqlldr expdp impdp")) {
        take_oracle_login(scan, after);
    } else if ((*after == '(' || str_starts(after, "=(")) &&
               span_listed(word, "auth login httpbasicauth basicauth")) {
        take_login_argument(scan, strchr(after, '(') + 1);
    }
}
