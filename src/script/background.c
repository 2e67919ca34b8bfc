#include "script/background.h"

#include "util/str.h"
#include "util/units.h"

static const char instant[] =
    "echo printf date hostname pwd cd pushd popd export set unset mkdir ls exit true : "
    "for done fi esac } then else do if [ [[ test let disown module ml conda deactivate";
static const char monitors[] =
    "nvidia-smi rocm-smi amd-smi top vmstat iostat mpstat sar dstat tail watch sjtop "
    "sleep ssh Xvfb";

static bool is_instant(const struct shell_command *command)
{
    char *const *program = shell_program(command);
    if (str_eq(*program, "sleep")) /* to stagger the starts */
        return parse_count(program[1]) >= 0 && parse_count(program[1]) <= 10;
    return str_listed(instant, *program) || strchr(*program, '=');
}

static bool waits_on_exit(const struct shell_command *command)
{
    char *const *program = shell_program(command);
    return str_eq(*program, "trap") && program[1] && program[2] && str_listed("EXIT 0", program[2]);
}

const struct shell_command *background_unwaited(const struct shell_commands *commands)
{
    const struct shell_command *first = NULL;
    VEC_EACH (command, commands) {
        if (waits_on_exit(command))
            return NULL;
        bool polls = str_listed("while until", command->words.at[0]);
        if (!command->in_background && (polls || !is_instant(command)))
            first = NULL;
        else if (command->in_background && !first && !polls && !is_instant(command) &&
                 !str_listed(monitors, str_base_name(*shell_program(command))))
            first = command;
    }
    return first;
}
