#include "script/launcher.h"

#include "util/alloc.h"
#include "util/str.h"
#include "util/units.h"

#include <ctype.h>
#include <stdio.h>

/* Every other option of srun takes one value. */
static const char srun_flags[] =
    "-E -H -I -K -k -l -O -Q -s -u -v -X -Z --contiguous --disable-status --exact --exclusive --hold "
    "--immediate --kill-on-bad-exit --label --multi-prog --no-allocate --no-kill --overcommit --overlap "
    "--oversubscribe --preserve-env --pty --quiet --quit-on-interrupt --spread-job --unbuffered "
    "--use-min-nodes --verbose --whole";
/* Each MPI has options of its own, so only the usual ones are known. They take one dash or two. */
static const char mpi_flags[] = "allow-run-as-root display-map oversubscribe report-bindings tag-output "
                                "use-hwthread-cpus";
static const char mpi_with_value[] = "n np c N ppn npernode x f H host hosts hostfile machinefile bind-to "
                                     "map-by rank-by wdir";
static const char mpi_with_pair[] = "mca gmca";

bool launcher_named_in(const char *text)
{
    static const char *const launchers[] = {"srun",  "mpirun", "mpiexec", "mpprun",   "orterun",   "prterun",
                                            "ibrun", "aprun",  "jsrun",   "charmrun", "horovodrun"};
    for (size_t i = 0; i < COUNT_OF(launchers); i++)
        for (const char *at = text; (at = strstr(at, launchers[i])); at++)
            if ((at == text || !isalnum((unsigned char)at[-1])) &&
                !isalnum((unsigned char)at[strlen(launchers[i])]))
                return true;
    return false;
}

/* Fills in OPTION from the word at AT. Returns how many more words it takes, or UNKNOWN. */
static int read_option(struct launcher_option *option, char *const *at, bool is_srun)
{
    const char *name = *at + strspn(*at, "-");
    bool is_long = name - *at > 1;
    while (is_srun && !is_long && *name && name[1] && strchr("EHlOQsuvXZ", *name)) /* as in -ln4 */
        name++;
    size_t len = is_srun && !is_long ? strnlen(name, 1) : strcspn(name, is_long ? "=" : "0123456789=$");
    snprintf(option->name, sizeof option->name, "%s%.*s", is_long ? "--" : "-", (int)len, name);
    if (name[len]) {
        option->value = name + len + (name[len] == '=');
        return 0;
    }
    if (!at[1] || (is_srun ? str_listed(srun_flags, option->name) : str_listed(mpi_flags, name)) ||
        *at[1] == '-')
        return 0;
    option->value = at[1];
    if (is_srun || str_listed(mpi_with_value, name) || parse_count(at[1]) >= 0)
        return 1;
    return at[2] && str_listed(mpi_with_pair, name) ? 2 : UNKNOWN;
}

struct launch launch_of(const struct shell_command *command)
{
    struct launch launch = {0};
    bool in_options = false;
    bool certain = false;
    for (char *const *word = command->words.at; *word; word++) {
        const char *name = str_base_name(*word);
        if (in_options && **word == '-') {
            struct launcher_option *option = VEC_ADD(&launch);
            option->certain = certain;
            int values = read_option(option, word, certain && str_eq(launch.launcher, "srun"));
            certain &= values != UNKNOWN;
            word += certain ? values : 0;
        } else if (launcher_named_in(name)) {
            launch.launcher = name;
            in_options = true;
            certain = str_listed("srun mpirun mpiexec", name);
        } else if (launch.launcher && str_eq(*word, ":")) { /* a further program */
            in_options = true;
        } else if (in_options && certain) {
            certain = !strchr("$`", **word) ||
                      (name != *word && !strchr(*word, ' ')); /* a variable may hold more options */
            in_options = !certain;
            launch.program = certain ? *word : NULL;
        }
    }
    return launch;
}
