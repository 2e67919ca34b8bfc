#include "judge/progress/counts.h"

#include "judge/log_words.h"
#include "util/pattern.h"
#include "util/str.h"
#include "util/units.h"

#include <ctype.h>
#include <stdio.h>

enum { MAX_SERIES = 64, FIRST_LINES = 300, LAST_LINES = 700 };

/* The groups are the count and the total, or a percentage. The first that matches a line reads it. */
static const struct {
    enum count_kind kind;
    const char *pattern;
} forms[] = {
    {COUNT_WORKFLOW, "^(\\d+) of (\\d+) steps \\("},
    {COUNT_GROWING, "\\[ *\\d+%\\] (\\d+) of (\\d+)|^\\[[0-9a-f]{2}/[0-9a-f]{6}\\] .*\\| (\\d+) of (\\d+)"},
    {COUNT_EPOCH,
     "epoch[ :=#[(]*(\\d+) ?/ ?(\\d+)|epoch[ :]*(\\d+) of (\\d+)|^epochs?: .*\\| (\\d+)/(\\d+) \\["},
    {COUNT_BAR, "\\| *(\\d+)/(\\d+) \\[|\\| *([\\d.]+[kmg]?)/([\\d.]+[kmg]) \\["},
    {COUNT_STEP, "step[ :=#[(]*([\\d,]+) ?/ ?([\\d,]+)|step[ :]*([\\d,]+) of ([\\d,]+)|"
                 "iter[a-z]*[ :=#[(]*([\\d,]+) ?/ *([\\d,]+)|iter[a-z]*[ :]*([\\d,]+) of ([\\d,]+)"},
    {COUNT_PLAIN,
     "(\\d[\\d,]*) ?/ ?(\\d[\\d,]*)|(\\d[\\d,]*) of (\\d[\\d,]*)|(\\d[\\d,]*) out of (\\d[\\d,]*)"},
    {COUNT_PERCENT, "([\\d.]+) ?% (done|complete|finished|processed)|progress[^\\d]{0,12}([\\d.]+) ?%|"
                    "complete[a-z]*[ :=]+([\\d.]+) ?%|^[^a-z\\d]*([\\d.]+) ?%[^a-z\\d]*$"},
};

/* Work that comes before the real work, and counts that are scores. */
static const char *const preparing[] = {"download", "fetch",   "loading", "extract",  "unpack",  "install",
                                        "copying",  "staging", "compil",  "building", "tokeniz", "b/s",
                                        "warm",     "prepar",  "preproc", "caching",  "sanity"};
static const char *const scores[] = {"accura", "correct", "attempt", "retry", "memory", "rank ", "passed"};

struct reader {
    struct series_list *list;
    size_t first_series;
    struct patterns own;
    const struct config *config;
    const struct excerpt_file *file;
    const char *input;
    size_t lines_left;
    bool prepared;            /* something that takes time has gone before */
    bool in_epochs;           /* epochs are numbered, so that other counts are of one epoch */
    double steps, first_step; /* of GROMACS or LAMMPS */
    bool step_follows, in_thermo;
};

static bool has_any(const char *text, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strstr(text, words[i]))
            return true;
    return false;
}

/* By hand, since strtod follows the locale. It takes 1,200 and 1.2k. */
static double number_at(const char *at)
{
    double value = 0;
    double scale = 1;
    at += strspn(at, " =");
    if (!isdigit((unsigned char)*at))
        return NAN;
    for (bool point = false;
         isdigit((unsigned char)*at) || (strchr(",.", *at) && *at && isdigit((unsigned char)at[1])); at++) {
        point |= *at == '.';
        if (isdigit((unsigned char)*at)) {
            value = value * 10 + (*at - '0');
            scale *= point ? 10 : 1;
        }
    }
    return value / scale * (*at == 'k' ? 1e3 : *at == 'M' ? 1e6 : *at == 'G' ? 1e9 : 1);
}

static double clock_at(const char *at)
{
    char text[24];
    snprintf(text, sizeof text, "%.*s", (int)strspn(at, "0123456789:"), at);
    return strchr(text, ':') && text[strlen(text) - 1] != ':' ? parse_clock(text) : NAN;
}

