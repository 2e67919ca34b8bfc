#include "script/sbatch_options.h"

#include "util/alloc.h"
#include "util/str.h"

#include <string.h>

static const struct sbatch_option options[] = {
    {"account", 'A', VALUE_TEXT, 0, 0},
    {"acctg-freq", 0, VALUE_TEXT, 0, 0},
    {"array", 'a', VALUE_ARRAY, 0, 0},
    {"autocomplete", 0, VALUE_TEXT, 2302, 0},
    {"batch", 0, VALUE_TEXT, 0, 0},
    {"bb", 0, VALUE_TEXT, 0, 0},
    {"bbf", 0, VALUE_TEXT, 0, 0},
    {"begin", 'b', VALUE_TEXT, 0, 0},
    {"chdir", 'D', VALUE_TEXT, 0, 0},
    {"cluster", 0, VALUE_TEXT, 0, 0},
    {"cluster-constraint", 0, VALUE_TEXT, 0, 0},
    {"clusters", 'M', VALUE_TEXT, 0, 0},
    {"comment", 0, VALUE_TEXT, 0, 0},
    {"consolidate-segments", 0, VALUE_NONE, 2511, 0},
    {"constraint", 'C', VALUE_TEXT, 0, 0},
    {"container", 0, VALUE_TEXT, 2108, 0},
    {"container-id", 0, VALUE_TEXT, 2302, 0},
    {"container-type", 0, VALUE_TEXT, 2605, 0},
    {"context", 0, VALUE_TEXT, 2108, 0},
    {"contiguous", 0, VALUE_NONE, 0, 0},
    {"core-spec", 'S', VALUE_TEXT, 0, 0},
    {"cores-per-socket", 0, VALUE_TEXT, 0, 0},
    {"cpu-freq", 0, VALUE_TEXT, 0, 0},
    {"cpus-per-gpu", 0, VALUE_COUNT, 0, 0},
    {"cpus-per-task", 'c', VALUE_COUNT, 0, 0},
    {"deadline", 0, VALUE_TEXT, 0, 0},
    {"delay-boot", 0, VALUE_TEXT, 0, 0},
    {"dependency", 'd', VALUE_DEPENDENCY, 0, 0},
    {"distribution", 'm', VALUE_TEXT, 0, 0},
    {"error", 'e', VALUE_TEXT, 0, 0},
    {"exclude", 'x', VALUE_TEXT, 0, 0},
    {"exclusive", 0, VALUE_OPTIONAL, 0, 0},
    {"export", 0, VALUE_TEXT, 0, 0},
    {"export-file", 0, VALUE_TEXT, 0, 0},
    {"external", 0, VALUE_NONE, 2505, 0},
    {"extra", 0, VALUE_TEXT, 2302, 0},
    {"extra-node-info", 'B', VALUE_TEXT, 0, 0},
    {"get-user-env", 0, VALUE_OPTIONAL, 0, 0},
    {"gid", 0, VALUE_TEXT, 0, 0},
    {"gpu-bind", 0, VALUE_TEXT, 0, 0},
    {"gpu-freq", 0, VALUE_TEXT, 0, 0},
    {"gpus", 'G', VALUE_GPUS, 0, 0},
    {"gpus-per-node", 0, VALUE_GPUS, 0, 0},
    {"gpus-per-socket", 0, VALUE_GPUS, 0, 0},
    {"gpus-per-task", 0, VALUE_GPUS, 0, 0},
    {"gres", 0, VALUE_GRES, 0, 0},
    {"gres-flags", 0, VALUE_TEXT, 0, 0},
    {"help", 'h', VALUE_NONE, 0, 0},
    {"hint", 0, VALUE_TEXT, 0, 0},
    {"hold", 'H', VALUE_NONE, 0, 0},
    {"ignore-pbs", 0, VALUE_NONE, 0, 0},
    {"input", 'i', VALUE_TEXT, 0, 0},
    {"job-name", 'J', VALUE_TEXT, 0, 0},
    {"kill-on-invalid-dep", 0, VALUE_TEXT, 0, 0},
    {"licenses", 'L', VALUE_TEXT, 0, 0},
    {"mail-type", 0, VALUE_MAIL, 0, 0},
    {"mail-user", 0, VALUE_TEXT, 0, 0},
    {"mcs-label", 0, VALUE_TEXT, 0, 0},
    {"mem", 0, VALUE_MEMORY, 0, 0},
    {"mem-bind", 0, VALUE_TEXT, 0, 0},
    {"mem-per-cpu", 0, VALUE_MEMORY, 0, 0},
    {"mem-per-gpu", 0, VALUE_MEMORY, 0, 0},
    {"mem-update", 0, VALUE_TEXT, 2605, 0},
    {"mincpus", 0, VALUE_TEXT, 0, 0},
    {"network", 0, VALUE_TEXT, 0, 0},
    {"nice", 0, VALUE_OPTIONAL, 0, 0},
    {"no-kill", 'k', VALUE_OPTIONAL, 0, 0},
    {"no-requeue", 0, VALUE_NONE, 0, 0},
    {"nodefile", 'F', VALUE_TEXT, 0, 0},
    {"nodelist", 'w', VALUE_TEXT, 0, 0},
    {"nodes", 'N', VALUE_NODES, 0, 0},
    {"ntasks", 'n', VALUE_COUNT, 0, 0},
    {"ntasks-per-core", 0, VALUE_COUNT, 0, 0},
    {"ntasks-per-gpu", 0, VALUE_COUNT, 0, 0},
    {"ntasks-per-node", 0, VALUE_COUNT, 0, 0},
    {"ntasks-per-socket", 0, VALUE_COUNT, 0, 0},
    {"ntasks-per-tres", 0, VALUE_TEXT, 0, 0},
    {"oom-kill-step", 0, VALUE_OPTIONAL, 2411, 0},
    {"open-mode", 0, VALUE_TEXT, 0, 0},
    {"output", 'o', VALUE_TEXT, 0, 0},
    {"overcommit", 'O', VALUE_NONE, 0, 0},
    {"oversubscribe", 's', VALUE_NONE, 0, 0},
    {"parsable", 0, VALUE_NONE, 0, 0},
    {"partition", 'p', VALUE_TEXT, 0, 0},
    {"power", 0, VALUE_TEXT, 0, 2311},
    {"prefer", 0, VALUE_TEXT, 2205, 0},
    {"priority", 0, VALUE_TEXT, 0, 0},
    {"profile", 0, VALUE_TEXT, 0, 0},
    {"propagate", 0, VALUE_OPTIONAL, 0, 0},
    {"qos", 'q', VALUE_TEXT, 0, 0},
    {"quiet", 'Q', VALUE_NONE, 0, 0},
    {"reboot", 0, VALUE_NONE, 0, 0},
    {"requeue", 0, VALUE_OPTIONAL, 0, 0},
    {"reservation", 0, VALUE_TEXT, 0, 0},
    {"resources", 0, VALUE_TEXT, 2511, 0},
    {"resv-ports", 0, VALUE_OPTIONAL, 2405, 0},
    {"segment", 0, VALUE_TEXT, 2405, 0},
    {"signal", 0, VALUE_SIGNAL, 0, 0},
    {"sockets-per-node", 0, VALUE_TEXT, 0, 0},
    {"spread-job", 0, VALUE_NONE, 0, 0},
    {"spread-segments", 0, VALUE_NONE, 2511, 0},
    {"stepmgr", 0, VALUE_NONE, 2405, 0},
    {"switches", 0, VALUE_TEXT, 0, 0},
    {"tasks-per-node", 0, VALUE_COUNT, 0, 0},
    {"test-only", 0, VALUE_NONE, 0, 0},
    {"thread-spec", 0, VALUE_TEXT, 0, 0},
    {"threads-per-core", 0, VALUE_TEXT, 0, 0},
    {"time", 't', VALUE_TIME, 0, 0},
    {"time-min", 0, VALUE_TIME, 0, 0},
    {"tmp", 0, VALUE_MEMORY, 0, 0},
    {"tres-bind", 0, VALUE_TEXT, 2311, 0},
    {"tres-per-task", 0, VALUE_TEXT, 2302, 0},
    {"uid", 0, VALUE_TEXT, 0, 0},
    {"usage", 0, VALUE_NONE, 0, 0},
    {"use-min-nodes", 0, VALUE_NONE, 0, 0},
    {"verbose", 'v', VALUE_NONE, 0, 0},
    {"version", 'V', VALUE_NONE, 0, 0},
    {"wait", 'W', VALUE_NONE, 0, 0},
    {"wait-all-nodes", 0, VALUE_TEXT, 0, 0},
    {"wckey", 0, VALUE_TEXT, 0, 0},
    {"wrap", 0, VALUE_TEXT, 0, 0},
};

