#include "judge/progress/counts.h"

#include "judge/log_pairs.h"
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
    {COUNT_EPOCH, "^[a-z ]*epochs?: +\\d+%.*\\| (\\d+)/(\\d+) \\["},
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

/* What settings call a total, in lower case and with underscores. */
static const char *const total_names[] = {
    [COUNTER_STEP] =
        "total_steps max_steps num_steps n_steps max_iters max_iter max_iterations num_iterations "
        "total_iters train_iters train_steps max_train_steps num_train_steps num_training_steps "
        "total_training_steps max_update",
    [COUNTER_EPOCH] = "epochs max_epochs max_epoch num_epochs n_epochs total_epochs num_train_epochs",
};

/* The epoch that the log has come to. */
struct epoch {
    double number, total; /* NAN until they are seen */
    double first;         /* 0 or 1: what the first is called */
    double done;
    double part, parts; /* the last count within it */
    bool has_fractions;
    bool steps_go_on; /* that count did not start again with a new epoch, so it is of the whole run */
};

struct reader {
    struct series_list *list;
    size_t first_series;
    struct patterns own;
    const struct config *config;
    const struct excerpt_file *file;
    const char *input;
    size_t lines_left;
    bool prepared;  /* something that takes time has gone before */
    bool in_epochs; /* epochs are numbered, so that other counts are of one epoch */
    struct epoch epoch;
    double stated[COUNTER_EPOCH + 1]; /* the totals among its settings, or 0 */
    struct series processes;          /* the sum over Nextflow's latest list; inner if one has yet to start */
    struct log_pairs pairs;           /* of the line */
    double steps, first_step;         /* of GROMACS or LAMMPS */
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
    series->of_epoch = seen.of_epoch;
    series->needs_start =
        reader->epoch.first == 0 || reader->epoch.steps_go_on || seen.kind >= COUNT_SIMULATION;
    series->nested = 0;
    series->before_gap = false;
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

static void read_stated_totals(struct reader *reader, const char *lower)
{
    const char *training = strstr(lower, "training for ");
    if (training && strstr(training, " epochs"))
        reader->stated[COUNTER_EPOCH] = number_at(training + strlen("training for "));
    for (const struct log_pair *pair = reader->pairs.at; pair < reader->pairs.at + reader->pairs.len;
         pair++) {
        if (!pair->is_number || pair->is_loose || !(pair->value > 1) || !isnan(pair->total))
            continue;
        char name[PAIR_NAME] = "";
        for (size_t i = 0; pair->name[i]; i++)
            name[i] = (char)(strchr(" -", pair->name[i]) ? '_' : tolower((unsigned char)pair->name[i]));
        const char *last = strrchr(name, '.') ? strrchr(name, '.') + 1 : name;
        bool is_of_part = str_eq(name, "epochs") && (strstr(lower, "warmup epochs") || reader->pairs.epoch);
        for (enum counter counter = COUNTER_STEP; counter <= COUNTER_EPOCH && !is_of_part; counter++)
            if (str_listed(total_names[counter], last))
                reader->stated[counter] = pair->value;
        if (str_eq(name, "steps") &&
            (strstr(lower, "total optimization steps") || strstr(lower, "total training steps")))
            reader->stated[COUNTER_STEP] = pair->value;
    }
}

/* An epoch is over when a line gives its results. Before that, as much is done as the count within it says.
 */
static void read_epoch(struct reader *reader, const char *text, bool is_aside)
{
    const struct log_pairs *pairs = &reader->pairs;
    struct epoch *epoch = &reader->epoch;
    bool has_part = !isnan(pairs->total) && !is_aside;
    if (pairs->epoch && pairs->epoch->value != epoch->number) {
        bool follows = pairs->epoch->value > epoch->number;
        epoch->steps_go_on |= follows && has_part && pairs->total == epoch->parts &&
                              pairs->done > epoch->part &&
                              pairs->done > 0.9 * pairs->total * (pairs->epoch->value - epoch->first) /
                                                fmax(epoch->total, pairs->epoch->value + 1) &&
                              !strstr(text, "%|") && pairs->step;
        epoch->first = fmin(epoch->first, pairs->epoch->is_whole ? pairs->epoch->value : 1);
        epoch->number = pairs->epoch->value;
        epoch->done = 0;
    }
    /* Trainer's epochs are fractions, and its bar, which is of the whole run, says more. */
    epoch->has_fractions |= pairs->epoch && !pairs->epoch->is_whole;
    if (isnan(epoch->number) || (!pairs->epoch && (!has_part || epoch->has_fractions)))
        return;
    if (pairs->epoch)
        epoch->total = !isnan(pairs->epoch->total) ? pairs->epoch->total
                       : isnan(epoch->total) && reader->stated[COUNTER_EPOCH] > 0
                           ? reader->stated[COUNTER_EPOCH]
                           : epoch->total;
    double share = 0;
    for (size_t i = 0; i < pairs->len && !pairs->step && isnan(pairs->total); i++)
        share =
            pairs->at[i].is_number && !pairs->at[i].is_whole && !strstr(pairs->at[i].name, "lr") ? 1 : share;
    if (has_part) {
        epoch->steps_go_on &= pairs->total != epoch->parts || pairs->done >= epoch->part;
        epoch->part = pairs->done;
        epoch->parts = pairs->total;
        share = pairs->done / pairs->total;
    }
    double done =
        pairs->epoch && !pairs->epoch->is_whole ? epoch->number : epoch->number - epoch->first + share;
    epoch->done = epoch->steps_go_on ? epoch->total * epoch->part / epoch->parts : fmax(epoch->done, done);
    note(reader,
         (struct series){.key = COUNT_EPOCH << 16,
                         .kind = epoch->has_fractions ? COUNT_PLAIN : COUNT_EPOCH,
                         .done = epoch->done,
                         .total = epoch->total},
         text);
}

/* Of bars with one label, the one that has run longest holds the others, as Trainer's holds its evaluations.
 */
static void nest_bar(const struct reader *reader, struct series *seen)
{
    seen->label = seen->key;
    seen->key += (uint64_t)fmin(fmax(seen->total, 0), 1e15) << 8;
    for (size_t i = reader->first_series; i < reader->list->len; i++)
        if (reader->list->at[i].key == seen->key && !reader->list->at[i].inner)
            return;
    for (size_t i = reader->first_series; i < reader->list->len; i++) {
        struct series *other = &reader->list->at[i];
        if (other->label != seen->label || other->key == seen->key)
            continue;
        other->nested++;
        seen->inner |= !(seen->elapsed_s > other->elapsed_s) && seen->total < 10 * other->total;
    }
}

/* Nextflow lists its processes again and again. One that has not started has no total yet. */
static bool read_process(struct reader *reader, const char *text, const regmatch_t *groups)
{
    struct series *sum = &reader->processes;
    if (str_starts(text, "executor >"))
        *sum = (struct series){0};
    sum->inner |= str_starts(text, "[-        ] ") || (str_starts(text, "Plus ") && strstr(text, " waiting"));
    if (groups) {
        sum->done += group_number(text, &groups[1]);
        sum->total += group_number(text, &groups[2]);
        sum->key = sum->kind = COUNT_GROWING;
        str_copy(sum->line, sizeof sum->line, text);
    }
    return groups;
}

static void read_count(struct reader *reader, const char *text)
{
    static struct patterns set;
    while (set.len < COUNT_OF(forms))
        patterns_add(&set, forms[set.len].pattern);
    regmatch_t groups[PATTERN_GROUPS];
    size_t index = patterns_first(&set, text, groups);
    enum count_kind kind = index < set.len ? forms[index].kind : COUNT_PLAIN;
    if (read_process(reader, text, kind == COUNT_GROWING ? groups : NULL))
        return;
    const struct log_pairs *pairs = &reader->pairs;
    log_pairs_read(&reader->pairs, text);
    read_stated_totals(reader, set.lower);
    bool prepares = kind <= COUNT_BAR && !pairs->epoch && has_any(set.lower, preparing, COUNT_OF(preparing));
    bool is_aside = prepares || strstr(set.lower, "validat") || strstr(set.lower, "evaluat") ||
                    str_starts(set.lower, "test") || str_starts(set.lower, "val");
    reader->prepared |= prepares;
    reader->in_epochs |= pairs->epoch && pairs->epoch->is_whole && *text != '{';
    if (kind < COUNT_EPOCH)
        read_epoch(reader, text, is_aside);
    if (pairs->step && isnan(pairs->step->total) && !is_aside && strcasecmp(pairs->step->name, "batch") != 0)
        note(reader,
             (struct series){.key = COUNT_STEP << 16,
                             .kind = COUNT_STEP,
                             .done = pairs->step->value,
                             .total = reader->stated[COUNTER_STEP]},
             text);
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
                          .elapsed_s = NAN,
                          .inner = kind < COUNT_EPOCH && is_aside};
    free(label);
    seen.of_epoch = kind < COUNT_EPOCH && reader->in_epochs && !reader->epoch.steps_go_on &&
                    seen.total != reader->stated[COUNTER_STEP];
    const char *times = strstr(text, "%|") ? strrchr(text, '|') : NULL;
    times = times ? strchr(times, '[') : NULL;
    if (times && strchr(times, '<'))
        seen.elapsed_s = clock_at(times + 1);
    if (kind == COUNT_BAR)
        nest_bar(reader, &seen);
    struct series *series = note(reader, seen, text);
    if (series && times && strchr(times, '<')) {
        series->elapsed_s = seen.elapsed_s;
        series->remaining_s = clock_at(strchr(times, '<') + 1);
    }
}

