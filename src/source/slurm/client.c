#include "source/slurm/client.h"

#include "util/alloc.h"
#include "util/i18n.h"
#include "util/paths.h"
#include "util/str.h"

#include <pwd.h>
#include <unistd.h>

static bool starts_with_any(const char *text, const char *const *prefixes)
{
    while (*prefixes && !str_starts(text, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

void slurm_plain_environment(struct strings *environment)
{
    static const char *const kept[] = {"SLURM_CONF=", "SLURM_CONF_SERVER=", "SLURM_JWT=", NULL};
    /* libslurm's plugins have symbols that only the daemons define, so LD_BIND_NOW breaks them. */
    static const char *const dropped[] = {"SLURM_",  "SLURMD_",      "SRUN_",  "SQUEUE_",   "SACCT_",
                                          "SSTAT_",  "SPRIO_",       "SINFO_", "SCONTROL_", "SCANCEL_",
                                          "SSHARE_", "LD_BIND_NOW=", NULL};
    for (char **variable = environ; *variable; variable++)
        if (starts_with_any(*variable, kept) || !starts_with_any(*variable, dropped))
            strings_add(environment, *variable);
}

static void set_environment(struct slurm *slurm)
{
    struct strings plain = {0};
    slurm_plain_environment(&plain);
    VEC_EACH (variable, &plain)
        if (!str_starts(*variable, "LC_ALL="))
            strings_add(&slurm->environment, *variable);
    strings_add_all(&slurm->environment, "LC_ALL=C", "SLURM_TIME_FORMAT=%s", "SLURM_BITSTR_LEN=0", NULL);
    strings_free(&plain);
}

struct slurm *slurm_new(const struct config *config, const char *source, const char *cluster)
{
    struct slurm *slurm = xcalloc(1, sizeof *slurm);
    const struct passwd *user = getpwuid(getuid());
    slurm->user = user ? xstrdup(user->pw_name) : xasprintf("%u", (unsigned)getuid());
    slurm->name = slurm->cluster = cluster ? xstrdup(cluster) : NULL;
    slurm->timeout_ms = (int64_t)(config->slurm_timeout * 1000);
    slurm->may_ask_nodes = config->site_ask_nodes;
    slurm->site.awaited = SITE_FOR_FINDINGS;
    set_environment(slurm);
    /* Another cluster's controller is found through slurmdbd, which only the commands know how to do. */
    if (!str_eq(source, "cli") && !cluster) {
        slurm->bridge_required = str_eq(source, "libslurm");
        slurm->bridge = path_of_helper("sjtop-slurm");
        if (!slurm->bridge)
            slurm->fallback = _("sjtop was built without libslurm");
    }
    return slurm;
}

void slurm_free(struct slurm *slurm)
{
    if (!slurm)
        return;
    free(slurm->bridge);
    free(slurm->detail_columns);
    free(slurm->site_state.settings);
    free(slurm->probing.aliases);
    site_free(&slurm->site);
    strings_free(&slurm->silent_nodes);
    free(slurm->common_name);
    strings_free(&slurm->sstat_nodes);
    free(slurm->name);
    free(slurm->user);
    strings_free(&slurm->environment);
    free(slurm);
}

void slurm_drop_bridge(struct slurm *slurm, const char *why)
{
    free(slurm->bridge);
    slurm->bridge = NULL;
    slurm->fallback = why;
    slurm->bridge_failed = true;
}

void slurm_add_cluster(const struct slurm *slurm, struct strings *argv)
{
    if (slurm->cluster)
        strings_addf(argv, "--clusters=%s", slurm->cluster);
}

void slurm_add_cluster_or_local(const struct slurm *slurm, struct strings *argv)
{
    if (slurm->cluster)
        slurm_add_cluster(slurm, argv);
    else
        strings_add(argv, "--local");
}