static struct series *note(struct reader *reader, struct series seen, const char *text)
{
    if (!(seen.total > 1 && seen.total < 1e15 && seen.done >= 0 && seen.done <= seen.total))
        return NULL;
    struct series *series = NULL;
    for (size_t i = reader->first_series; i < reader->list->len; i++)
        if (reader->list->at[i].key == seen.key)
            series = &reader->list->at[i];
    if (!series && reader->list->len >= reader->first_series + MAX_SERIES)
        return NULL;
    if (!series) {
        series = VEC_ADD(reader->list);
        *series = seen;
        series->first = seen.done;
        series->from_start = !reader->prepared;
        series->mtime = reader->file->mtime;
    }
    /* Ranks and workers report a little out of order. */
    series->inner |= seen.inner || seen.done < series->done * 0.7 || seen.total != series->total;
    series->rises += seen.done > series->done;
    reader->prepared |= seen.done > series->done && !series->inner && seen.done == seen.total;
    series->done = seen.done;
    series->total = seen.total;
    series->elapsed_s = series->remaining_s = NAN;
    series->lines_after = reader->lines_left;
    str_copy(series->line, sizeof series->line, text + strspn(text, " "));
    return series;
}

/* The steps that a LAMMPS input runs in all; NAN unless it spells them out and runs straight through. */
static double lammps_steps(const char *input)
{
    struct strings lines = {0};
    double steps = 0;
    strings_split(&lines, str_or(input, ""), "\r\n");
    VEC_EACH (line, &lines) {
        struct strings words = {0};
        (*line)[strcspn(*line, "#")] = '\0';
        strings_split(&words, *line, " \t");
        if (words.len > 1 && str_eq(words.at[0], "run"))
            steps += parse_count(words.at[1]) < 0 || strstr(*line, "upto") ? NAN
                                                                           : (double)parse_count(words.at[1]);
        else if (words.len && (str_listed("jump if minimize", words.at[0]) ||
                               (steps > 0 && str_listed("reset_timestep include", words.at[0]))))
            steps = NAN;
        strings_free(&words);
    }
    strings_free(&lines);
    return steps;
}

/* mdrun -v says "will finish DATE", and in its last five minutes "remaining wall clock time: 25 s". */
static double gromacs_remaining(const char *text, int64_t mtime)
{
    static const char months[] = "JanFebMarAprMayJunJulAugSepOctNovDec";
    const char *at = strstr(text, "clock time:");
    if (at)
        return number_at(at + strlen("clock time:"));
    at = strstr(text, "will finish ");
    const char *date = at && strlen(at) >= 36 ? at + 16 : NULL; /* Dec 26 13:14:40 2026 */
    for (size_t month = 0; date && mtime > 0 && month < 12; month++) {
        if (strncmp(date, months + 3 * month, 3) != 0)
            continue;
        char when[48];
        snprintf(when, sizeof when, "%.4s-%02zu-%c%cT%.8s", date + 16, month + 1,
                 date[4] == ' ' ? '0' : date[4], date[5], date + 7);
        return parse_time(when) >= mtime ? (double)(parse_time(when) - mtime) : NAN;
    }
    return NAN;
}

static bool read_simulation(struct reader *reader, const char *line)
{
    const char *text = line + strspn(line, " ");
    const char *at = strstr(text, "step ");
    bool is_row =
        (reader->step_follows || reader->in_thermo) && isdigit((unsigned char)*text) && strchr(text, ' ');
    bool is_verbose = at && (strstr(text, ", will finish ") || strstr(text, ", remaining wall clock"));
    reader->step_follows = str_starts(text, "Step           Time");
    if (str_starts(text, "LAMMPS (")) {
        reader->steps = lammps_steps(reader->input);
        reader->first_step = NAN;
    } else if (str_starts(text, "nsteps  ") ||
               (strstr(text, " steps, ") && strstr(text, " ps") && isdigit((unsigned char)*text))) {
        reader->steps = number_at(text + strspn(text, "nstep"));
        reader->first_step = 0;
        reader->input = NULL;
    } else if (reader->input && (str_starts(text, "Step ") || str_starts(text, "Loop time of"))) {
        reader->in_thermo = *text == 'S';
    }
    if (!is_row && !is_verbose)
        return false;
    double step = number_at(is_verbose ? at + strlen("step ") : text);
    reader->first_step = isnan(reader->first_step) ? step : reader->first_step;
    struct series *series = note(
        reader,
        (struct series){
            .key = 1, .kind = COUNT_SIMULATION, .done = step - reader->first_step, .total = reader->steps},
        text);
    if (series)
        series->from_start |= !series->rises && reader->list->len == reader->first_series + 1;
    if (series && is_verbose)
        series->remaining_s = gromacs_remaining(text, reader->file->mtime);
    return true;
}

static double group_number(const char *text, const regmatch_t *group)
{
    return group->rm_so < 0 ? NAN : number_at(text + group->rm_so);
}

