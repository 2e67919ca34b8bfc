#include "script/submission_commands.h"

#include "script/background.h"
#include "script/launcher.h"
#include "script/purpose.h"
#include "util/map.h"
#include "util/str.h"
#include "util/units.h"

#define NAME_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

enum { AS_ASKED = INT32_MAX, DEEPEST = 4 };

struct scan {
    struct submission *submission;
    struct map followers; /* the names of variables that were set from the allocation, as a set */
    struct strings names; /* owns the keys of that map */
    unsigned purpose;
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
    if (str_empty(value) || !strchr("$`", *value)) {
        int64_t count = parse_count(value);
        return count > 0 && count < AS_ASKED ? (int32_t)count : 0;
    }
    if (*value == '`' || value[1] == '(')
        return mentions_allocation(value) ? 0 : AS_ASKED;
    value += 1 + (value[1] == '{');
    char *name = xstrndup(value, strspn(value, NAME_LETTERS));
    bool follows = *name && ((str_starts(name, "SLURM_") && mentions_allocation(name)) ||
                             map_get(&scan->followers, name));
    free(name);
    return follows ? 0 : AS_ASKED;
}

static void raise_count(const struct scan *scan, int32_t *most, const char *value)
{
    int32_t count = count_in(scan, value);
    *most = MAX_OF(*most, count);
}

/* What the word at AT gives to NAME, joined on or as the next word; NULL if it is not NAME. */
static const char *value_of(char *const *at, const char *name)
{
    if (!str_starts(*at, name))
        return NULL;
    const char *rest = *at + strlen(name);
    return *rest ? rest + (*rest == '=') : at[1];
}

static void scan_word(struct scan *scan, char *const *word)
{
    struct submission *submission = scan->submission;
    const char *program = str_base_name(*word);
    submission->starts_remote |= str_listed("ssh pdsh clush rsh charmrun --sshloginfile --sshlogin", program);
    submission->requeues_itself |= str_eq(program, "scontrol") && str_eq(word[1], "requeue");
    submission->fixes_memory |= str_starts(*word, "-Xm") || strstr(*word, "=-Xm");
    size_t len = strspn(*word, NAME_LETTERS);
    if (len && (*word)[len] == '=' && mentions_allocation(*word + len)) {
        strings_addf(&scan->names, "%.*s", (int)len, *word);
        map_put(&scan->followers, scan->names.at[scan->names.len - 1], scan);
    }
    raise_count(scan, &submission->fixed_threads, value_of(word, "OMP_NUM_THREADS"));
    /* Even after a launcher that is hidden in a variable or a wrapper. */
    raise_count(scan, &submission->fixed_tasks, value_of(word, str_starts(*word, "--") ? "--np" : "-np"));
}

/* An option that may be the program's counts as the launcher's, which only holds advice back. */
static void scan_launch(const struct scan *scan, const struct shell_command *command)
{
    struct submission *submission = scan->submission;
    struct launch launch = launch_of(command);
    submission->starts_ranks |= launch.launcher && !str_eq(str_base_name(launch.launcher), "srun");
    VEC_EACH (option, &launch) {
        submission->fixes_memory |= str_listed("--mem --mem-per-cpu", option->name);
        if (str_listed("-n --ntasks --ntasks-per-node", option->name))
            raise_count(scan, &submission->fixed_tasks, option->value);
        else if (str_listed("-c --cpus-per-task", option->name))
            raise_count(scan, &submission->fixed_cpus, option->value);
        else if (str_listed("-N --nodes", option->name))
            raise_count(scan, &submission->fixed_nodes, option->value);
        else if (str_eq(option->name, "--multi-prog")) /* its file names every rank */
            submission->fixed_tasks = AS_ASKED;
    }
    VEC_FREE(&launch);
}

/* NOLINTNEXTLINE(misc-no-recursion): DEEPEST bounds it */
static void scan_text(struct scan *scan, const char *text, int depth)
{
    struct shell_commands commands = {0};
    if (text && depth <= DEEPEST)
        shell_read(&commands, text, 1);
    if (!depth)
        scan->submission->leaves_background_work |= background_unwaited(&commands) != NULL;
    VEC_EACH (command, &commands) {
        /* Text that is only printed tells of a program, and does not run it. */
        unsigned before = scan->purpose;
        bool prints = str_listed("echo printf", *shell_program(command));
        scan->purpose |= purpose_of(command);
        VEC_EACH (word, &command->words)
            scan_word(scan, word);
        scan_launch(scan, command);
        VEC_EACH (inner, &command->inner)
            scan_text(scan, *inner, depth + 1);
        scan_text(scan, command->here_document, depth + 1);
        if (prints)
            scan->purpose = before;
    }
    shell_free(&commands);
}

void submission_scan_commands(struct submission *submission, const char *body)
{
    struct scan scan = {.submission = submission};
    scan_text(&scan, body, 0);
    /* A scheduler with its workers in the same job is meant to compute. */
    bool has_workers = scan.purpose & PURPOSE_CANCELLED;
    submission->idles_on_purpose |= (scan.purpose & PURPOSE_IDLES) && !has_workers;
    submission->stops_near_limit |= (scan.purpose & PURPOSE_STOPS) != 0;
    submission->ends_by_cancel |= has_workers;
    map_free(&scan.followers);
    strings_free(&scan.names);
}

void submission_set_counts(struct submission *submission, int32_t nodes, int32_t tasks)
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
