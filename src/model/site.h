/* What is known of the cluster: its settings, partitions, nodes, reservations and limits. A zeroed site knows
 * nothing, and each part arrives on its own (source/slurm/site.h). The site owns it all, and a part's
 * pointers last until that part is next replaced. The functions that take a const site also take NULL. */
#ifndef SJTOP_MODEL_SITE_H
#define SJTOP_MODEL_SITE_H

#include "model/limits.h"
#include "model/partition.h"
#include "util/map.h"

enum site_part {
    SITE_CONFIG,
    SITE_PARTITIONS,
    SITE_NODES,
    SITE_RESERVATIONS,
    SITE_LIMITS,
    SITE_QOS_RULES,
    SITE_PART_COUNT
};
/* A set of parts is the sum of these. */
#define SITE_BIT(part) (1U << (part))
/* The parts that findings rest on. */
#define SITE_FOR_FINDINGS (SITE_BIT(SITE_CONFIG) | SITE_BIT(SITE_PARTITIONS) | SITE_BIT(SITE_NODES))

struct site_setting {
    char *key, *value;
};

/* What the controller does not show of a QOS, and accounting does. */
struct qos_rules {
    char *name, *flags;
    double usage_factor, limit_factor; /* NAN if not set */
};

struct site {
    unsigned known;    /* the parts that have arrived */
    unsigned awaited;  /* the parts that findings rest on, until they have arrived or failed to */
    uint64_t revision; /* grows whenever a part is replaced, or fails to arrive */
    VEC(struct site_setting) settings;
    VEC(struct partition) partitions;
    VEC(struct node) nodes;
    VEC(struct reservation) reservations; /* the earliest first */
    struct limits limits;
    VEC(struct qos_rules) qos_rules;
    struct map nodes_by_name;
    char user[64];                 /* for whom the nodes were read */
    const struct storage *storage; /* the user's quotas, as far as they were asked for; borrowed, or NULL */
};

void site_free(struct site *site);
void site_forget(struct site *site, enum site_part part);
/* Ties partitions to their nodes, after either changed. */
void site_link(struct site *site);

bool site_knows(const struct site *site, enum site_part part);
/* A value of `scontrol show config`, such as "JobAcctGatherType"; NULL if it is unknown or not set. */
const char *site_setting(const struct site *site, const char *key);
/* Whether that value holds TEXT, in any case: site_setting_has(site, "PrivateData", "jobs"). */
bool site_setting_has(const struct site *site, const char *key, const char *text);
/* Whether asking a step for its usage might get it killed, as it might while the settings are unknown. The
 * step then measures itself at once, and under OverMemoryKill it dies of a peak that Slurm would have missed.
 */
bool site_poll_may_kill(const struct site *site);
/* The controller's release as a number, 2205 for 22.05.8, or UNKNOWN. */
int site_version(const struct site *site);

/* A NULL name means the default partition. */
const struct partition *site_partition(const struct site *site, const char *name);
const struct node *site_node(const struct site *site, const char *name);
/* NULL if they are unknown. */
const struct qos_rules *site_qos_rules(const struct site *site, const char *qos);
/* Whether the QOS is known to have that flag, as sacctmgr spells it. */
bool site_qos_has(const struct site *site, const char *qos, const char *flag);
/* The partition's limit on time, or UNLIMITED where the QOS lifts it. */
int64_t site_max_time(const struct site *site, const struct partition *partition, const char *qos);

/* These take a NULL partition for the cluster's own setting. */

/* Whether every job there is given whole nodes. */
bool site_whole_nodes(const struct site *site, const struct partition *partition);
/* Whether memory is handed out to jobs. True when the settings are unknown, as it is nearly everywhere. */
bool site_tracks_memory(const struct site *site, const struct partition *partition);
struct mem_rule site_default_mem(const struct site *site, const struct partition *partition);
struct mem_rule site_max_mem(const struct site *site, const struct partition *partition);

#endif