/* A bar ends with no newline, so the next message is joined to it. */
static void read_line(struct reader *reader, const char *text)
{
    const char *bar = strstr(text, "%|");
    const char *end = bar ? strchr(bar, ']') : NULL;
    bool counts = *text == '[' && strcspn(text, "/") < strcspn(text, "]") && strcspn(text, "]") < 16;
    char *first = xstrndup(text, end ? (size_t)(end + 1 - text) : SIZE_MAX);
    read_count(reader, counts ? first : log_past_prefix(first));
    if (end && end[1])
        read_count(reader, log_past_prefix(end + 1));
    free(first);
}

/* Keras redraws its bar so often that the line which began the epoch lies before what was read. */
static void cross_gap(struct reader *reader, const struct excerpt_lines *lines, size_t from,
                      const char *heading)
{
    reader->prepared = true;
    reader->epoch.number = NAN;
    for (size_t i = reader->first_series; i < reader->list->len; i++)
        reader->list->at[i].before_gap = true;
    for (size_t i = from; i < lines->len && heading; i++)
        heading = strcasestr(lines->at[i].text, "epoch") ? NULL : heading;
    if (heading)
        read_count(reader, heading);
}

void series_read(struct series_list *list, const struct excerpt_file *file, const struct excerpt_lines *lines,
                 const char *input, const char *heading, const struct config *config)
{
    struct reader *reader = xcalloc(1, sizeof *reader);
    *reader = (struct reader){.list = list,
                              .first_series = list->len,
                              .config = config,
                              .file = file,
                              .input = input,
                              .epoch = {.number = NAN, .total = NAN, .first = 1}};
    VEC_EACH (rule, &config->progress)
        patterns_add(&reader->own, str_or(rule->pattern, "a^"));
    const struct buf *end = file->tail.len ? &file->tail : &file->head;
    for (size_t i = 0; i < lines->len; i++) {
        const char *text = lines->at[i].text;
        reader->lines_left = lines->len - 1 - i;
        if (lines->at[i].after_gap)
            cross_gap(reader, lines, i, heading);
        /* Buffered output stops in the middle of a line, and so perhaps of a number. */
        bool cut =
            !reader->lines_left && isdigit((unsigned char)end->data[end->len - 1]) && !strstr(text, "/step");
        bool wanted = i < FIRST_LINES || reader->lines_left < LAST_LINES || strcasestr(text, "epoch");
        if (!cut && !(wanted && read_own(reader, text)) && !read_simulation(reader, text) && wanted)
            read_line(reader, text);
    }
    note(reader, reader->processes, reader->processes.line);
    patterns_free(&reader->own);
    free(reader);
}
