/* The checks that hold the script's commands against its directives. */
#include "judge/check/checker.h"
#include "judge/wording.h"
#include "script/launcher.h"
#include "script/purpose.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/units.h"

#include <ctype.h>

/* Programs that start their own ranks or workers, or may. */
static const char self_starters[] =
    "torchrun deepspeed accelerate ray dask dask-mpi parallel xargs ssh pdsh clush make snakemake nextflow "
    "orca g09 "
    "g16 qchem molpro molcas pymolcas rungms dscf ridft jobex amsjob fluent cfx5solve starccm+ abaqus ansys "
    "comsol lsdyna matlab julia Rscript R gmx namd2 namd3 spark-submit flux hq launcher paramrun pylauncher";

enum { MAX_RANK_FILE = 60000 }; /* srun's limit */

bool command_prints(const struct shell_command *command)
{
    return str_listed("echo printf module ml which", *shell_program(command));
}

bool command_submits(const struct shell_command *command)
{
    return str_listed("sbatch salloc ssh", *shell_program(command)) || (purpose_of(command) & PURPOSE_IDLES);
}

bool command_works(const struct shell_command *command)
{
    static const char housekeeping[] =
        "cd pushd popd export set unset source . conda mamba micromamba spack mkdir cp mv rm ln "
        "ls cat pwd date hostname ulimit touch tar unzip rsync sleep exit wait true env "
        "for case done fi esac } then else do [ [[ test nvidia-smi scontrol seff sacct";
    const char *program = *shell_program(command);
    return !command_prints(command) && !strchr(program, '=') && !str_listed(housekeeping, program);
}

static const char *hidden_start(const struct shell_command *command)
{
    char *const *program = shell_program(command);
    const char *name = str_base_name(*program);
    if (strchr(*program, '='))
        return strstr(*program, "SLURM_NTASKS") || strstr(*program, "NODELIST") ? *program : NULL;
    if ((command->in_background && !str_listed("cd for", name)) || str_listed(self_starters, name) ||
        strchr(*program, '$') || str_ends(name, ".sh") || str_listed("bash sh eval", name))
        return name;
    for (char *const *word = program + 1; *word; word++) {
        bool sourced = str_listed("source .", name) && !strstr(*word, "activate") && !strstr(*word, "rc") &&
                       !strstr(*word, "profile") && !strstr(*word, "env");
        if (sourced || strstr(*word, "SLURM_NTASKS") || strstr(*word, "SLURM_NPROCS") ||
            strstr(*word, "NODELIST") || strstr(*word, "torch.distributed") ||
            str_listed("-np -nt -ntmpi --np --nproc", *word) || str_listed(self_starters, *word))
            return str_listed("source .", name) ? *word : name;
    }
    return NULL;
}

static bool sets_cpus(const struct shell_command *command)
{
    struct launch launch = launch_of(command);
    bool sets = false;
    VEC_EACH (inner, &command->inner) /* there, its options are not read */
        sets |= launcher_named_in(*inner);
    VEC_EACH (option, &launch)
        sets |=
            str_starts(option->name, "-n") || str_starts(option->name, "--ntasks") ||
            str_listed("-c --cpus-per-task --map-by -map-by -ppn --cpu-bind --cpu_bind --bind-to -bind-to -d",
                       option->name);
    VEC_FREE(&launch);
    return sets;
}

static void survey_commands(struct body *body)
{
    VEC_EACH (command, &body->commands) {
        bool prints = command_prints(command);
        bool launches = command->here_document && launcher_named_in(command->here_document);
        VEC_EACH (word, &command->words)
            launches = launches || ((!prints || strstr(*word, "$(")) && launcher_named_in(*word));
        body->sets_own_cpus = body->sets_own_cpus || (launches && sets_cpus(command));
        body->has_launcher = body->has_launcher || launches;
        if (!body->maybe_starts && !prints && !str_starts(*shell_program(command), "OMP_") &&
            !str_eq(*shell_program(command), "export"))
            body->maybe_starts = hidden_start(command);
    }
}

/* A program that only its makers know may be a wrapper that starts ranks. One that was built here, an
 * interpreter, and one that is given a thread count are not. */
