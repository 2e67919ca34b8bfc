/* The values that were found, and the passes over a text. */
#include "script/secrets/scan.h"

#include "util/str.h"
#include "util/units.h"
#include "wire/plain_lines.h"

#include <unistd.h>

enum {
    SHORTEST_VALUE = 4,
    SHORTEST_INSIDE_WORDS = 8, /* a shorter value is masked only as a whole word */
    SHORTEST_CUT_VALUE = 6,
    MAX_VALUES = 4096,
    MAX_VARIABLES = 64,
    BUCKETS = 4096,
};

/* Passwords of examples and test servers. Masking these everywhere would hide ordinary words. */
#define COMMON_WORDS \
    "password passwd pass secret token test admin root user guest default example postgres mysql redis " \
    "dummy " \
    "local localhost"

struct value {
    struct value *next; /* in its bucket */
    size_t len;
    bool is_plain; /* it could be an ordinary word or number */
    char text[];
};

struct secrets {
    struct value *buckets[BUCKETS];
    size_t len;
    struct strings variables;
};

static size_t bucket_of(const char *start)
{
    uint32_t letters = 0;
    memcpy(&letters, start, SHORTEST_VALUE);
    return (letters * 2654435761U >> 16) % BUCKETS;
}

void scan_remember(struct scan *scan, struct span secret)
{
    struct secrets *secrets = scan->secrets;
    bool is_number = span_count(secret, isdigit) == secret.len;
    const char *user = str_or(getenv("USER"), "");
    if (secret.len < (is_number ? SHORTEST_CUT_VALUE : SHORTEST_VALUE) || secrets->len == MAX_VALUES ||
        span_count(secret, isalnum) < 2 || span_listed(secret, COMMON_WORDS) || span_listed(secret, user))
        return;
    struct value **bucket = &secrets->buckets[bucket_of(secret.at)];
    for (const struct value *known = *bucket; known; known = known->next)
        if (known->len == secret.len && memcmp(known->text, secret.at, secret.len) == 0)
            return;
    struct value *value = xcalloc(1, sizeof *value + secret.len + 1);
    value->next = *bucket;
    value->len = secret.len;
    value->is_plain = is_number || (span_count(secret, islower) == secret.len && secret.len < 12);
    memcpy(value->text, secret.at, secret.len);
    *bucket = value;
    secrets->len++;
}

void scan_hide(struct scan *scan, struct span secret)
{
    char *first = scan->masked ? scan->masked + (secret.at - scan->text) : NULL;
    if (secret.len > scan->last_hidden.len ||
        (secret.len && secret.at >= scan->last_hidden.at + scan->last_hidden.len))
        scan->last_hidden = secret;
    if (!first || !secret.len)
        return;
    scan->count += first[secret.len - 1] != '*';
    size_t kept = is_issued_key(secret) ? 3 : 0; /* these letters tell only whose key it is */
    for (char *at = first + kept; at < first + secret.len; at++)
        if (*at != '\n' && *at != '\r')
            *at = '*';
}

bool scan_knows_variable(const struct scan *scan, struct span name)
{
    VEC_EACH (variable, &scan->secrets->variables)
        if (strncmp(*variable, name.at, name.len) == 0 && !(*variable)[name.len])
            return true;
    return false;
}

static void learn_from_environment(struct scan *scan, const char *text, enum certainty certainty)
{
    struct span value = {text, text ? strlen(text) : 0};
    if (value_is_secret(value, certainty))
        scan_remember(scan, value);
}

void scan_note_variable(struct scan *scan, struct span name)
{
    struct strings *variables = &scan->secrets->variables;
    if (variables->len == MAX_VARIABLES || scan_knows_variable(scan, name))
        return;
    strings_addf(variables, "%.*s", (int)name.len, name.at);
    learn_from_environment(scan, getenv(variables->at[variables->len - 1]), LIKELY_SECRET);
}

/* Near its start a secret may hold a name that shows which part is the value, as in pass:X. */
static bool is_deep_in_secret(const struct scan *scan, const char *at)
{
    enum { NEAR = 64 };
    struct span hidden = scan->last_hidden;
    return hidden.len > NEAR && at > hidden.at + NEAR && at < hidden.at + hidden.len;
}

/* Logs repeat their words, so those that lead to nothing are remembered by their hashes. */
static void scan_words(struct scan *scan, size_t len)
{
    uint64_t ordinary[512] = {0};
    scan->last_hidden = (struct span){scan->text, 0};
    for (const char *at = scan->text; at < scan->text + len; at++) {
        struct span word = {at, 0};
        while (is_name_letter(*at))
            at++;
        word.len = (size_t)(at - word.at);
        if (!word.len || is_deep_in_secret(scan, word.at) ||
            (isdigit((unsigned char)*word.at) && !span_count(word, isalpha)))
            continue;
        uint64_t hash = str_hash(word.at, word.len);
        uint64_t *slot = &ordinary[hash % COUNT_OF(ordinary)];
        if (*slot != hash && !name_certainty(word) && !is_known_program(word) &&
            !scan_knows_variable(scan, word))
            *slot = hash;
        if (*slot != hash) {
            scan_named(scan, word);
            scan_command(scan, word);
        }
        scan_forms(scan, word);
    }
}

