#include "util/pattern.h"

#include "util/buf.h"
#include "util/str.h"
#include "util/units.h"

#include <locale.h>

enum { KEY_LEN = 3 };

static char lower_of(char byte)
{
    return (char)(byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte);
}

/* Logs are bytes in any encoding, and matching bytes is many times quicker. */
static locale_t use_bytes(void)
{
    static locale_t bytes;
    if (!bytes)
        bytes = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return uselocale(bytes);
}

/* The ']' that closes the list at AT, or its last byte. */
static const char *list_end(const char *at)
{
    at += at[1] == '^';
    at += at[1] == ']';
    while (at[1] && *++at != ']')
        if (str_starts(at, "[:") && strstr(at, ":]"))
            at = strstr(at, ":]") + 1;
    return at;
}

static bool compile(regex_t *compiled, const char *source)
{
    struct buf posix = {0};
    bool refers_back = false; /* which can take for ever */
    for (const char *at = source, *list = NULL; *at; at++) {
        bool listed = list && at <= list;
        if (*at == '[' && !listed)
            list = list_end(at);
        if (*at == '\\' && at[1] == 'd') {
            buf_puts(&posix, listed ? "0-9" : "[0-9]");
            at++;
        } else if (*at == '\\' && at[1] && !listed) {
            refers_back |= at[1] >= '1' && at[1] <= '9';
            buf_add(&posix, at++, 2);
        } else {
            buf_putc(&posix, *at);
        }
    }
    locale_t before = use_bytes();
    bool valid = !refers_back && regcomp(compiled, buf_str(&posix), REG_EXTENDED) == 0;
    uselocale(before);
    buf_free(&posix);
    return valid;
}

int pattern_groups(const char *source)
{
    regex_t compiled;
    if (!compile(&compiled, source))
        return -1;
    int groups = (int)compiled.re_nsub;
    regfree(&compiled);
    return groups;
}

static void end_word(struct strings *words, struct buf *word)
{
    if (word->len) {
        strings_add(words, word->data);
        if (word->len > strlen(words->at[0])) {
            char *longest = words->at[words->len - 1];
            words->at[words->len - 1] = words->at[0];
            words->at[0] = longest;
        }
    }
    buf_truncate(word, 0);
}

/* Returns where the branch that starts at AT ends. */
static const char *find_words(struct pattern_branch *branch, const char *at)
{
    struct buf word = {0};
    for (int depth = 0; *at && (*at != '|' || depth); at++) {
        bool escaped = *at == '\\' && at[1];
        at += escaped;
        if (escaped ? strchr(".[]{}()*+?|^$\\/-", *at) != NULL : !strchr(".[{()*+?|^$", *at)) {
            if (!depth)
                buf_putc(&word, lower_of(*at));
            continue;
        }
        if (!escaped && strchr("*?{", *at) && word.len)
            buf_truncate(&word, word.len - 1);
        end_word(&branch->words, &word);
        if (escaped)
            continue;
        depth += (*at == '(') - (*at == ')' && depth);
        at = *at == '[' ? list_end(at) : *at == '{' && strchr(at, '}') ? strchr(at, '}') : at;
    }
    end_word(&branch->words, &word);
    buf_free(&word);
    return at;
}

static bool has_capitals(const char *source)
{
    for (const char *at = source; *at; at += 1 + (*at == '\\' && at[1]))
        if (lower_of(*at) != *at)
            return true;
    return false;
}

static size_t bucket_of(const char *text)
{
    const unsigned char *at = (const unsigned char *)text;
    return ((size_t)at[0] * 1089 + (size_t)at[1] * 33 + at[2]) % PATTERN_BUCKETS;
}

void patterns_add(struct patterns *set, const char *source)
{
    for (const char *at = source, *end;; at = end + 1) {
        struct pattern_branch *branch = VEC_ADD(&set->branches);
        end = find_words(branch, at);
        branch->pattern = set->len;
        branch->source = xstrndup(at, (size_t)(end - at));
        branch->has_capitals = has_capitals(source);
        bool keyed = branch->words.len && strlen(branch->words.at[0]) >= KEY_LEN;
        size_t *bucket = &set->buckets[keyed ? bucket_of(branch->words.at[0]) : PATTERN_BUCKETS];
        branch->next = *bucket;
        *bucket = set->branches.len;
        if (!*end)
            break;
    }
    set->len++;
}

static void consider(struct patterns *set, size_t index)
{
    set->branches.at[index].seen_in = set->texts;
    VEC_EACH (word, &set->branches.at[index].words)
        if (!strstr(set->lower, *word))
            return;
    VEC_PUSH(&set->likely, index);
}

static int compare_indexes(const void *a, const void *b)
{
    return COMPARE(*(const size_t *)a, *(const size_t *)b);
}

void patterns_aim(struct patterns *set, const char *text)
{
    size_t len = strnlen(text, PATTERN_MAX_TEXT);
    for (size_t i = 0; i < len; i++)
        set->lower[i] = lower_of(set->text[i] = text[i]);
    set->lower[len] = set->text[len] = '\0';
    set->texts++;
    set->likely.len = 0;
    for (size_t i = 0; i + KEY_LEN <= len; i++) {
        for (size_t n = set->buckets[bucket_of(set->lower + i)]; n; n = set->branches.at[n - 1].next) {
            const char *word = set->branches.at[n - 1].words.at[0];
            if (*word == set->lower[i] && set->branches.at[n - 1].seen_in != set->texts &&
                str_starts(set->lower + i, word))
                consider(set, n - 1);
        }
    }
    for (size_t n = set->buckets[PATTERN_BUCKETS]; n; n = set->branches.at[n - 1].next)
        consider(set, n - 1);
    VEC_SORT(&set->likely, compare_indexes);
}

bool patterns_match(struct patterns *set, size_t branch, regmatch_t *groups)
{
    struct pattern_branch *pattern = &set->branches.at[branch];
    if (!pattern->compiled) {
        pattern->compiled = xmalloc(sizeof *pattern->compiled);
        pattern->broken = !compile(pattern->compiled, pattern->source);
    }
    if (pattern->broken)
        return false;
    const char *text = pattern->has_capitals ? set->text : set->lower;
    locale_t before = use_bytes();
    bool found = regexec(pattern->compiled, text, groups ? PATTERN_GROUPS : 0, groups, 0) == 0;
    uselocale(before);
    return found;
}

size_t patterns_first(struct patterns *set, const char *text, regmatch_t *groups)
{
    patterns_aim(set, text);
    VEC_EACH (index, &set->likely)
        if (patterns_match(set, *index, groups))
            return set->branches.at[*index].pattern;
    return set->len;
}

void patterns_free(struct patterns *set)
{
    VEC_EACH (pattern, &set->branches) {
        if (pattern->compiled && !pattern->broken)
            regfree(pattern->compiled);
        free(pattern->compiled);
        free(pattern->source);
        strings_free(&pattern->words);
    }
    VEC_FREE(&set->likely);
    VEC_FREE(&set->branches);
    set->len = 0;
    memset(set->buckets, 0, sizeof set->buckets);
}
