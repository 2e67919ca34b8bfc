#include "script/purpose.h"

#include "util/alloc.h"
#include "util/str.h"
#include "util/units.h"

#define SNAKEMAKE_REMOTE \
    "--executor -e --profile --workflow-profile --cluster --cluster-sync --slurm --drmaa --cluster-config"

static const struct {
    const char *programs;
    const char *next; /* the word that must follow, or NULL */
    const char *with; /* an option that must come later, or NULL */
    unsigned purpose;
} uses[] = {
    {"jupyter", "lab notebook server nbclassic console kernel", NULL, PURPOSE_IDLES},
    {"jupyter-lab jupyter-notebook jupyter-server jupyter-nbclassic jupyterlab jupyterhub-singleuser "
     "batchspawner-singleuser ipykernel_launcher rserver rstudio rstudio-server code-server "
     "openvscode-server vncserver Xvnc tensorboard pvserver sshd dask-scheduler ipcontroller "
     "distributed.cli.dask_scheduler",
     NULL, NULL, PURPOSE_IDLES},
    {"code", "tunnel serve-web", NULL, PURPOSE_IDLES},
    {"marimo", "edit", NULL, PURPOSE_IDLES},
    {"dask", "scheduler", NULL, PURPOSE_IDLES},
    {"nextflow", "run", NULL, PURPOSE_IDLES},
    {"nextflow", NULL, "run", PURPOSE_IDLES},
    {"snakemake", NULL, SNAKEMAKE_REMOTE, PURPOSE_IDLES},
    {"cromwell", NULL, "run server", PURPOSE_IDLES},
    {"dask", "worker cuda", NULL, PURPOSE_CANCELLED},
    {"dask-worker dask-cuda-worker distributed.cli.dask_worker distributed.cli.dask_spec ipengine "
     "ipyparallel.engine process_worker_pool.py process_worker_pool work_queue_worker vine_worker",
     NULL, NULL, PURPOSE_CANCELLED},
    {"ray", "start", "--block", PURPOSE_CANCELLED},
    {"hq", "worker", NULL, PURPOSE_CANCELLED},
    {"timer", "timeout", NULL, PURPOSE_STOPS}, /* LAMMPS's input, in a here-document */
};

static const char time_options[] = "-maxh --maxh --max-time --max_time --max-runtime --max-walltime "
                                   "--exit-duration-in-mins max_seconds WALLTIME";

/* Whether WORD is one of OPTIONS, with or without =VALUE. */
static bool is_option(const char *options, const char *word)
{
    char name[32];
    str_copy(name, MIN_OF(sizeof name, strcspn(word, "=") + 1), word);
    return str_listed(options, name);
}

/* OPTIONS may be NULL, for any. A workflow that is told to run locally has none. */
static bool has_option(char *const *word, const char *options)
{
    bool found = !options;
    for (; *word; word++) {
        if (is_option("--executor -e -profile -process.executor", *word) &&
            (str_eq(word[1], "local") || str_ends(*word, "=local")))
            return false;
        found = found || is_option(options, *word);
    }
    return found;
}

/* Commands that name a program without running it. */
static bool only_names(const struct shell_command *command)
{
    char *const *program = shell_program(command);
    if (str_listed("conda mamba micromamba uv pixi", *program))
        return !str_eq(program[1], "run");
    return str_listed("echo printf module ml which type source . cd mkdir rm cp mv ls ln cat grep pip pip3 "
                      "export workon pkill killall spack",
                      str_base_name(*program));
}

unsigned purpose_of(const struct shell_command *command)
{
    unsigned purpose = 0;
    if (only_names(command))
        return 0;
    char *const *program = shell_program(command);
    const char *name = str_base_name(*program);
    bool wraps =
        *name == '$' || str_starts(name, "python") ||
        str_listed("srun mpirun mpiexec singularity apptainer shifter podman conda mamba micromamba uv "
                   "pixi poetry timeout xvfb-run stdbuf",
                   name);
    for (char *const *word = program; *word; word++) {
        if (is_option(time_options, *word) && (**word == '-' || (word == program && word[1])))
            purpose |= PURPOSE_STOPS;
        /* As in "--logger tensorboard" or "conda run -n jupyterlab". */
        bool is_value = word > program && str_listed("-n --name -J --job-name", word[-1]);
        is_value |=
            word > program && str_starts(name, "python") && !str_eq(word[-1], "-m") && word > program + 1;
        wraps &= !str_ends(*word, ".py") || str_starts(str_base_name(*word), "process_worker");
        bool is_cromwell =
            word > program && str_eq(word[-1], "-jar") && strcasestr(str_base_name(*word), "cromwell");
        for (size_t i = 0; (word == program || wraps || is_cromwell) && !is_value && i < COUNT_OF(uses); i++)
            if (str_listed(uses[i].programs, is_cromwell ? "cromwell" : str_base_name(*word)) &&
                (!uses[i].next || (word[1] && str_listed(uses[i].next, word[1]))) &&
                has_option(word, uses[i].with))
                purpose |= uses[i].purpose;
    }
    /* A dashboard beside the work does not make the job idle. */
    return command->in_background && str_listed("tensorboard sshd", name) ? 0 : purpose;
}

bool purpose_is_interactive(const char *submit_line)
{
    struct strings words = {0};
    strings_split(&words, str_or(submit_line, ""), " ");
    const char *program = words.len ? str_base_name(words.at[0]) : "";
    bool interactive =
        str_eq(program, "salloc") || (str_eq(program, "srun") && has_option(words.at, "--pty"));
    strings_free(&words);
    return interactive;
}
