#include "script/sbatch_options.h"
#include "util/alloc.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/units.h"
#include "util/vec.h"

#include <ctype.h>

/* Reads digits and moves past them. */
static int64_t take_number(const char **text)
{
    size_t len = strspn(*text, "0123456789");
    int64_t number = len && len <= 9 ? strtol(*text, NULL, 10) : UNKNOWN;
    *text += len;
    return number;
}

int64_t sbatch_count(const char *text)
{
    text = str_or(text, "");
    int64_t count = take_number(&text);
    if (count > 0 && count < MIB && tolower((unsigned char)*text) == 'k' && !text[1])
        return count * KIB;
    return count > 0 && !*text ? count : UNKNOWN;
}

int64_t sbatch_seconds(const char *text)
{
    text = str_or(text, "");
    if (str_eq(text, "-1") || strcasecmp(text, "INFINITE") == 0 || strcasecmp(text, "UNLIMITED") == 0)
        return UNLIMITED;
    int64_t days = UNKNOWN;
    if (strchr(text, '-') && ((days = take_number(&text)) < 0 || *text++ != '-'))
        return UNKNOWN;
    int64_t parts[3] = {0};
    size_t count = 0;
    if (days < 0 || *text)
        do
            parts[count] = take_number(&text);
        while (parts[count++] >= 0 && count < 3 && *text == ':' && text++);
    if (*text || (count && parts[count - 1] < 0))
        return UNKNOWN;
    int64_t seconds = days >= 0 || count == 3
                          ? MAX_OF(days, 0) * DAY + parts[0] * HOUR + parts[1] * MINUTE + parts[2]
                          : parts[0] * MINUTE + parts[1];
    if (seconds > INT32_MAX)
        return UNKNOWN;
    return seconds ? (seconds + MINUTE - 1) / MINUTE * MINUTE : UNLIMITED;
}

int64_t sbatch_bytes(const char *text)
{
    static const char units[] = "KMGT";
    text = str_or(text, "");
    int64_t number = take_number(&text);
    const char *unit = strchr(units, *text ? toupper((unsigned char)*text++) : 'M');
    if (number < 0 || !unit || (*text && strcasecmp(text, "B") != 0))
        return UNKNOWN;
    int64_t scale = KIB << (10 * (unit - units));
    return number <= (KIB << 40) / scale ? (number * scale + MIB - 1) / MIB * MIB : UNKNOWN;
}

int64_t sbatch_least_nodes(const char *text)
{
    text = str_or(text, "");
    if (text[strspn(text, "0123456789-,:kK")])
        return UNKNOWN;
    int64_t least = take_number(&text);
    if (least > 0 && least < MIB && tolower((unsigned char)*text) == 'k')
        return least * KIB;
    if (*text == '-' && text[1]) {
        text++;
        return take_number(&text) >= least || tolower((unsigned char)*text) == 'k' ? least : UNKNOWN;
    }
    return least;
}

int64_t sbatch_array_size(const char *text, int64_t *last)
{
    text = str_or(text, "");
    text += *text == '[';
    int64_t size = 0;
    *last = 0;
    do {
        int64_t first = take_number(&text);
        int64_t end = *text == '-' && text++ ? take_number(&text) : first;
        int64_t step = *text == ':' && text++ ? take_number(&text) : 1;
        if (first < 0 || end < first || step < 1)
            return UNKNOWN;
        size += (end - first) / step + 1;
        *last = MAX_OF(*last, end - (end - first) % step);
    } while (*text == ',' && *++text);
    text += *text == ']';
    if (*text == '%' && text++ && take_number(&text) < 0)
        return UNKNOWN;
    return *text ? UNKNOWN : size;
}

int64_t sbatch_gpus(const char *text, bool in_gres, char *type, size_t type_size)
{
    struct strings items = {0};
    strings_split(&items, str_or(text, ""), ",");
    int64_t sum = items.len ? 0 : UNKNOWN;
    *type = '\0';
    VEC_EACH (item, &items) {
        char *rest = *item + (str_starts(*item, "gres/") || str_starts(*item, "gres:") ? 5 : 0);
        char *equals = strrchr(rest, '=');
        if (equals && parse_count(equals + 1) >= 0)
            *equals = ':';
        else if (in_gres && str_starts(rest, "gpu="))
            sum = UNKNOWN;
        if (sum < 0 || (in_gres && !str_eq(strsep(&rest, ":"), "gpu")))
            continue;
        const char *model = rest && parse_count(rest) < 0 ? strsep(&rest, ":") : NULL;
        int64_t count = rest ? parse_count(rest) : 1;
        if (model)
            str_copy(type, type_size, sum ? "" : model);
        sum = count < 0 || count > MIB || (model && !*model) ? UNKNOWN : sum + count;
    }
    strings_free(&items);
    return sum;
}

