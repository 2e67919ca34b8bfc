#include "source/saved/job_file.h"

#include <stdlib.h>

struct saved_files *job_file_add(struct job_file *file, struct job *job)
{
    struct job_detail *own = job->detail ? job_detail_copy(job->detail) : xcalloc(1, sizeof *own);
    job_detail_free(job->detail);
    job->detail = own;
    own->saved = xcalloc(1, sizeof *own->saved);
    jobs_add(&file->jobs, job);
    return own->saved;
}

void job_file_free(struct job_file *file)
{
    VEC_EACH (job, &file->jobs)
        saved_files_free((*job)->detail->saved);
    jobs_free(&file->jobs);
    for (size_t i = 0; i < SITE_PART_COUNT; i++)
        buf_free(&file->site[i]);
    queue_info_free(&file->queue_info);
    buf_free(&file->thresholds);
    buf_free(&file->live);
    free(file->ids);
    free(file->user);
    *file = (struct job_file){0};
}
