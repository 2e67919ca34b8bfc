#include "script/sbatch_variables.h"

#include "script/directives.h"
#include "util/alloc.h"
#include "util/str.h"
#include "util/units.h"

#include <ctype.h>

/* Any other of these is the name of its option. */
#define SAME_NAMES \
    "account acctg-freq batch clusters constraint container core-spec cpu-bind cpus-per-gpu delay-boot " \
    "distribution error exclusive export get-user-env gpu-bind gpu-freq gpus gpus-per-node gpus-per-socket " \
    "gpus-per-task gres gres-flags hint ignore-pbs input job-name mem-bind mem-per-cpu mem-per-gpu network " \
    "no-kill no-requeue open-mode output overcommit partition profile qos requeue reservation signal " \
    "spread-job thread-spec threads-per-core tres-bind tres-per-task use-min-nodes wait-all-nodes wckey"

static const struct sbatch_option *option_of(const char *variable)
{
    static const char *const renamed[][2] = {{"timelimit", "time"},
                                             {"mem-per-node", "mem"},
                                             {"array-inx", "array"},
                                             {"burst-buffer", "bb"},
                                             {"req-switch", "switches"}};
    if (!str_starts(variable, "SBATCH_"))
        return NULL;
    variable += strlen("SBATCH_");
    char *name = xstrndup(variable, strcspn(variable, "="));
    for (char *at = name; *at; at++)
        *at = (char)(*at == '_' ? '-' : tolower((unsigned char)*at));
    const char *known = str_listed(SAME_NAMES, name) ? name : NULL;
    for (size_t i = 0; i < COUNT_OF(renamed); i++)
        known = str_eq(name, renamed[i][0]) ? renamed[i][1] : known;
    const struct sbatch_option *option = known ? sbatch_option_named(known, UNKNOWN) : NULL;
    free(name);
    return option;
}

static bool is_overridden(const struct sbatch_option *option, const struct directives *typed)
{
    VEC_EACH (given, typed)
        if (given->option && sbatch_options_clash(option, given->option))
            return true;
    return false;
}

bool sbatch_options_clash(const struct sbatch_option *one, const struct sbatch_option *other)
{
    static const char *const alternatives[] = {"mem mem-per-cpu mem-per-gpu", "requeue no-requeue"};
    bool clash = one == other;
    for (size_t i = 0; i < COUNT_OF(alternatives); i++)
        clash |= str_listed(alternatives[i], one->name) && str_listed(alternatives[i], other->name);
    return clash;
}

void sbatch_words_with_variables(const struct strings *words, const struct strings *variables,
                                 struct strings *out)
{
    struct submit_line line;
    submit_line_of_words(&line, words);
    strings_add(out, words->at[0]);
    VEC_EACH (variable, variables) {
        const struct sbatch_option *option = option_of(*variable);
        const char *value = strchr(*variable, '=');
        if (!option || !value++ || is_overridden(option, &line.options))
            continue;
        /* A flag is set by an empty value, by "yes" and by a number other than 0. */
        bool is_on = !*value || str_eq_caseless(value, "yes") || parse_count(value) > 0;
        if (option->kind != VALUE_NONE && *value)
            strings_addf(out, "--%s=%s", option->name, value);
        else if (option->kind == VALUE_NONE ? is_on : option->kind == VALUE_OPTIONAL)
            strings_addf(out, "--%s", option->name);
    }
    for (size_t i = 1; i < words->len; i++)
        strings_add(out, words->at[i]);
    submit_line_free(&line);
}

void sbatch_line_of_variables(struct submit_line *line, char *const *environment)
{
    struct strings bare = {0};
    struct strings variables = {0};
    struct strings words = {0};
    strings_add(&bare, "sbatch");
    for (; environment && *environment; environment++)
        if (option_of(*environment))
            strings_add(&variables, *environment);
    sbatch_words_with_variables(&bare, &variables, &words);
    submit_line_of_words(line, &words);
    strings_free(&bare);
    strings_free(&variables);
    strings_free(&words);
}
