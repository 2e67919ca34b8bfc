#include "script/submission_commands.h"

#include "script/shell_lines.h"
#include "util/buf.h"
#include "util/map.h"
#include "util/str.h"
#include "util/units.h"

#include <ctype.h>

#define NAME_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"
#define SEPARATORS " \t\r;&|()\"'"

enum { AS_ASKED = INT32_MAX };

struct scan {
    struct submission *submission;
    struct map followers; /* the names of variables that were set from the allocation, as a set */
    struct strings names; /* owns the keys of that map */
};

static bool mentions_allocation(const char *text)
{
    static const char *const marks[] = {"SLURM_NTASKS",        "SLURM_NPROCS", "SLURM_NNODES",
                                        "SLURM_CPUS_",         "SLURM_TASKS_", "SLURM_JOB_CPUS_",
                                        "SLURM_JOB_NUM_NODES", "nproc"};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (strstr(text, marks[i]))
            return true;
    return false;
}

/* What VALUE spells out: a number, AS_ASKED, or 0 where it follows the allocation. */
static int32_t count_in(const struct scan *scan, const char *value)
{
    if (!value || *value != '$') {
        int64_t count = parse_count(value);
        return count > 0 && count < AS_ASKED ? (int32_t)count : 0;
    }
    value += 1 + (value[1] == '{');
    char *name = xstrndup(value, strspn(value, NAME_LETTERS));
    bool follows = *name && ((str_starts(name, "SLURM_") && mentions_allocation(name)) ||
                             map_get(&scan->followers, name));
    free(name);
    return follows ? 0 : AS_ASKED;
}

/* Raises MOST to the count after one of FLAGS in WORDS[AT], joined on or as the next word. */
static void take_count(const struct scan *scan, const struct strings *words, size_t at, const char *flags,
                       int32_t *most)
{
    const char *word = words->at[at];
    char flag[32];
    size_t len = word[1] == '-' || *word != '-' ? strcspn(word, "=") : strcspn(word, "0123456789=$");
    str_copy(flag, MIN_OF(sizeof flag, len + 1), word);
    if (!*flag || !str_listed(flags, flag))
        return;
    const char *value = word + len + (word[len] == '=');
    if (!*value)
        value = words->at[++at];
    /* The "$" of $(...) or $((...)) stands alone, with what it works out in the next word. */
    if (str_eq(value, "$") && words->at[at + 1] && mentions_allocation(words->at[at + 1]))
        return;
    int32_t count = count_in(scan, value);
    *most = MAX_OF(*most, count);
}

static void note_follower(struct scan *scan, const char *word)
{
    size_t len = strspn(word, NAME_LETTERS);
    if (!len || word[len] != '=' || parse_count(word + len + 1) >= 0)
        return;
    strings_addf(&scan->names, "%.*s", (int)len, word);
    map_put(&scan->followers, scan->names.at[scan->names.len - 1], scan);
}

/* Where the options of srun or mpirun end, since the program after them has a -n or --mem of its own. Any
 * doubt leaves the words with the launcher, which only holds advice back. */
struct launch {
    enum { OUTSIDE, BEFORE_WORD, BEFORE_VALUE, IN_DOUBT } place;
    bool is_srun; /* whose options have one value at most; mpirun's can have two */
    bool seen;
};

static bool carries_its_value(const char *option)
{
    return (strchr(option, '=') && !str_ends(option, "=")) ||
           (option[1] && isdigit((unsigned char)option[2]));
}

