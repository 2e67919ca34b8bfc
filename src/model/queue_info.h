/* Where a user and one waiting job stand: what the user may use, the job's priority, and the other jobs that
 * bear on it. A zeroed queue info knows nothing; each part arrives on its own (source/slurm/queue_info.h). It
 * owns all.
 */
#ifndef SJTOP_MODEL_QUEUE_INFO_H
#define SJTOP_MODEL_QUEUE_INFO_H

#include "model/job.h"

enum queue_info_part {
    QUEUE_INFO_GROUPS,
    QUEUE_INFO_GRANTS,
    QUEUE_INFO_QUEUE,
    QUEUE_INFO_FACTORS,
    QUEUE_INFO_SHARES,
    QUEUE_INFO_EARLIER,
    QUEUE_INFO_AWAITED,
    QUEUE_INFO_EXCLUDED,
    QUEUE_INFO_PART_COUNT
};

/* X(name, its key in JSON, its letter in sprio) */
#define PRIORITY_FACTORS(X) \
    X(SITE, "site", "S") \
    X(AGE, "age", "A") \
    X(ASSOCIATION, "association", "B") \
    X(FAIRSHARE, "fairshare", "F") \
    X(SIZE, "size", "J") \
    X(PARTITION, "partition", "P") \
    X(QOS, "qos", "Q") \
    X(TRES, "tres", "T") \
    X(NICE, "nice", "N")

enum factor {
#define X(name, key, letter) FACTOR_##name,
    PRIORITY_FACTORS(X)
#undef X
        FACTOR_COUNT
};

/* The job's priority in one of its partitions. Nice is subtracted from the others' sum. */
struct factors {
    char *partition;
    double total, points[FACTOR_COUNT];
};

/* One of the user's associations. */
struct grant {
    char *account, *partition, *qos_list, *default_qos;
};

struct share {
    char *account;
    double fairshare;                    /* 0 to 1 */
    double account_share, account_usage; /* the account's parts of the cluster, or NAN */
};

struct queue_info {
    unsigned known;
    char other_cluster[64]; /* that was asked, with -M; else empty */
    char *excluded_nodes;   /* by the job's --exclude, or NULL */
    char *groups;           /* with spaces between them */
    VEC(struct grant) grants;
    VEC(struct factors) factors;
    VEC(struct share) shares;
    struct jobs queue;   /* all that the controller shows */
    struct jobs earlier; /* the user's ended runs of the same name */
    struct jobs awaited; /* accounting's records of the jobs that it depends on */
};

/* Takes NULL. */
bool queue_info_knows(const struct queue_info *queue_info, enum queue_info_part part);
void queue_info_forget(struct queue_info *queue_info, enum queue_info_part part);
void queue_info_free(struct queue_info *queue_info);
/* The association for a job of ACCOUNT in PARTITION, or NULL. Takes NULL. */
const struct grant *queue_info_grant(const struct queue_info *queue_info, const char *account,
                                     const char *partition);

#endif