static bool read_own(struct reader *reader, const char *text)
{
    regmatch_t groups[PATTERN_GROUPS];
    size_t index = reader->own.len ? patterns_first(&reader->own, text, groups) : 0;
    if (index == reader->own.len)
        return false;
    const char *given = reader->config->progress.at[index].total;
    double total = groups[2].rm_so >= 0 ? group_number(text, &groups[2])
                   : given              ? (double)parse_count(given)
                                        : 100;
    note(reader,
         (struct series){
             .key = 2 + index, .kind = COUNT_CONFIG, .done = group_number(text, &groups[1]), .total = total},
         text);
    return true;
}

/* A date, a path or a decimal is no count. */
static bool stands_apart(const char *text, const regmatch_t *groups)
{
    const char *before = text + groups[1].rm_so;
    const char *after = text + groups[2].rm_eo;
    return (before == text || strchr(" [(:=#", before[-1])) && *after != '/' &&
           !isalpha((unsigned char)*after) && !(*after == '.' && isalnum((unsigned char)after[1]));
}

static void read_count(struct reader *reader, const char *text)
{
    static struct patterns set;
    while (set.len < COUNT_OF(forms))
        patterns_add(&set, forms[set.len].pattern);
    regmatch_t groups[PATTERN_GROUPS];
    size_t index = patterns_first(&set, text, groups);
    const char *epoch = strstr(set.lower, "epoch");
    reader->in_epochs |=
        epoch && isdigit((unsigned char)epoch[5 + strspn(epoch + 5, " :[#")]) && !strstr(set.lower, "step");
    bool prepares = has_any(set.lower, preparing, COUNT_OF(preparing));
    enum count_kind kind = index < set.len ? forms[index].kind : COUNT_PLAIN;
    prepares &= kind <= COUNT_BAR;
    reader->prepared |= prepares;
    if (index == set.len || (kind == COUNT_PLAIN &&
                             (!stands_apart(text, groups) || has_any(set.lower, scores, COUNT_OF(scores)))))
        return;
    /* A series is known by the words before its count; a bar's, by those before the bar. */
    char *label = xstrndup(
        text, kind >= COUNT_STEP ? 0 : MIN_OF((size_t)groups[1].rm_so, strcspn(text, "%|0123456789")));
    struct series seen = {.key = log_shape(str_trim(label), false) + kind,
                          .kind = kind,
                          .done = group_number(text, &groups[1]),
                          .total = kind == COUNT_PERCENT ? 100 : group_number(text, &groups[2]),
                          .inner = kind < COUNT_EPOCH &&
                                   (prepares || reader->in_epochs || strstr(set.lower, "validat") ||
                                    strstr(set.lower, "evaluat"))};
    free(label);
    const char *times = strstr(text, "%|") ? strrchr(text, '|') : NULL;
    times = times ? strchr(times, '[') : NULL;
    bool of_part = kind == COUNT_EPOCH && times && times != text + groups[2].rm_eo + 1;
    struct series *series = note(reader, seen, text);
    if (series && times && strchr(times, '<') && !of_part) {
        series->elapsed_s = clock_at(times + 1);
        series->remaining_s = clock_at(strchr(times, '<') + 1);
    }
}

void series_read(struct series_list *list, const struct excerpt_file *file, const struct excerpt_lines *lines,
                 const char *input, const struct config *config)
{
    struct reader *reader = xcalloc(1, sizeof *reader);
    *reader = (struct reader){
        .list = list, .first_series = list->len, .config = config, .file = file, .input = input};
    VEC_EACH (rule, &config->progress)
        patterns_add(&reader->own, str_or(rule->pattern, "a^"));
    const struct buf *end = file->tail.len ? &file->tail : &file->head;
    for (size_t i = 0; i < lines->len; i++) {
        const char *text = lines->at[i].text;
        reader->lines_left = lines->len - 1 - i;
        reader->prepared |= lines->at[i].after_gap;
        /* Buffered output stops in the middle of a line, and so perhaps of a number. */
        bool cut = !reader->lines_left && isdigit((unsigned char)end->data[end->len - 1]);
        bool wanted = i < FIRST_LINES || reader->lines_left < LAST_LINES || strcasestr(text, "epoch");
        if (!cut && !(wanted && read_own(reader, text)) && !read_simulation(reader, text) && wanted)
            read_count(reader,
                       *text == '[' && strcspn(text, "/") < strcspn(text, "]") && strcspn(text, "]") < 16
                           ? text
                           : log_past_prefix(text));
    }
    patterns_free(&reader->own);
    free(reader);
}
