/* Submits COUNT held jobs, far faster than as many sbatch calls. Usage: flood COUNT */
#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    static char script[] = "#!/bin/sh\ntrue\n";
    static char variable[] = "PATH=/bin";
    static char directory[] = "/";
    char *environment[] = {variable, NULL};
    long count = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    slurm_init(NULL);
    for (long i = 0; i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "job-%05ld", i * 7919 % count);
        job_desc_msg_t job;
        slurm_init_job_desc_msg(&job);
        job.name = name;
        job.script = script;
        job.environment = environment;
        job.env_size = 1;
        job.work_dir = directory;
        job.user_id = getuid();
        job.group_id = getgid();
        job.priority = 0;
        submit_response_msg_t *response = NULL;
        if (slurm_submit_batch_job(&job, &response) != 0) {
            slurm_perror("flood");
            return EXIT_FAILURE;
        }
        slurm_free_submit_response_response_msg(response);
    }
    return EXIT_SUCCESS;
}
