#include "judge/log_pairs.h"

#include "util/str.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static bool is_letter(char byte)
{
    return ((byte | 32) >= 'a' && (byte | 32) <= 'z') || byte == '_';
}

static bool is_in_word(char byte)
{
    return is_letter(byte) || is_digit(byte);
}

static bool is_joiner(char byte)
{
    return byte == '.' || byte == '/' || byte == '-' || byte == '@';
}

static const char *past_spaces(const char *at)
{
    while (*at == ' ' || *at == '\t')
        at++;
    return at;
}

static const char *past_word(const char *at)
{
    while (is_in_word(*at) || (is_joiner(*at) && is_in_word(at[1])))
        at++;
    return at;
}

size_t log_number(const char *text, double *value)
{
    const char *at = text + (*text == '-' || *text == '+');
    bool has_digits = is_digit(at[*at == '.']);
    if (has_digits ? (at[1] | 32) == 'x' : strncasecmp(at, "nan", 3) != 0 && strncasecmp(at, "inf", 3) != 0)
        return 0;
    char *end;
    *value = strtod(text, &end);
    /* 12,000 is one number, but the comma of 0.5,100 is not part of either. */
    for (size_t digits = strspn(at, "0123456789"); digits && digits <= 3 &&
                                                   !memchr(at, '.', (size_t)(end - at)) && *end == ',' &&
                                                   strspn(end + 1, "0123456789") == 3;)
        *value = *value * 1000 + copysign(strtod(end + 1, &end), *value);
    /* A time, a date, a version or a name goes on. */
    bool goes_on = is_in_word(*end) || (*end && strchr(".:-", *end) && is_digit(end[1]));
    return goes_on ? 0 : (size_t)(end - text);
}

enum counter counter_named(const char *name)
{
    const char *last = strrchr(name, '/') ? strrchr(name, '/') + 1 : name;
    if (!*last || !strchr("esgitbcur", *last | 32))
        return COUNTER_NONE;
    if (str_listed_caseless("epoch ep", last))
        return COUNTER_EPOCH;
    return str_listed_caseless(
               "step global_step train_step timestep iter iteration it batch cycle update round", last)
               ? COUNTER_STEP
               : COUNTER_NONE;
}

/* Reads the "/50" or " of 50" after a count. */
static const char *read_total(const char *at, double *total)
{
    const char *mark = past_spaces(at);
    const char *from = *mark == '/' ? past_spaces(mark + 1) : strncmp(mark, "of ", 3) == 0 ? mark + 3 : "";
    size_t len = is_digit(*from) ? log_number(from, total) : 0;
    if (len && from[len] != '/')
        return from + len;
    *total = NAN;
    return at;
}

/* AT follows the name. Returns what follows the value, or NULL if there is none. */
static const char *read_value(struct log_pair *pair, const char *at)
{
    static const char *const wrappers[] = {"tensor(", "np.float64(", "np.float32(", "array(", "Array("};
    const char *mark = past_spaces(at + (*at == '\'' || *at == '"'));
    pair->is_loose = *mark != '=' && *mark != ':';
    if (pair->is_loose && *at != ' ' && *at != '[')
        return NULL;
    at = past_spaces(mark + !pair->is_loose);
    for (size_t i = 0; !pair->is_loose && i < sizeof wrappers / sizeof *wrappers; i++)
        at += *at == *wrappers[i] && str_starts(at, wrappers[i]) ? strlen(wrappers[i]) : 0;
    at = *at == '[' ? past_spaces(at + 1) : at + (!pair->is_loose && (*at == '\'' || *at == '"'));
    size_t len = log_number(at, &pair->value);
    pair->text = at;
    pair->is_number = len > 0;
    pair->is_whole = len && strspn(at, "-0123456789,") >= len;
    pair->len = (int)(len ? len : (size_t)(past_word(at) - at));
    pair->total = NAN;
    if (len)
        return pair->is_whole ? read_total(at + len, &pair->total) : at + len;
    /* The word may be the next name, as in "test: loss=0.3". */
    const char *next = past_spaces(at + pair->len);
    bool is_whole_value = *mark == '=' || !*next || strchr(",'\"}|", *next);
    return !pair->is_loose && pair->len && is_whole_value && *next != '=' ? at + pair->len : NULL;
}

static void take_part(struct log_pairs *pairs, double done, double total)
{
    if (isnan(pairs->total) && total > 1 && done >= 0 && done <= total) {
        pairs->done = done;
        pairs->total = total;
    }
}

/* A count with no name, as in a bar. Returns what follows it. */
static const char *read_count(struct log_pairs *pairs, const char *at)
{
    const char *end = at + strspn(at, "0123456789");
    double total = NAN;
    if (*end == '/')
        end = read_total(end, &total);
    if (!isnan(total))
        take_part(pairs, strtod(at, NULL), total);
    return past_word(end);
}

/* "Train Loss" is one name. */
static void set_name(struct log_pair *pair, const char *before, const char *word, const char *end)
{
    static const char qualifiers[] =
        "train training val valid validation test eval dev total avg average mean best "
        "final potential kinetic free learning";
    size_t len = before && end - before < PAIR_NAME ? (size_t)(word - before - 1) : 0;
    memcpy(pair->name, word, (size_t)(end - word));
    pair->name[end - word] = '\0';
    pair->counter =
        pair->is_number && pair->value >= 0 && pair->value < 1e15 ? counter_named(pair->name) : COUNTER_NONE;
    if (!len)
        return;
    char whole[PAIR_NAME] = "";
    memcpy(whole, before, len);
    if (str_listed_caseless(qualifiers, whole)) {
        memcpy(pair->name, before, (size_t)(end - before));
        pair->name[end - before] = '\0';
    }
}

void log_pairs_read(struct log_pairs *pairs, const char *line)
{
    pairs->len = 0;
    pairs->epoch = pairs->step = NULL;
    pairs->done = pairs->total = NAN;
    const char *before = NULL;
    bool has_settings = strstr(line, "Namespace(");
    for (const char *at = line; *at && pairs->len < MAX_PAIRS;) {
        if (!is_letter(*at)) {
            at = is_digit(*at) ? read_count(pairs, at) : at + 1;
            before = NULL;
            continue;
        }
        const char *end = past_word(at);
        struct log_pair *pair = &pairs->at[pairs->len];
        const char *next = end - at < PAIR_NAME ? read_value(pair, end) : NULL;
        if (next) {
            set_name(pair, before, at, end);
            pairs->len++;
            /* "batch=32" by itself is a size. */
            bool is_size = pair->counter && !pair->is_loose && !pairs->epoch && isnan(pair->total) &&
                           str_eq_caseless(pair->name, "batch");
            pair->counter = is_size || has_settings ? COUNTER_NONE : pair->counter;
            if (pair->counter == COUNTER_EPOCH && !pairs->epoch)
                pairs->epoch = pair;
            if (pair->counter == COUNTER_STEP && !pairs->step)
                pairs->step = pair;
            if (pair->counter == COUNTER_STEP || (pair->is_loose && !pair->counter))
                take_part(pairs, pair->value, pair->total);
        }
        before = !next && *end == ' ' ? at : NULL;
        at = next ? next : end + (*end == ' ');
    }
}