/* A variable is set before the line that shows it to be a secret, so such a text is read twice. */
static void find(struct scan *scan, size_t len)
{
    size_t variables = scan->secrets->variables.len;
    scan_words(scan, len);
    if (scan->secrets->variables.len > variables)
        scan_words(scan, len);
}

/* How many bytes at AT are VALUE, or its start where the text was cut short. */
static size_t match_len(const struct scan *scan, const char *at, const struct value *value)
{
    size_t len = 0;
    while (len < value->len && at[len] == value->text[len])
        len++;
    if (len < value->len)
        return len >= SHORTEST_CUT_VALUE && !value->is_plain && (!at[len] || str_starts(at + len, "..."))
                   ? len
                   : 0;
    char before = (char)(at > scan->text ? at[-1] : ' ');
    if (value->is_plain && (before == '/' || at[len] == '/'))
        return 0;
    bool whole = !is_alnum(before) && !is_alnum(at[len]);
    return whole || (len >= SHORTEST_INSIDE_WORDS && !value->is_plain) ? len : 0;
}

static void hide_known_values(struct scan *scan, size_t len)
{
    for (const char *at = scan->text; scan->secrets->len && at + SHORTEST_VALUE <= scan->text + len;) {
        size_t longest = 0;
        for (const struct value *value = scan->secrets->buckets[bucket_of(at)]; value; value = value->next) {
            size_t matched = match_len(scan, at, value);
            longest = MAX_OF(longest, matched);
        }
        scan_hide(scan, (struct span){at, longest});
        at += longest ? longest : 1;
    }
}

static size_t mask(struct secrets *secrets, char *text, size_t len)
{
    if (!len)
        return 0;
    struct buf original = {0};
    buf_add(&original, text, len);
    struct scan scan = {.secrets = secrets, .text = original.data};
    scan.masked = text;
    find(&scan, len);
    scan_shapes(&scan, len);
    hide_known_values(&scan, len);
    buf_free(&original);
    return scan.count;
}

size_t secrets_mask(struct secrets *secrets, char *text)
{
    return text ? mask(secrets, text, strlen(text)) : 0;
}

size_t secrets_mask_bytes(struct secrets *secrets, struct buf *text)
{
    return mask(secrets, text->data, text->len);
}

char *secrets_masked(struct secrets *secrets, const char *text)
{
    char *copy = xstrdup(text);
    secrets_mask(secrets, copy);
    return copy;
}

static void mask_value(void *context, char *text)
{
    struct scan *total = context;
    total->count += secrets_mask(total->secrets, text);
}

size_t secrets_mask_lines(struct secrets *secrets, struct buf *lines)
{
    struct scan total = {.secrets = secrets};
    for (int pass = 0; pass < 2; pass++) /* the second for what a later line gave away */
        lines_edit_text(lines, mask_value, &total);
    return total.count;
}

void secrets_learn(struct secrets *secrets, const char *text)
{
    if (text)
        find(&(struct scan){.secrets = secrets, .text = text}, strlen(text));
}

void secrets_learn_bytes(struct secrets *secrets, const struct buf *text)
{
    find(&(struct scan){.secrets = secrets, .text = buf_str(text)}, text->len);
}

void secrets_learn_job(struct secrets *secrets, const struct job *job)
{
    secrets_learn(secrets, job->script);
    if (job_script_archived(job) != job->script)
        secrets_learn(secrets, job_script_archived(job));
    secrets_learn(secrets, job->detail ? job->detail->submit_line : NULL);
    secrets_learn(secrets, job->detail ? job->detail->comment : NULL);
}

/* Read once, since a set is made for each failed job. Every other set's buckets end in its values. */
static const struct secrets *environment_secrets(void)
{
    static struct secrets secrets;
    static bool is_read;
    for (char **variable = environ; !is_read && variable && *variable; variable++) {
        struct span name = {*variable, strcspn(*variable, "=")};
        const char *value = *variable + name.len + (name.at[name.len] == '=');
        learn_from_environment(&(struct scan){.secrets = &secrets}, value, name_certainty(name));
        secrets_learn(&secrets, value);
    }
    is_read = true;
    return &secrets;
}

struct secrets *secrets_new(void)
{
    struct secrets *secrets = xmalloc(sizeof *secrets);
    *secrets = *environment_secrets();
    secrets->variables = (struct strings){0};
    return secrets;
}

void secrets_free(struct secrets *secrets)
{
    const struct secrets *environment = environment_secrets();
    for (size_t i = 0; i < BUCKETS; i++) {
        for (struct value *value = secrets->buckets[i], *next = NULL; value != environment->buckets[i];
             value = next) {
            next = value->next;
            free(value);
        }
    }
    strings_free(&secrets->variables);
    free(secrets);
}

struct secrets *secrets_shared(void)
{
    static struct secrets *shared;
    if (!shared)
        shared = secrets_new();
    return shared;
}