/* What people write, after other schedulers, older releases or guesswork, and what they mean. */
static const struct {
    const char *guesses, *name;
} meanings[] = {
    {"cores-per-task threads-per-task cpus cores ncpus threads", "cpus-per-task"},
    {"cpus-per-node cores-per-node ppn", "ntasks-per-node"},
    {"memory ram mem-per-node", "mem"},
    {"memory-per-cpu mem-per-core mem-per-task memory-per-task", "mem-per-cpu"},
    {"walltime wall-time time-limit timelimit runtime", "time"},
    {"name", "job-name"},
    {"queue", "partition"},
    {"project", "account"},
    {"workdir", "chdir"},
    {"email mail", "mail-user"},
    {"stdout log", "output"},
    {"stderr", "error"},
    {"gpu ngpus", "gpus"},
    {"node nnodes", "nodes"},
    {"ntask", "ntasks"},
    {"share", "oversubscribe"},
};

bool sbatch_option_exists(const struct sbatch_option *option, int version)
{
    return version <= 0 || (version >= option->since && (!option->until || version <= option->until));
}

const struct sbatch_option *sbatch_option_named(const char *name, int version)
{
    const struct sbatch_option *found = NULL;
    size_t matches = 0;
    for (size_t i = 0; *name && i < COUNT_OF(options); i++) {
        if (!sbatch_option_exists(&options[i], version) || !str_starts(options[i].name, name))
            continue;
        found = &options[i];
        matches = str_eq(found->name, name) ? 1 : matches + 1;
        if (str_eq(found->name, name))
            break;
    }
    if (matches == 1 && str_eq(found->name, "tasks-per-node"))
        while (!str_eq(found->name, "ntasks-per-node")) /* its proper name, earlier in the table */
            found--;
    return matches == 1 ? found : NULL;
}

const struct sbatch_option *sbatch_option_lettered(char letter)
{
    for (size_t i = 0; letter && i < COUNT_OF(options); i++)
        if (options[i].letter == letter)
            return &options[i];
    return NULL;
}

const struct sbatch_option *sbatch_option_nearest(const char *name)
{
    char plain[48];
    str_copy(plain, sizeof plain, name);
    for (char *at = plain; (at = strchr(at, '_'));)
        *at = '-';
    for (size_t i = 0; i < COUNT_OF(meanings); i++)
        if (str_listed(meanings[i].guesses, plain))
            return sbatch_option_named(meanings[i].name, 0);
    const struct sbatch_option *nearest = NULL;
    size_t best = strlen(plain) / 4 + 2;
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        size_t distance = str_distance(plain, options[i].name);
        if (distance < best) {
            best = distance;
            nearest = &options[i];
        }
    }
    return nearest;
}
