/* The kinds of line in a job file, and their keys, for its reader and its writer. None may change meaning. */
#ifndef SJTOP_SOURCE_SAVED_JOB_FILE_LINES_H
#define SJTOP_SOURCE_SAVED_JOB_FILE_LINES_H

#include "source/saved/job_file.h"
#include "wire/fields.h"

enum job_file_line {
    LINE_HEAD = 'h',
    LINE_JOB = 'j',
    LINE_RECORD = 'r',
    LINE_DETAIL = 'd',
    LINE_STEP_HEAD = 's',
    LINE_STEP = 'u',
    LINE_STEP_NODE = 'n',
    LINE_VERDICT = 'v',
    LINE_CAUSE_HEAD = 'c',
    LINE_CAUSE = 'w',
    LINE_EVIDENCE = 'e',
    LINE_PROGRESS = 'p',
    LINE_LOG = 'l',
    LINE_TEXT = 't',
    LINE_QUEUE = 'q',
    LINE_GRANT = 'g',
    LINE_FACTORS = 'f',
    LINE_SHARE = 'a',
    LINE_LIVE = 'y', /* a snapshot's own lines follow, to its own end */
    LINE_END = 'z',
};

/* What opens a job or a step, and what its struct holds in a form that a line cannot. */
struct opening {
    char *id, *state;
    int64_t raw_id, extra_cpu_s, extra_mib_s;
    bool unlimited;
    bool same_script, same_archived; /* as the job before it */
};

/* The name of a job's line is that of its list. */
extern const char *const job_list_names[4];
/* NULL for the first, which holds the file's own jobs. */
struct jobs *job_file_queue_list(struct queue_info *queue_info, size_t list);
extern const char *const site_text_names[SITE_PART_COUNT];

struct text_line {
    struct buf bytes;
};

struct cause_names {
    char *code, *side;
};

struct log_line_head {
    int64_t status, error, mtime, tail_line;
    char *path;
};

struct queue_line {
    int64_t known;
    char *groups, *excluded_nodes;
};

extern const struct field saved_head_fields[], saved_opening_fields[], saved_record_fields[],
    saved_detail_fields[], saved_step_fields[], saved_step_node_fields[], saved_verdict_fields[],
    saved_cause_names_fields[], saved_cause_fields[], saved_evidence_fields[], saved_progress_fields[],
    saved_log_fields[], saved_text_fields[], saved_queue_fields[], saved_grant_fields[],
    saved_factors_fields[], saved_share_fields[];

#endif