/* AFTER_BLANKS: no quote, bracket or operator stands between WORD and the word before it. */
static void follow_launch(struct launch *launch, const char *word, const char *program, bool after_blanks)
{
    bool reading = launch->place == BEFORE_WORD || launch->place == BEFORE_VALUE;
    bool further_program = launch->seen && str_eq(word, ":");
    if (shell_names_launcher(program)) {
        launch->seen = true;
        launch->is_srun = str_eq(program, "srun");
        launch->place = str_listed("srun mpirun mpiexec", program) ? BEFORE_WORD : IN_DOUBT;
    } else if (further_program || (reading && (!after_blanks || strpbrk(word, "<>`\\")))) {
        launch->place = IN_DOUBT;
    } else if (!reading) {
        return;
    } else if (*word == '-') {
        launch->place = carries_its_value(word) ? BEFORE_WORD : BEFORE_VALUE;
    } else if (launch->place == BEFORE_VALUE) {
        launch->place = launch->is_srun || parse_count(word) >= 0 ? BEFORE_WORD : IN_DOUBT;
    } else {
        launch->place = *word == '$' && program == word ? IN_DOUBT : OUTSIDE;
    }
}

static void scan_line(struct scan *scan, const char *line)
{
    struct submission *submission = scan->submission;
    struct strings words = {0};
    strings_split(&words, line, SEPARATORS);
    struct launch launch = {0};
    const char *rest = line;
    bool follows = mentions_allocation(line);
    for (size_t i = 0; i < words.len && *words.at[i] != '#'; i++) {
        const char *word = words.at[i];
        const char *slash = strrchr(word, '/');
        const char *program = slash ? slash + 1 : word;
        size_t gap = strspn(rest, SEPARATORS);
        follow_launch(&launch, word, program, gap == strspn(rest, " \t"));
        rest += gap + strlen(word);
        bool launches = launch.place != OUTSIDE;
        submission->starts_remote |=
            str_listed("ssh pdsh clush rsh charmrun --sshloginfile --sshlogin", program);
        submission->requeues_itself |= str_eq(program, "scontrol") && str_eq(words.at[i + 1], "requeue");
        submission->fixes_memory |=
            (launches && (str_listed("--mem --mem-per-cpu", word) || str_starts(word, "--mem=") ||
                          str_starts(word, "--mem-per-cpu="))) ||
            str_starts(word, "-Xm");
        if (follows)
            note_follower(scan, word);
        take_count(scan, &words, i, "OMP_NUM_THREADS", &submission->fixed_threads);
        /* Even after a launcher that is hidden in a variable or a wrapper. */
        take_count(scan, &words, i, "-np --np", &submission->fixed_tasks);
        if (!launches)
            continue;
        take_count(scan, &words, i, "-n --ntasks --ntasks-per-node", &submission->fixed_tasks);
        take_count(scan, &words, i, "-c --cpus-per-task", &submission->fixed_cpus);
        take_count(scan, &words, i, "-N --nodes", &submission->fixed_nodes);
        if (str_eq(word, "--multi-prog")) /* its file names every rank */
            submission->fixed_tasks = AS_ASKED;
    }
    strings_free(&words);
}

void submission_scan_commands(struct submission *submission, const char *body)
{
    struct scan scan = {.submission = submission};
    struct strings lines = {0};
    struct buf command = {0};
    strings_split(&lines, body, "\r\n");
    VEC_EACH (line, &lines) {
        /* A comment is never continued. */
        bool goes_on = str_ends(*line, "\\") && (*line)[strspn(*line, " \t")] != '#';
        buf_add(&command, *line, strlen(*line) - goes_on);
        if (goes_on)
            continue;
        scan_line(&scan, buf_str(&command));
        buf_truncate(&command, 0);
    }
    scan_line(&scan, buf_str(&command));
    buf_free(&command);
    strings_free(&lines);
    map_free(&scan.followers);
    strings_free(&scan.names);
}

void submission_settle_counts(struct submission *submission, int32_t nodes, int32_t tasks)
{
    int32_t each = MAX_OF(submission->cpus_per_task, 1);
    const struct {
        int32_t *count, asked;
    } counts[] = {{&submission->fixed_tasks, tasks},
                  {&submission->fixed_cpus, each},
                  {&submission->fixed_nodes, nodes},
                  {&submission->fixed_threads, each}};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        if (*counts[i].count == AS_ASKED)
            *counts[i].count = counts[i].asked;
}