static const char *unknown_program(const struct body *body)
{
    VEC_EACH (command, &body->commands) {
        const char *program = *shell_program(command);
        if (command_works(command) && !str_starts(program, "./") &&
            !str_starts(str_base_name(program), "python") &&
            !str_listed("perl java gzip sort awk sed grep", program) && !threads_asked_by(command))
            return program;
    }
    return NULL;
}

/* On one node, threads or child processes can use the CPUs of all the tasks. */
static bool may_fill_one_node(const struct checker *checker)
{
    bool may = checker->request.exclusive || checker->request.gpus ||
               strstr(checker->script, "_NUM_THREADS") || strstr(checker->script, "SLURM_CPUS") ||
               strstr(checker->script, "nproc");
    VEC_EACH (command, &checker->body.commands) {
        if (!command_works(command))
            continue;
        may |= !str_starts(*shell_program(command), "./") || threads_asked_by(command);
        VEC_EACH (word, &command->words)
            may |= parse_count(*word) == checker->request.tasks;
    }
    return may && checker->request.max_nodes == 1;
}

static void check_tasks(struct checker *checker, const struct body *body)
{
    const struct resource_request *request = &checker->request;
    const char *code = "tasks-unused";
    int64_t nodes = sbatch_least_nodes(directives_value(&checker->directives, "nodes"));
    struct label tasks = format_count(request->tasks);
    if (nodes > request->tasks) {
        checker_report(
            checker, checker_line(checker, "nodes"), code, SEVERITY_WARNING,
            _("There are more nodes (-N %s) than tasks (-n %s), so sbatch drops the spare nodes. Were the "
              "two swapped?"),
            format_count(nodes).text, tasks.text);
        return;
    }
    if (request->tasks <= 1 || body->has_launcher || (checker->setup->job && checker->setup->job->tasks == 1))
        return;
    int line = checker_line(checker, "ntasks ntasks-per-node ntasks-per-gpu nodes");
    const char *starter = body->maybe_starts ? body->maybe_starts : unknown_program(body);
    bool works = false;
    VEC_EACH (command, &body->commands)
        works |= command_works(command);
    if (starter || !body->is_shell || !works) {
        checker_report(
            checker, line, code, SEVERITY_INFO,
            _("The job asks for %s tasks and has no srun or mpirun. That is fine if %s starts them itself, "
              "which sjtop cannot tell."),
            tasks.text, str_or(starter, _("the script")));
    } else if (!checker_line(checker, "ntasks ntasks-per-node ntasks-per-gpu")) {
        checker_report(
            checker, line, code, SEVERITY_WARNING,
            _("-N asks for %s nodes, but without srun or mpirun the script runs on the first alone. For "
              "threads write --cpus-per-task=%s; for MPI write -n %s and start the program with srun."),
            tasks.text, tasks.text, tasks.text);
    } else {
        checker_report(
            checker, line, code, may_fill_one_node(checker) ? SEVERITY_INFO : SEVERITY_WARNING,
            _("The job asks for %s tasks, but without srun or mpirun only one runs. Start an MPI program "
              "with srun; for threads write --ntasks=1 and --cpus-per-task."),
            tasks.text);
    }
}

/* Marks the ranks that a configuration names. Returns the first one past TASKS, -1 for none, or -2 if it
 * cannot tell. */
static int64_t mark_ranks(const char *text, bool *named, int64_t tasks)
{
    struct strings lines = {0};
    strings_split(&lines, text, "\r\n");
    int64_t beyond = -1;
    for (size_t i = 0; i < lines.len && beyond != -2; i++) {
        char *at = str_trim(lines.at[i]);
        if (!*at || *at == '#' || (i && str_ends(lines.at[i - 1], "\\")))
            continue;
        if (*at == '*')
            memset(named, true, (size_t)tasks);
        else if (!isdigit((unsigned char)*at))
            beyond = -2;
        for (; isdigit((unsigned char)*at); at += *at == ',') {
            int64_t first = strtol(at, &at, 10);
            int64_t last = *at == '-' ? strtol(at + 1, &at, 10) : first;
            if (first < tasks && last >= first)
                memset(named + first, true, (size_t)(MIN_OF(last, tasks - 1) - first + 1));
            if (last >= tasks && beyond == -1)
                beyond = last;
            if (*at == '$')
                beyond = -2;
        }
    }
    strings_free(&lines);
    return beyond;
}

