/* The directories, environments, programs and inputs that a script names outright, and that do not exist. */
#include "judge/check/checker.h"
#include "judge/wording.h"
#include "script/launcher.h"
#include "util/i18n.h"
#include "util/str.h"

/* The shell's own words, functions that sites define, and programs that only compute nodes have. */
static const char never_sought[] =
    "alias break builtin case cd continue declare disown done echo esac eval exec exit export fi for "
    "function "
    "getopts hash let local mapfile popd printf pushd read readarray readonly return select set shift shopt "
    "source time times trap type typeset ulimit umask unalias unset wait jobs . : [ [[ ]] { } ! module ml "
    "conda "
    "mamba micromamba spack activate deactivate workon nvidia-smi rocm-smi amd-smi";

enum { MAX_LOOKUPS = 200 };

struct walk {
    struct checker *checker;
    char *directory; /* where the script is by now; NULL if that is not known */
    char *conda;     /* the installation that the script has sourced, or NULL */
    bool has_worked; /* an earlier line may have made files */
    bool has_module, has_new_path;
    int line, lookups;
    struct strings told;
};

/* NAME with the variables that are known here filled in, or NULL if it has others. The caller frees it. */
static char *spelt_out(const struct walk *walk, const char *name)
{
    const struct {
        const char *variable, *value;
    } known[] = {{"$HOME", "~"}, {"${HOME}", "~"}, {"$SLURM_SUBMIT_DIR", "."}, {"${SLURM_SUBMIT_DIR}", "."}};
    char *path = NULL;
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (str_starts(name, known[i].variable) && strchr("/", name[strlen(known[i].variable)]))
            path = xasprintf("%s%s", known[i].value, name + strlen(known[i].variable));
    if (!path &&
        (*name == '/' || str_starts(name, "~/") || str_eq(name, "~") || str_eq(walk->directory, ".")))
        path = xstrdup(name);
    else if (!path && walk->directory)
        path = xasprintf("%s/%s", walk->directory, name);
    if (path && (strpbrk(path, "$`*?[{%") || *name == '-' || !*name || strstr(name, "://") ||
                 (*name == '~' && !strchr("/", name[1])))) {
        free(path);
        return NULL;
    }
    return path;
}

/* Compute nodes have disks of their own. */
static bool may_be_on_node(const char *path)
{
    static const char *const roots[] = {"/tmp/",          "/dev/",     "/local", "/lscratch",
                                        "/scratch/local", "/var/tmp/", "/run/"};
    for (size_t i = 0; i < COUNT_OF(roots); i++)
        if (str_starts(path, roots[i]))
            return true;
    return false;
}

static bool report_if_missing(struct walk *walk, enum sought sought, const char *name, bool may_come)
{
    static const char *const messages[] = {
        [SOUGHT_DIRECTORY] = N_("The directory %s does not exist."),
        [SOUGHT_FILE] = N_("The file %s does not exist."),
        [SOUGHT_PROGRAM] = N_("There is no program %s on your PATH."),
        [SOUGHT_ENVIRONMENT] = N_("conda knows no environment %s."),
    };
    VEC_EACH (told, &walk->told)
        if (str_eq(*told, name))
            return true;
    if (walk->lookups++ >= MAX_LOOKUPS || !walk->checker->setup->lacks(sought, name))
        return false;
    strings_add(&walk->told, name);
    struct finding *finding =
        checker_report(walk->checker, walk->line, "path-missing", may_come ? SEVERITY_INFO : SEVERITY_WARNING,
                       _(messages[sought]), name);
    finding_say(finding, "%s",
                may_come ? _("That is fine if a module, an earlier line or the compute node supplies it.")
                         : _("Correct the name, or put it there before the job starts."));
    return true;
}

static bool seek_path(struct walk *walk, enum sought sought, const char *name)
{
    char *path = name ? spelt_out(walk, name) : NULL;
    bool missing = path && report_if_missing(walk, sought, path, walk->has_worked || may_be_on_node(path));
    free(path);
    return missing;
}

static void seek_program(struct walk *walk, const char *name)
{
    if (strchr(name, '/'))
        seek_path(walk, SOUGHT_FILE, name);
    else if (*name && !strpbrk(name, "$`=*?[{ ") && *name != '-' && !str_listed(never_sought, name))
        report_if_missing(walk, SOUGHT_PROGRAM, name, walk->has_module || walk->has_new_path);
}

static void change_directory(struct walk *walk, const char *name, bool conditional)
{
    char *path = name && !conditional ? spelt_out(walk, name) : NULL;
    if (path && seek_path(walk, SOUGHT_DIRECTORY, name)) {
        free(path);
        path = NULL;
    }
    free(walk->directory);
    walk->directory = path;
}

static bool is_in_own_conda(const struct walk *walk, const char *name)
{
    char *written = xasprintf("%s/envs/%s", str_or(walk->conda, ""), name);
    char *path = spelt_out(walk, written);
    bool is = walk->conda && (!path || !walk->checker->setup->lacks(SOUGHT_DIRECTORY, path));
    free(path);
    free(written);
    return is;
}

