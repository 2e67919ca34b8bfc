/* The checks on commands that ask for more than the job has, or whose results get lost. */
#include "judge/check/checker.h"
#include "judge/wording.h"
#include "script/background.h"
#include "script/launcher.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/units.h"

#include <ctype.h>
#include <strings.h>

/* srun reads -np as -n with the value "p". */
static bool check_mpi_option(struct checker *checker, int line, const struct launcher_option *option)
{
    bool is_short = (str_eq(option->name, "-n") && str_starts(option->value, "p")) ||
                    (str_eq(option->name, "-p") && str_eq(option->value, "pn"));
    if (!is_short && !str_listed("--np --ppn --hostfile --machinefile --bind-to --map-by", option->name))
        return false;
    checker_report(
        checker, line, "unknown-option", SEVERITY_CRITICAL,
        _("%s%s is an option of mpirun, and srun refuses it. srun takes its tasks and nodes from the "
          "job, so leave it out."),
        option->name, is_short ? option->value : "");
    return true;
}

static void check_step_size(struct checker *checker, int line, const struct launch *launch)
{
    const struct resource_request *request = &checker->request;
    int64_t tasks = UNKNOWN;
    int64_t nodes = UNKNOWN;
    bool is_srun = str_eq(launch->launcher, "srun");
    VEC_EACH (option, launch) {
        if (is_srun && option->certain && check_mpi_option(checker, line, option))
            return;
        if (str_listed("-O --overcommit -oversubscribe --oversubscribe --use-hwthread-cpus --jobid",
                       option->name) ||
            (option->value && strcasestr(option->value, "oversubscribe")))
            return;
        if (option->certain && str_listed("-n -np --np --ntasks", option->name))
            tasks = parse_count(option->value);
        else if (option->certain && is_srun && str_listed("-N --nodes", option->name))
            nodes = parse_count(option->value);
    }
    if (checker->setup->job || checker_line(checker, "overcommit"))
        return;
    if (nodes > request->max_nodes)
        checker_report(
            checker, line, "bad-value", SEVERITY_WARNING,
            _("srun asks for %s nodes, and the job has %s. Leave the count out, or raise --nodes."),
            format_count(nodes).text, format_count(request->max_nodes).text);
    else if (tasks > request->cpus)
        checker_report(
            checker, line, "bad-value",
            checker_may_get_more(checker) && !checker_line(checker, "ntasks ntasks-per-node")
                ? SEVERITY_INFO
                : SEVERITY_WARNING,
            _("%s starts %s tasks, and the job asks for %s. Leave the count out, or raise --ntasks."),
            launch->launcher, format_count(tasks).text, format_count(request->tasks).text);
}

/* "16g" or "16GB". Without a unit, each program means another. */
static int64_t size_with_unit(const char *text)
{
    char *unit = NULL;
    long count = isdigit((unsigned char)*str_or(text, "")) ? strtol(text, &unit, 10) : 0;
    if (count <= 0 || count > MIB || !*unit || (unit[1] && !strchr("bB \n", unit[1])))
        return UNKNOWN;
    return strchr("gG", *unit) ? count * GIB : strchr("mM", *unit) ? count * MIB : UNKNOWN;
}

static int64_t memory_asked_by(const struct shell_command *command)
{
    const char *gaussian = strcasestr(str_or(command->here_document, ""), "%mem=");
    int64_t most = gaussian ? size_with_unit(gaussian + strlen("%mem=")) : UNKNOWN;
    VEC_EACH (word, &command->words) {
        const char *heap = strstr(*word, "-Xmx");
        char name[24];
        size_t len = strcspn(*word, "=");
        str_copy(name, MIN_OF(sizeof name, len + 1), *word);
        if (heap)
            most = MAX_OF(most, size_with_unit(heap + strlen("-Xmx")));
        else if (str_listed("--mem --memory --max-memory --max_memory --driver-memory --buffer-size", name))
            most = MAX_OF(most, size_with_unit((*word)[len] ? *word + len + 1 : word[1]));
    }
    return most;
}

static bool check_memory(struct checker *checker, const struct shell_command *command)
{
    const struct resource_request *request = &checker->request;
    int64_t given = request->mem.per_node_bytes > 0 ? request->mem.per_node_bytes : request->mem_bytes;
    if (checker->setup->job)
        given = checker->setup->job->mem_alloc_bytes;
    int64_t asked = memory_asked_by(command);
    if (given <= 0 || asked <= given || request->mem.per_node_bytes == 0)
        return false;
    checker_report(checker, command->line, "mem-mismatch",
                   request->exclusive || !checker_line(checker, "mem mem-per-cpu mem-per-gpu")
                       ? SEVERITY_INFO
                       : SEVERITY_WARNING,
                   _("This command may take %s of memory, and the job has %s. Lower the command's figure, or "
                     "raise the job's above it."),
                   format_size(asked).text, format_size(given).text);
    return true;
}

static void check_shared_result(struct checker *checker)
{
    VEC_EACH (command, &checker->body.commands) {
        if (str_listed("cd pushd", *shell_program(command))) {
            const char *directory = shell_program(command)[1];
            if (!directory || (strpbrk(directory, "$`") && !strstr(directory, "SLURM_SUBMIT_DIR")))
                return; /* each task may have its own */
        }
        const char *file = command->overwrites;
        if (!file || strpbrk(file, "$`") || str_starts(file, "/dev/") || str_starts(file, "/tmp/") ||
            command->conditional || !command_works(command))
            continue;
        checker_report(
            checker, command->line, "output-clash", SEVERITY_WARNING,
            _("All %s tasks of the array overwrite the one file %s. Put $SLURM_ARRAY_TASK_ID in its name."),
            format_count(checker->request.array_tasks).text, file);
        return;
    }
}

void check_commands(struct checker *checker)
{
    bool told_of_memory = false;
    VEC_EACH (command, &checker->body.commands) {
        if (command_prints(command) || command_submits(command))
            continue;
        struct launch launch = launch_of(command);
        if (launch.launcher)
            check_step_size(checker, command->line, &launch);
        VEC_FREE(&launch);
        told_of_memory = told_of_memory || check_memory(checker, command);
    }
    if (checker->request.array_tasks > 1)
        check_shared_result(checker);
    const struct shell_command *left = background_unwaited(&checker->body.commands);
    if (left)
        checker_report(
            checker, left->line, "no-wait", SEVERITY_WARNING, "%s",
            _("The script starts this with & and ends without waiting, so Slurm kills it at once. Add "
              "a last line that says wait."));
}