static bool any_ends_with(const struct strings *words, const char *suffix)
{
    VEC_EACH (word, words)
        if (str_ends(*word, suffix))
            return true;
    return false;
}

static char *read_configuration(const struct checker *checker, const struct body *body,
                                const struct shell_command *srun, const char *name)
{
    const char *bare = name + (str_starts(name, "./") ? 2 : 0);
    for (const struct shell_command *command = srun; command-- > body->commands.at;) {
        if (str_eq(command->words.at[0], "cd") && *name != '/')
            return NULL;
        if (any_ends_with(&command->words, bare) || any_ends_with(&command->redirected, bare))
            return command->here_document ? xstrdup(command->here_document) : NULL; /* the script writes it */
    }
    char *path = checker_path(checker, name);
    char *text = checker->setup->read_file && !strchr(name, '$') ? checker->setup->read_file(path) : NULL;
    free(path);
    return text;
}

/* The tasks that this srun starts, or UNKNOWN. */
static int64_t step_tasks(const struct checker *checker, const struct launch *launch)
{
    int64_t tasks = checker->setup->job ? checker->setup->job->tasks : checker->request.tasks;
    VEC_EACH (option, launch) {
        if (str_listed("-n --ntasks", option->name))
            return option->certain ? parse_count(option->value) : UNKNOWN;
        if (str_starts(option->name, "--ntasks-per") || str_listed("-N --nodes", option->name))
            tasks = UNKNOWN;
    }
    return tasks;
}

static void check_ranks(struct checker *checker, const struct body *body, const struct shell_command *srun,
                        const struct launch *launch)
{
    const char *name = str_or(launch->program, srun->words.at[srun->words.len - 1]);
    int64_t tasks = launch->program ? step_tasks(checker, launch) : UNKNOWN;
    char *text = tasks > 0 && tasks <= MIB ? read_configuration(checker, body, srun, name) : NULL;
    bool *named = xcalloc(text ? (size_t)tasks : 1, sizeof *named);
    int64_t beyond = text && strlen(text) <= MAX_RANK_FILE ? mark_ranks(text, named, tasks) : -2;
    const bool *missing = text ? memchr(named, false, (size_t)tasks) : NULL;
    const char *code = "multi-prog-ranks";
    if (beyond == -2)
        checker_report(checker, srun->line, code, SEVERITY_INFO,
                       _("sjtop cannot tell whether the ranks in %s match the number of tasks."), name);
    else if (beyond >= 0)
        checker_report(checker, srun->line, code, SEVERITY_CRITICAL,
                       _("%s names rank %s, but the ranks run from 0 to %s. Change the file or --ntasks."),
                       name, format_count(beyond).text, format_count(tasks - 1).text);
    else if (missing)
        checker_report(
            checker, srun->line, code, SEVERITY_CRITICAL,
            _("%s has no program for rank %s, and the ranks run from 0 to %s. Change the file or --ntasks."),
            name, format_count(missing - named).text, format_count(tasks - 1).text);
    free(named);
    free(text);
}

static void check_multi_prog(struct checker *checker, const struct body *body)
{
    int left = 20;
    VEC_EACH (command, &body->commands) {
        struct launch launch = launch_of(command);
        VEC_EACH (option, &launch)
            if (str_eq(option->name, "--multi-prog") && left-- > 0)
                check_ranks(checker, body, command, &launch);
        VEC_FREE(&launch);
    }
}

void check_body(struct checker *checker)
{
    const char *script = checker->script;
    struct body *body = &checker->body;
    char *first_line = xstrndup(script, strcspn(script, "\n"));
    body->is_shell = !strstr(first_line, "#!") || strstr(first_line, "sh");
    free(first_line);
    shell_read(&body->commands, script + checker->directives.body_start, checker->directives.command_line);
    survey_commands(body);
    check_shell(checker);
    if (checker->directives.components <= 1)
        check_tasks(checker, body);
    if (checker->directives.components <= 1 && body->is_shell) {
        check_threads(checker);
        check_commands(checker);
        check_multi_prog(checker, body);
    }
    shell_free(&body->commands);
}
