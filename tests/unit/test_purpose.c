#include "script/purpose.h"
#include "script/submission.h"
#include "testing.h"
#include "util/alloc.h"
#include "util/buf.h"
#include "util/str.h"

#include <signal.h>

static struct submission submitted(const char *lines)
{
    struct job *job = job_new("7");
    char *script = xasprintf("#!/bin/bash\n%s\n", lines);
    struct submission submission;
    submission_of(job, script, &submission);
    free(script);
    job_free(job);
    return submission;
}

TEST(what_the_commands_are_for)
{
    static const char *const cases[][2] = {
        {"jupyter lab --no-browser", "idles"},
        {"srun /opt/env/bin/jupyter-notebook --ip=0.0.0.0", "idles"},
        {"python -m jupyter notebook", "idles"},
        {"apptainer exec r.sif rserver --www-port 8787", "idles"},
        {"apptainer exec r.sif bash -c 'code-server --auth none'", "idles"},
        {"jupyter nbconvert --execute a.ipynb", ""},
        {"module load jupyterlab\nconda activate jupyterlab\necho 'jupyter lab'\n./fit", ""},
        {"python train.py --logger tensorboard", ""},
        {"tensorboard --logdir x &\npython train.py", ""},
        {"snakemake --executor slurm -j 100", "idles"},
        {"snakemake --profile=cluster", "idles"},
        {"snakemake --cores 8", ""},
        {"snakemake --executor local --cores 8", ""},
        {"nextflow -log x run main.nf", "idles"},
        {"nextflow run main.nf -profile local", ""},
        {"cromwell -Dconfig.file=slurm.conf run w.wdl", "idles"},
        {"java -Dconfig.file=slurm.conf -jar /opt/cromwell-89.jar run w.wdl", "idles"},
        {"java -jar $CROMWELL_JAR server", "idles"},
        {"java -jar picard.jar run cromwell", ""},
        {"dask scheduler --port 8786", "idles"},
        {"/usr/bin/python3 -m distributed.cli.dask_worker tcp://a:1 --nthreads 4", "cancelled"},
        {"dask scheduler &\nsrun dask worker a:1", "cancelled"},
        {"ray start --address=a:1 --block", "cancelled"},
        {"ray start --head\npython fit.py", ""},
        {"srun gmx_mpi mdrun -maxh 23.9", "stops"},
        {"lmp <<END\ntimer timeout 23:50:00 every 100\nEND", "stops"},
        {"for i in 1 2; do ./replica $i & sleep 1; done\necho started", "leaves"},
        {"for i in 1 2; do ./replica $i & done\nwait", ""},
        {"./server &\nwhile kill -0 $!; do sleep 5; done", ""},
        {"nvidia-smi -l 60 &\n./train", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct submission got = submitted(cases[i][0]);
        char *text =
            xasprintf("%s%s%s%s", got.idles_on_purpose ? "idles" : "", got.stops_near_limit ? "stops" : "",
                      got.ends_by_cancel ? "cancelled" : "", got.leaves_background_work ? "leaves" : "");
        if (!str_eq(text, cases[i][1]))
            fail_msg("\"%s\" for %s", text, cases[i][0]);
        free(text);
    }
}

TEST(a_shell_is_told_by_the_submit_line)
{
    assert_true(purpose_is_interactive("/usr/bin/salloc -J dev"));
    assert_true(purpose_is_interactive("srun -c 4 --pty bash"));
    assert_false(purpose_is_interactive("srun -c 4 ./fit"));
    assert_false(purpose_is_interactive("sbatch salloc.sh"));
    assert_false(purpose_is_interactive(NULL));
}

TEST(the_signal_and_who_gets_it)
{
    assert_int_equal(submitted("#SBATCH --signal=B:SIGUSR1@120").signal, SIGUSR1);
    assert_true(submitted("#SBATCH --signal=RB:term").signals_batch);
    assert_int_equal(submitted("#SBATCH --signal=R:12@60").signal, 12);
    assert_false(submitted("#SBATCH --signal=ABRT@60").signals_batch);
    assert_int_equal(submitted("true").signal, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_the_commands_are_for),
        cmocka_unit_test(a_shell_is_told_by_the_submit_line),
        cmocka_unit_test(the_signal_and_who_gets_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
