#include "judge/failure/script_clues.h"

#include "script/directives.h"
#include "script/shell_lines.h"
#include "util/alloc.h"
#include "util/str.h"
#include "util/units.h"

/* The option that an ending is about. */
static const char *const options_of[CAUSE_COUNT] = {
    [CAUSE_OUT_OF_MEMORY] = "mem mem-per-cpu mem-per-gpu",
    [CAUSE_TIME_LIMIT] = "time",
};

/* The programs that a cause is about. */
static const char *const programs_of[CAUSE_COUNT] = {
    [CAUSE_MODULE_ERROR] = "module ml",
    [CAUSE_CONDA_ERROR] = "conda mamba micromamba",
    [CAUSE_CONTAINER_ERROR] = "apptainer singularity",
    [CAUSE_LAUNCH_MISMATCH] = "srun mpirun mpiexec torchrun",
    [CAUSE_MPI_SETUP] = "srun mpirun mpiexec",
    [CAUSE_HEAP_LIMIT] = "java node",
};

static const char no_work[] =
    "echo printf date exit hostname pwd cd set export unset module ml source . rm mkdir "
    "wait true fi done esac } deactivate conda sacct seff scontrol sstat ls sjtop";

bool script_asks_for_gpu(const char *script)
{
    struct directives directives = {0};
    bool asks = false;
    directives_read(&directives, str_or(script, ""), UNKNOWN);
    VEC_EACH (directive, &directives) {
        const char *name = directive->option ? directive->option->name : "";
        const char *value = str_or(directive->value, "0");
        asks |=
            (str_starts(name, "gpus") || (str_listed("gres tres-per-task", name) && strstr(value, "gpu"))) &&
            !str_eq(value, "0") && !str_ends(value, ":0");
    }
    directives_free(&directives);
    return asks;
}

static bool has_word(const struct shell_command *command, const char *names)
{
    VEC_EACH (word, &command->words)
        if (str_listed(names, str_base_name(*word)))
            return true;
    return false;
}

bool script_hides_gpu(const char *script)
{
    if (!script || strstr(script, "--nv") || strstr(script, "--rocm") || strstr(script, "_NV"))
        return false;
    struct shell_commands commands = {0};
    bool starts = false;
    shell_read(&commands, script, 1);
    VEC_EACH (command, &commands)
        starts |= has_word(command, programs_of[CAUSE_CONTAINER_ERROR]) && has_word(command, "exec run");
    shell_free(&commands);
    return starts;
}

static bool does_work(const struct shell_command *command)
{
    const char *program = *shell_program(command);
    return !strchr(program, '=') && !str_listed(no_work, str_base_name(program));
}

bool script_works_after(const char *script, int line)
{
    struct shell_commands commands = {0};
    bool works = false;
    shell_read(&commands, str_or(script, ""), 1);
    VEC_EACH (command, &commands)
        works |= command->line > line && does_work(command) &&
                 !has_word(command, "cp mv rsync tar gzip touch cat");
    shell_free(&commands);
    return works;
}

/* The shell names the script by Slurm's copy: "slurm_script: line 5:", or "slurm_script: 5:". */
static int line_in_message(const char *text)
{
    static const char name[] = "slurm_script:";
    const char *at = strstr(text, name);
    if (!at)
        return 0;
    at += strlen(name);
    long line = strtol(at + (str_starts(at, " line") ? 5 : 0), NULL, 10);
    return line > 0 && line < INT32_MAX ? (int)line : 0;
}

bool script_is_cut_at(const char *script, const char *message)
{
    int number = line_in_message(message);
    bool is_open = false; /* the last line with words ended in a backslash */
    bool is_broken = false;
    for (const char *at = script; at && *at && --number > 0;) {
        size_t len = strcspn(at, "\n");
        size_t indent = strspn(at, " \t");
        const char *slash = memrchr(at, '\\', len);
        const char *rest = slash ? slash + 1 + strspn(slash + 1, " \t") : NULL;
        if (indent == len || at[indent] == '#') {
            is_broken = is_open;
        } else {
            is_open = rest && (rest == at + len || (*rest == '#' && rest > slash + 1));
            is_broken = is_open && slash + 1 < at + len;
        }
        at = at[len] ? at + len + 1 : NULL;
    }
    return is_broken && !number;
}

static int line_of_option(const char *script, const char *names)
{
    struct directives directives = {0};
    int line = 0;
    directives_read(&directives, script, UNKNOWN);
    VEC_EACH (directive, &directives)
        if (directive->option && str_listed(names, directive->option->name))
            line = directive->line;
    directives_free(&directives);
    return line;
}

static bool names_subject(const struct shell_command *command, const struct cause *cause)
{
    VEC_EACH (word, &command->words)
        if (cause->subject && str_eq(str_base_name(*word), str_base_name(cause->subject)))
            return true;
    return false;
}

static bool names_program(const struct shell_command *command, const struct cause *cause)
{
    return programs_of[cause->code] && has_word(command, programs_of[cause->code]);
}

/* As a traceback names the file that was run. */
static bool named_in_evidence(const struct shell_command *command, const struct cause *cause)
{
    VEC_EACH (word, &command->words) {
        const char *name = str_base_name(*word);
        VEC_EACH (line, &cause->evidence)
            if (strlen(name) > 3 && strchr(*word, '.') && does_work(command) && strstr(line->text, name))
                return true;
    }
    return false;
}

/* As in "cat: input.csv: No such file or directory". */
static bool signs_evidence(const struct shell_command *command, const struct cause *cause)
{
    const struct evidence *main = cause_main_evidence(cause);
    const char *program = str_base_name(*shell_program(command));
    return main && str_starts(main->text, program) && main->text[strlen(program)] == ':';
}

static bool is_any_work(const struct shell_command *command, const struct cause *cause)
{
    return does_work(command) && !programs_of[cause->code] && cause->side != SIDE_SITE &&
           cause->code != CAUSE_CANCELLED && cause->code != CAUSE_TIME_LIMIT && cause->evidence.len;
}

static int line_of_command(const char *script, const struct cause *cause)
{
    static bool (*const tests[])(const struct shell_command *, const struct cause *) = {
        names_subject, names_program, named_in_evidence, signs_evidence, is_any_work};
    struct shell_commands commands = {0};
    int line = 0;
    shell_read(&commands, script, 1);
    for (size_t i = 0; i < COUNT_OF(tests) && !line; i++) {
        bool several = false;
        VEC_EACH (command, &commands) {
            if (tests[i](command, cause)) {
                several |= line && line != command->line;
                line = command->line;
            }
        }
        line = several ? 0 : line;
    }
    shell_free(&commands);
    return line;
}

void script_point_at(const char *script, struct cause *cause)
{
    const struct evidence *main = cause_main_evidence(cause);
    int line = main && !options_of[cause->code] ? line_in_message(main->text) : 0;
    if (script && !line && options_of[cause->code])
        line = line_of_option(script, options_of[cause->code]);
    if (script && !line)
        line = line_of_command(script, cause);
    const char *at = script;
    for (int i = 1; at && i < line; i++)
        at = strchr(at, '\n') ? strchr(at, '\n') + 1 : NULL;
    cause->script_line = script && str_empty(at) ? 0 : line;
    if (line && !str_empty(at))
        cause->script_text = xstrndup(at, MIN_OF(strcspn(at, "\r\n"), 300));
}