int64_t sbatch_tres_cpus(const char *text)
{
    struct strings items = {0};
    strings_split(&items, str_or(text, ""), ",");
    int64_t cpus = UNKNOWN;
    VEC_EACH (item, &items)
        if (str_starts(*item, "cpu=") || str_starts(*item, "cpu:"))
            cpus = sbatch_count(*item + strlen("cpu="));
    strings_free(&items);
    return cpus;
}

static bool all_start_with(const char *text, const char *separators, const char *words)
{
    struct strings items = {0};
    strings_split(&items, text, separators);
    bool good = items.len > 0;
    VEC_EACH (item, &items) {
        (*item)[strcspn(*item, ":")] = '\0';
        for (char *at = *item; *at; at++)
            *at = (char)tolower((unsigned char)*at);
        good = good && str_listed(words, *item);
    }
    strings_free(&items);
    return good;
}

/* [{R|B}:]SIGNAL[@SECONDS] */
static bool is_signal(const char *text)
{
    text += strspn(text, "RrBb");
    text += *text == ':';
    char name[12];
    size_t len = strcspn(text, "@");
    str_copy(name, MIN_OF(sizeof name, len + 1), text);
    int64_t seconds = text[len] && text[len + 1] ? parse_count(text + len + 1) : 0;
    return seconds >= 0 && seconds <= UINT16_MAX &&
           (parse_count(name) > 0 ||
            str_listed_caseless(
                "HUP INT QUIT ABRT KILL ALRM TERM CHLD USR1 USR2 PIPE URG CONT STOP TSTP TTIN TTOU XCPU",
                name + (strncasecmp(name, "SIG", 3) == 0 ? 3 : 0)));
}

static const char *keyword_fault(const char *name, const char *text)
{
    static const struct {
        const char *name, *words, *fault;
    } keywords[] = {
        {"exclusive", "exclusive allocation oversubscribe user mcs topo",
         N_("Give it no value, or user, mcs or topo.")},
        {"hint", "help compute_bound memory_bound multithread nomultithread",
         N_("Give compute_bound, memory_bound, multithread or nomultithread.")},
        {"kill-on-invalid-dep", "yes no", N_("Give yes or no.")},
    };
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (str_eq(name, keywords[i].name) && *text && !all_start_with(text, ",", keywords[i].words))
            return _(keywords[i].fault);
    return NULL;
}

const char *sbatch_value_fault(const struct sbatch_option *option, const char *text)
{
    char type[8];
    int64_t last = 0;
    switch (option->kind) {
    case VALUE_SIGNAL:
        return is_signal(text) ? NULL : _("Give a signal and the seconds of notice, such as B:USR1@300.");
    case VALUE_COUNT:
        return sbatch_count(text) > 0 ? NULL : _("Give a whole number from 1 up.");
    case VALUE_NODES:
        return sbatch_least_nodes(text) >= 0 ? NULL : _("Give a number of nodes, or a range such as 2-4.");
    case VALUE_TIME:
        return sbatch_seconds(text) > 0 ? NULL : _("Give minutes, HH:MM:SS or D-HH:MM:SS, such as 02:30:00.");
    case VALUE_MEMORY:
        return sbatch_bytes(text) >= 0 ? NULL
                                       : _("Give a whole number and K, M, G or T, such as 1500M or 4G.");
    case VALUE_ARRAY:
        return sbatch_array_size(text, &last) > 0 ? NULL : _("Give indexes such as 0-9, 1,3,5 or 1-99:2.");
    case VALUE_GPUS:
        return sbatch_gpus(text, false, type, sizeof type) >= 0 ? NULL : _("Give a number, or MODEL:NUMBER.");
    case VALUE_GRES:
        return sbatch_gpus(text, true, type, sizeof type) >= 0 ? NULL
                                                               : _("Give gpu:NUMBER or gpu:MODEL:NUMBER.");
    case VALUE_MAIL:
        return all_start_with(text, ",",
                              "none begin end fail requeue all invalid_depend stage_out time_limit "
                              "time_limit_90 time_limit_80 time_limit_50 array_tasks")
                   ? NULL
                   : _("Give some of BEGIN, END, FAIL, REQUEUE, TIME_LIMIT and ALL, with commas between "
                       "them.");
    case VALUE_DEPENDENCY:
        return !*text || isdigit((unsigned char)*text) ||
                       all_start_with(
                           text, ",?",
                           "after afterany afterok afternotok aftercorr afterburstbuffer singleton expand")
                   ? NULL
                   : _("Give afterok:JOB, afterany:JOB, afternotok:JOB, after:JOB, aftercorr:JOB or "
                       "singleton.");
    default:
        return keyword_fault(option->name, text);
    }
}
