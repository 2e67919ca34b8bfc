#include "judge/log_words.h"

#include "util/alloc.h"
#include "util/pattern.h"
#include "util/str.h"

#include <ctype.h>

#define DIGITS "0123456789"

/* "[rank3]:", "[node1:1234]", "[1,0]<stderr>:" or "[2025-06-01 09:12:44]", but not "[ERROR 3]". */
static size_t bracket_len(const char *text)
{
    size_t len = *text == '[' ? strcspn(text, "]") : str_starts(text, "(") ? strcspn(text, ")") : 0;
    if (!len || !text[len] || len > 80 || strcspn(text, DIGITS) > len || str_starts(text, "[E::"))
        return 0;
    static const char *const levels[] = {"ERR", "rror", "WARN", "INFO", "FATAL", "DEBUG", "[W"};
    for (size_t i = 0; i < COUNT_OF(levels); i++)
        if (memmem(text, len, levels[i], strlen(levels[i])))
            return 0;
    if (*text == '(' && !memmem(text, len, "pid=", 4))
        return 0;
    len++;
    len += str_starts(text + len, "<stderr>") || str_starts(text + len, "<stdout>") ? 8 : 0;
    return len + (text[len] == ':');
}

/* srun's "12:", or a date or a time. */
static size_t number_len(const char *text)
{
    size_t indent = strspn(text, " ");
    const char *at = text + indent;
    size_t digits = strspn(at, DIGITS);
    if (digits && at[digits] == ':' && at[digits + 1] == ' ')
        return indent + digits + 1;
    size_t len = strspn(at, DIGITS "-:.,/TZ+");
    bool is_time = digits && len >= 8 && at[digits] && strchr("-:/", at[digits]) && at[len] == ' ' &&
                   at[digits + 3] == at[digits];
    return is_time && !indent ? len + (str_starts(at + len, " - ") || str_starts(at + len, " | ") ? 2 : 0)
                              : 0;
}

const char *log_past_prefix(const char *text)
{
    /* A progress bar ends with no newline, so the next message is joined to it. */
    static const char *const bar_ends[] = {"it/s]", "s/it]"};
    for (size_t i = 0; i < COUNT_OF(bar_ends); i++) {
        const char *end = strstr(text, bar_ends[i]);
        if (end && end[5] && end[5] != ' ')
            text = end + 5;
    }
    for (size_t len; (len = bracket_len(text)) || (len = number_len(text));)
        text += len + (text[len] == ' ');
    return text;
}

uint64_t log_shape(const char *text, bool kept)
{
    uint64_t hash = 14695981039346656037U;
    for (char last = 0; *text; text++) {
        char byte = (char)(!kept && *text >= '0' && *text <= '9' ? '0' : *text);
        if (kept || byte != last || (byte != '0' && byte != ' '))
            hash = (hash ^ (unsigned char)byte) * 1099511628211U;
        last = byte;
    }
    return hash;
}

static const struct {
    enum line_kind kind;
    const char *pattern;
} kinds[] = {
    {LINE_FILLER,
     "^ *(at |#\\d+ |\\[ *\\d+\\] |frame #|@ |from /|\\.\\.\\. \\d+ more|file \")|0x[0-9a-f]{4}|\\.so[ .(]|"
     "unknown +unknown|^ *\\d+: "},
    {LINE_EPILOGUE, "job ?id|job (statistics|summary|report|usage|information|resource|wall)|epilog|"
                    "resources? (usage|used|requested)|(cpu|memory) (efficiency|utilized)|maxrss|"
                    "command being timed"},
    {LINE_GOING_ON, "retrying|will retry|trying again|falling back|fall back to|fallback|continuing|skipping|"
                    "\\bskipped|ignoring|recovered|resuming|reducing batch|using .* instead"},
    {LINE_WORK, "\\b(step|epoch|iter|iteration|batch|cycle|frame|round|generation|sample|chunk|loss|time =)"
                "[ :=#[]*\\d|\\d%\\||\\d ?/ ?\\d+[] ]"},
    {LINE_FILLER,
     "please|\\byour?\\b|http|consider|for (more|debugging|further)|\\b(see|try|check) |backtrace|"
     "stack ?trace|above exception|^(real|user|sys) |elapsed|exit (code|status)|"
     "\\d\\d:\\d\\d:\\d\\d|\\b(done|finished|completed?|ended|end of)\\b"},
};

static bool is_mostly_numbers(const char *text, bool *has_words)
{
    int numbers = 0;
    int words = 0;
    for (; *(text += strspn(text, " |")); text += strcspn(text, " |")) {
        size_t len = strcspn(text, " |");
        bool number = strspn(text, DIGITS "+-.eE,") == len && strcspn(text, DIGITS) < len;
        numbers += number;
        for (size_t i = 0; i < len && !number; i++) {
            if (isalpha((unsigned char)text[i])) {
                words++;
                break;
            }
        }
    }
    *has_words = words > 0;
    return numbers >= 2 && numbers > words;
}

enum line_kind log_line_kind(const char *text)
{
    static struct patterns set;
    while (set.len < COUNT_OF(kinds))
        patterns_add(&set, kinds[set.len].pattern);
    bool has_words;
    if (is_mostly_numbers(text, &has_words))
        return LINE_NUMBERS;
    size_t first = patterns_first(&set, text, NULL);
    return first < set.len ? kinds[first].kind : has_words ? LINE_TEXT : LINE_FILLER;
}