static void seek_environment(struct walk *walk, const char *name)
{
    if (name && strchr(name, '/'))
        seek_path(walk, SOUGHT_DIRECTORY, name);
    else if (name && !strpbrk(name, "$`") && *name != '-' && !str_eq(name, "base") &&
             !is_in_own_conda(walk, name))
        report_if_missing(walk, SOUGHT_ENVIRONMENT, name, walk->has_module || walk->has_worked);
}

static void seek_inputs(struct walk *walk, char *const *program)
{
    const char *name = str_base_name(*program);
    bool interprets = str_starts(name, "python") || str_listed("Rscript julia perl bash sh ruby node", name);
    if (interprets && program[1] && strchr(program[1], '.') &&
        (!str_listed("bash sh", name) || !walk->has_module))
        seek_path(walk, SOUGHT_FILE, program[1]);
    for (char *const *word = program + 1; *word; word++) {
        if (str_listed("apptainer singularity", name)) { /* what follows the image is inside it */
            if (str_ends(*word, ".sif") && str_listed("exec run", program[1]) && !strchr(*word, ':'))
                seek_path(walk, SOUGHT_FILE, *word);
            continue;
        }
        const char *value = str_starts(*word, "--input=")           ? strchr(*word, '=') + 1
                            : str_listed("--input -in -jar", *word) ? word[1]
                                                                    : NULL;
        if (value && strchr(value, '.') && !strpbrk(value, ",:"))
            seek_path(walk, SOUGHT_FILE, value);
    }
}

static void seek_in(struct walk *walk, const struct shell_command *command)
{
    char *const *program = shell_program(command);
    if (str_listed("source . conda mamba micromamba", *program) && str_eq(program[1], "activate"))
        seek_environment(walk, program[2]);
    else if (str_listed("source .", *program) && program[1] && strchr(program[1], '/'))
        seek_path(walk, SOUGHT_FILE, program[1]);
    seek_program(walk, *program);
    struct launch launch = launch_of(command);
    bool launches = launcher_named_in(str_base_name(*program));
    VEC_EACH (option, &launch) /* these have it look elsewhere */
        launches &= !str_starts(option->name, "--container") &&
                    !str_listed("-D --chdir -wdir --environment", option->name);
    if (launches && launch.program) {
        while (*program != launch.program)
            program++;
        bool is_file = false;
        VEC_EACH (option, &launch)
            is_file |= str_eq(option->name, "--multi-prog");
        /* srun looks in the working directory too. */
        char *beside = spelt_out(walk, *program);
        if (!is_file && (!beside || walk->checker->setup->lacks(SOUGHT_FILE, beside)))
            seek_program(walk, *program);
        free(beside);
    }
    VEC_FREE(&launch);
    seek_inputs(walk, program);
    seek_path(walk, SOUGHT_FILE, command->reads);
}

static void note_effects(struct walk *walk, const struct shell_command *command)
{
    const char *program = *shell_program(command);
    const char *sourced = str_listed("source .", program) ? str_or(shell_program(command)[1], "") : "";
    const char *inside = str_ends(sourced, "/bin/activate") ? strstr(sourced, "/bin/activate")
                                                            : strstr(sourced, "/etc/profile.d/conda.sh");
    if (inside) {
        free(walk->conda);
        walk->conda = xstrndup(sourced, (size_t)(inside - sourced));
    }
    walk->has_module |= str_listed("module ml spack", program);
    walk->has_new_path |=
        command->conditional || str_listed("source . conda mamba micromamba eval workon alias", program);
    VEC_EACH (word, &command->words)
        walk->has_new_path |= str_starts(*word, "PATH=");
    walk->has_worked |= command_works(command) || command->redirected.len ||
                        str_listed("mkdir cp mv ln touch tar unzip rsync", program);
}

void check_paths(struct checker *checker, bool logs_in)
{
    struct walk walk = {.checker = checker,
                        .directory = xstrdup("."),
                        .has_new_path = logs_in || checker_line(checker, "export get-user-env"),
                        .has_worked = checker_line(checker, "dependency"), /* the other job may make it */
                        .line = checker_line(checker, "chdir")};
    if (walk.line)
        change_directory(&walk, directives_value(&checker->directives, "chdir"), false);
    walk.line = checker_line(checker, "input");
    seek_path(&walk, SOUGHT_FILE, directives_value(&checker->directives, "input"));
    VEC_EACH (command, &checker->body.commands) {
        char *const *program = shell_program(command);
        walk.line = command->line;
        if (str_eq(*program, "exit") && !command->conditional)
            break;
        if (str_listed("cd pushd popd", *program))
            change_directory(&walk, program[1], command->conditional);
        else if (!command->conditional && !command->names_function)
            seek_in(&walk, command);
        if (command->names_function)
            strings_add(&walk.told, command->words.at[command->words.len > 1]);
        note_effects(&walk, command);
    }
    strings_free(&walk.told);
    free(walk.conda);
    free(walk.directory);
}
