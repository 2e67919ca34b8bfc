/* Why a job waits, where it stands, and what would start it sooner. Pure. A why owns its sentences, which are
 * translated, and borrows the rest from its inputs: explain again when any of them changes. */
#ifndef SJTOP_JUDGE_WAITING_WHY_H
#define SJTOP_JUDGE_WAITING_WHY_H

#include "judge/limits/job_limits.h"
#include "judge/waiting/reason.h"
#include "model/queue_info.h"
#include "util/buf.h"
#include "util/config.h"

#define WHY_TIME_BLANK "HH:MM:SS"

struct suggestion {
    const char *code; /* public interface */
    char *message;
    char *command; /* ready for a shell, or NULL */
    struct strings
        argv;        /* the same for action_run, which adds the cluster; empty where there is no command */
    bool needs_time; /* the last word ends in WHY_TIME_BLANK, which the user has to fill in */
};

/* One job in the tree of dependencies, which is listed depth first. */
struct awaited {
    int depth;
    char type[24], id[32];
    bool failed;
    int64_t delay_s;       /* of after:ID+MINUTES; else 0 */
    int64_t met_at;        /* when that delay ends, or UNKNOWN */
    const struct job *job; /* NULL if it is not known */
};

struct why {
    const struct job *job;
    const struct site *site;
    const struct queue_info *queue_info;
    const struct config *config;
    int64_t now;
    struct resource_request request;
    struct strings partitions; /* those that can run it come first */
    size_t open_partitions;    /* how many those are; all, if none can */

    struct reason reason;
    enum outlook outlook;
    struct buf explanation;
    struct findings findings; /* what will stop it once it starts; its caller adds them */
    VEC(struct suggestion) suggestions;
    struct job_limit job_limit; /* its limit is NULL unless one holds the job back */
    const struct job *freer;    /* the job whose end makes room under it */
    int64_t freed_at;
    VEC(struct awaited) chain;
    const struct reservation *reservation;
    int64_t longest_time_s; /* that still starts before it */

    const struct factors *factors;
    int64_t place, rivals; /* among its first partition's jobs that wait their turn */
    int64_t start_estimate;
    struct strings queue_info_notes; /* on the priority, where a part is missing */
    struct strings fairshare;        /* a sentence for each account, then one on the half-life */
    int64_t half_life_s;
};

/* Whatever SITE or QUEUE_INFO lacks is left out. */
void why_explain(struct why *why, const struct job *job, const struct site *site,
                 const struct queue_info *queue_info, const struct config *config, int64_t now);
void why_free(struct why *why);
/* The parts that can add to the answer for JOB, given the settings if those are known. */
unsigned why_site_parts(const struct job *job, const struct site *site);
unsigned why_queue_info_parts(const struct job *job, const struct site *site);

#endif
