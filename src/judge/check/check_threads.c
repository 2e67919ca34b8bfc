/* The checks that hold the threads that a script starts against its CPUs. */
#include "judge/check/checker.h"
#include "judge/wording.h"
#include "script/launcher.h"
#include "script/purpose.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/units.h"

static const char code[] = "threads-mismatch";

static const struct {
    const char *programs; /* NULL for any */
    const char *options;
} thread_options[] = {
    {NULL, "--threads -threads --nthreads -nthreads --num-threads --num_threads -num_threads --n-threads "
           "--thread --runThreadN -ntomp --cores --cpus --cpu --ncpus --localcores -@"},
    {"bwa bwa-mem2 minimap2 fastqc spades.py hifiasm flye", "-t"},
    {"bowtie bowtie2 hisat2 pigz stringtie salmon diamond", "-p"},
    {"make ninja", "-j"},
};

const char *threads_asked_by(const struct shell_command *command)
{
    const char *program = str_base_name(*shell_program(command));
    if (command_submits(command))
        return NULL;
    VEC_EACH (word, &command->words) {
        if (!str_starts(*word, "-"))
            continue;
        char name[24];
        size_t len = strcspn(*word, "=");
        if (str_starts(*word, "-j") || str_starts(*word, "-@"))
            len = 2;
        str_copy(name, MIN_OF(sizeof name, len + 1), *word);
        for (size_t i = 0; i < COUNT_OF(thread_options); i++)
            if ((!thread_options[i].programs || str_listed(thread_options[i].programs, program)) &&
                str_listed(thread_options[i].options, name))
                return (*word)[len] ? *word + len + ((*word)[len] == '=') : word[1];
    }
    return NULL;
}

static int64_t cpus_of_a_task(const struct checker *checker)
{
    const struct resource_request *request = &checker->request;
    return !checker->body.has_launcher && request->nodes == 1 ? request->cpus
                                                              : MAX_OF(request->cpus_per_task, 1);
}

/* Twice the CPUs is one thread for each half of a two-thread core. */
static bool may_have_cpus(const struct checker *checker, int64_t threads, int64_t cpus)
{
    return checker->body.sets_own_cpus || checker_may_get_more(checker) || (threads == 2 * cpus && cpus > 1);
}

static void check_thread_count(struct checker *checker, int line, const char *value)
{
    const struct resource_request *request = &checker->request;
    int64_t threads = parse_count(value);
    int64_t cpus = cpus_of_a_task(checker);
    if (threads <= 0 || threads == cpus || threads == request->cpus_per_task)
        return;
    /* Fewer threads are often meant: one for each two-thread core, or CPUs for other processes. */
    bool meant = threads < cpus && (threads == 1 || threads * 2 >= cpus || request->gpus ||
                                    checker->body.maybe_starts || request->cpus_per_task <= 0);
    struct finding *finding = checker_report(
        checker, line, code,
        meant || may_have_cpus(checker, threads, cpus) ? SEVERITY_INFO : SEVERITY_WARNING,
        _("OMP_NUM_THREADS is %s, and the CPUs for each task are %s."), value, format_count(cpus).text);
    finding_say(finding, "%s",
                threads > cpus ? _("The threads will take turns and slow each other down.")
                               : _("The other CPUs idle unless something else uses them."));
    finding_say(finding, _("Ask for --cpus-per-task=%s, or set OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK."),
                value);
}

static void check_variable(struct checker *checker)
{
    static const char setting[] = "OMP_NUM_THREADS=";
    const char *value = NULL;
    int line = 0;
    VEC_EACH (command, &checker->body.commands)
        VEC_EACH (word, &command->words) {
            if (!str_starts(*word, setting) || command_prints(command))
                continue;
            if (value && !str_eq(value, *word + strlen(setting)))
                return; /* it changes on purpose, or depends on a condition */
            value = *word + strlen(setting);
            line = command->line;
        }
    if (value)
        check_thread_count(checker, line, value);
}

static void check_options(struct checker *checker)
{
    const struct resource_request *request = &checker->request;
    VEC_EACH (command, &checker->body.commands) {
        int64_t threads = command_prints(command) ? UNKNOWN : parse_count(threads_asked_by(command));
        struct launch launch = launch_of(command);
        int64_t cpus = launch.launcher ? MAX_OF(request->cpus_per_task, 1) : request->cpus;
        VEC_FREE(&launch);
        if (threads <= cpus)
            continue;
        checker_report(
            checker, command->line, code,
            may_have_cpus(checker, threads, cpus) ? SEVERITY_INFO : SEVERITY_WARNING,
            _("This command starts %s threads, and the CPUs for it are %s, so they take turns. Raise "
              "--cpus-per-task, and pass $SLURM_CPUS_PER_TASK to the program."),
            format_count(threads).text, format_count(cpus).text);
        return;
    }
}

static void check_unset_count(struct checker *checker)
{
    const struct shell_command *first = NULL;
    bool only_exported = true;
    VEC_EACH (command, &checker->body.commands)
        VEC_EACH (word, &command->words) {
            const char *use = strstr(*word, "SLURM_CPUS_PER_TASK");
            if (!use || command_prints(command) || command_submits(command) || str_starts(*word, "SRUN_"))
                continue;
            char next = use[strlen("SLURM_CPUS_PER_TASK")];
            if ((next && strchr(":-=+", next)) || str_listed("[ [[ test", *shell_program(command)))
                return; /* the script allows for it */
            first = first ? first : command;
            only_exported &= strstr(*word, "_NUM_THREADS=") != NULL;
        }
    /* An MPI rank with one CPU gets one thread all the same. */
    if (first)
        checker_report(checker, first->line, code,
                       only_exported && checker->body.has_launcher ? SEVERITY_INFO : SEVERITY_WARNING, "%s",
                       _("SLURM_CPUS_PER_TASK is set only with --cpus-per-task, so it is empty here. Add "
                         "#SBATCH --cpus-per-task."));
}

void check_threads(struct checker *checker)
{
    const struct job *job = checker->setup->job;
    if (job && job->cpus != checker->request.cpus)
        return;
    check_variable(checker);
    check_options(checker);
    if (!job && checker->request.cpus_per_task <= 0 && !checker_line(checker, "cpus-per-task cpus-per-gpu"))
        check_unset_count(checker);
}
