/* Builds jobs from rows of sacct's cells, whether they come from sacct itself or from saved output. */
#ifndef SJTOP_SOURCE_SLURM_SACCT_ROW_H
#define SJTOP_SOURCE_SLURM_SACCT_ROW_H

#include "model/job.h"
#include "util/map.h"

/* X(name, sacct's title). Every release from 20.11 has all of these. */
#define SACCT_ASKED_COLUMNS(X) \
    X(ID, "JobID") \
    X(RAW_ID, "JobIDRaw") \
    X(CLUSTER, "Cluster") \
    X(NAME, "JobName") \
    X(USER, "User") \
    X(GROUP, "Group") \
    X(ACCOUNT, "Account") \
    X(PARTITION, "Partition") \
    X(NODES, "NodeList") \
    X(WORK_DIR, "WorkDir") \
    X(STATE, "State") \
    X(EXIT, "ExitCode") \
    X(CPUS, "AllocCPUS") \
    X(REQ_CPUS, "ReqCPUS") \
    X(NODE_COUNT, "NNodes") \
    X(TASKS, "NTasks") \
    X(SUBMIT, "Submit") \
    X(ELIGIBLE, "Eligible") \
    X(START, "Start") \
    X(END, "End") \
    X(ELAPSED, "Elapsed") \
    X(LIMIT, "Timelimit") \
    X(TOTAL_CPU, "TotalCPU") \
    X(AVE_CPU, "AveCPU") \
    X(MIN_CPU, "MinCPU") \
    X(MIN_CPU_NODE, "MinCPUNode") \
    X(MAX_RSS, "MaxRSS") \
    X(MAX_RSS_NODE, "MaxRSSNode") \
    X(AVE_RSS, "AveRSS") \
    X(MAX_VM, "MaxVMSize") \
    X(REQ_MEM, "ReqMem") \
    X(TRES, "AllocTRES") \
    X(REQ_TRES, "ReqTRES") \
    X(IN_TOTAL, "TRESUsageInTot") \
    X(IN_MAX, "TRESUsageInMax") \
    X(OUT_TOTAL, "TRESUsageOutTot") \
    X(ADMIN_COMMENT, "AdminComment") \
    X(QOS, "QOS") /* last, so that it can be left off */

/* What saved output may hold instead. */
#define SACCT_OTHER_COLUMNS(X) \
    X(ELAPSED_RAW, "ElapsedRaw") \
    X(LIMIT_RAW, "TimelimitRaw") \
    X(CPU_TIME, "CPUTime") \
    X(CPU_TIME_RAW, "CPUTimeRAW") \
    X(USER_CPU, "UserCPU") \
    X(SYSTEM_CPU, "SystemCPU") \
    X(GRES, "AllocGRES") \
    X(RESTARTS, "Restarts") \
    X(SUBMIT_LINE, "SubmitLine")

enum sacct_column {
#define X(name, title) SACCT_##name,
    SACCT_ASKED_COLUMNS(X) SACCT_OTHER_COLUMNS(X)
#undef X
        SACCT_COLUMN_COUNT,
    SACCT_ASKED_COUNT = SACCT_ELAPSED_RAW,
    SACCT_NO_COLUMN = SACCT_COLUMN_COUNT,
};

extern const char *const sacct_titles[SACCT_COLUMN_COUNT];

/* Set on_job and context, and zero the rest. */
struct sacct_rows {
    job_sink *on_job;
    void *context;
    bool (*is_repeat)(void *context, const struct job *record); /* optional: such a record is dropped */
    bool each_size;    /* optional: a resized job's records are not merged */
    struct job *job;   /* the one whose steps are being read */
    size_t last_steps; /* of the record before: a guess at the next one's */
    struct map
        resized; /* by id: records that wait for the one of the job's next size, to be merged into it */
};

/* CELLS has an entry for each column, NULL where there is none. Returns a column whose cell made no sense, or
 * SACCT_NO_COLUMN. For SACCT_ID the row is not taken; other such cells count as unknown. Steps that do not
 * follow their job come in a job of their own that is not marked as accounted. */
enum sacct_column sacct_rows_add(struct sacct_rows *rows, const char *const *cells);
/* Ends the record that is being read. More may follow. */
void sacct_rows_end_record(struct sacct_rows *rows);
/* Hands over the last jobs. */
void sacct_rows_end(struct sacct_rows *rows);
/* Drops them instead. */
void sacct_rows_discard(struct sacct_rows *rows);
/* What sacct_rows_add would return, without taking the row. */
enum sacct_column sacct_row_check(const char *const *cells);

#endif
