#include "judge/check/check.h"
#include "judge/limits/resource_request.h"
#include "script/directives.h"
#include "site_fixture.h"
#include "testing.h"
#include "util/buf.h"
#include "util/str.h"
#include "util/units.h"

#define HEAD "#!/bin/sh\n#SBATCH -t 10\n"
#define S HEAD "#SBATCH "

static bool lacks(enum sought sought, const char *name)
{
    static const char *const present[] = {
        [SOUGHT_DIRECTORY] = "/dev logs logs/ada logs/run work work/here",
        [SOUGHT_FILE] = "/bin/sh /bin/bash /usr/bin/env fit.py work/in.txt ./a ~/env/bin/activate",
        [SOUGHT_PROGRAM] = "srun python mkdir cat",
        [SOUGHT_ENVIRONMENT] = "torch",
    };
    return !str_listed(present[sought], name);
}

static char *read_file(const char *path)
{
    return str_eq(path, "four.conf") ? xstrdup("# ranks\n0 a\n1,2-3 b\n") : NULL;
}

static bool on_cluster;

/* Each finding as LINE:CODE, with a ? after one that is only info. */
static char *summary(const char *script, const struct site *site)
{
    struct check_setup setup = {
        .site = site, .user = "ada", .lacks = lacks, .on_cluster = on_cluster, .read_file = read_file};
    struct findings findings = {0};
    check_script(script, strlen(script), &setup, &findings, NULL);
    struct buf text = {0};
    VEC_EACH (finding, &findings)
        buf_printf(&text, "%s%d:%s%s", text.len ? " " : "", finding->line, finding->code,
                   finding->severity == SEVERITY_INFO ? "?" : "");
    findings_free(&findings);
    return buf_take(&text);
}

static void expect(const char *const (*cases)[2], size_t count, const struct site *site)
{
    size_t wrong = 0;
    for (size_t i = 0; i < count; i++) {
        char *found = summary(cases[i][0], site);
        if (!str_eq(found, cases[i][1])) {
            print_error("\"%s\" instead of \"%s\" for\n%s\n", found, cases[i][1], cases[i][0]);
            wrong++;
        }
        free(found);
    }
    assert_int_equal(wrong, 0);
}

TEST(directives_and_format)
{
    static const char *const cases[][2] = {
        {"#!/bin/sh\ntrue\n", "1:no-time"},
        {"#SBATCH -t 5\n", "1:script-format"},
        {"\xEF\xBB\xBF" HEAD, "1:script-format"},
        {"#!/bin/sh\r\n#SBATCH -t 5\r\n\r\n#SBATCH --mem=1G\r\n", "1:script-format"},
        {" \n", "1:script-format"},
        {HEAD "date\n#SBATCH -n 2\n", "4:directive-ignored"},
        {HEAD "# SBATCH -n 2\n #SBATCH -n 2\n#SBTACH -n 2\n#sbatch -n 2\n",
         "3:directive-ignored 4:directive-ignored 5:directive-ignored 6:directive-ignored"},
        {HEAD "##SBATCH -n 2\n# #SBATCH -n 2\n# SBATCH lines follow\n# sbatch -p x me.sh\n", ""},
        {HEAD "cat > next.sh <<EOF\n#!/bin/sh\n#SBATCH -n 2\nEOF\n", ""},
        {S "--cpus_per_task=2", "3:unknown-option"},
        {S "\xE2\x80\x93mem 4G", "3:unknown-option"},
        {S "-nodes=2", "3:unknown-option"},
        {S "mem=4G", "3:unknown-option"},
        {S "--part=main --job x -HQ", ""},
        {S "-o a\n#SBATCH --output=b", "4:duplicate-option"},
        {S "--mem=1G --mem-per-cpu=1G", "3:duplicate-option"},
        {S "-n1\n#SBATCH hetjob\n#SBATCH -n2", ""},
        {S "--mem=1.5G", "3:bad-value"},
        {S "-J $NAME", "3:bad-value"},
        {S "-o ~/x.out", "3:bad-value"},
        {S "-J my job", "3:bad-value"},
        {S "--mem = 4G", "3:bad-value"},
        {S "-n=4", "3:bad-value"},
        {S "-J 'open", "3:bad-value"},
        {S "--job-name\n#SBATCH --hold", "3:bad-value"},
        {S "--mem=16", "3:mem-no-unit"},
        {S "--mem=16000", ""},
        {S "--mem=0", ""},
        {S "--mail-user=a@b", "3:mail-incomplete"},
        {S "--mail-type=END", "3:mail-incomplete?"},
    };
    expect(cases, COUNT_OF(cases), NULL);
}

TEST(logs)
{
    static const char *const cases[][2] = {
        {S "-o out/%j.log", "3:output-dir-missing?"},
        {S "-o logs/%j/log", "3:output-dir-missing?"},
        {S "-o logs/%u/%j.log -e logs/%x/e -J run", ""},
        {S "-o logs/%x/e -J other", "3:output-dir-missing?"},
        {S "-D work -o here/log", ""},
        {S "-o out/%x/%j", "3:output-dir-missing?"},
        {S "-a 1-3 -o logs/%a/log", "3:output-dir-missing?"},
        {S "-a 1-3 -o %A.out", "3:output-clash"},
        {S "-a 1-3 -o %j.out -e /dev/null", ""},
    };
    expect(cases, COUNT_OF(cases), NULL);
}

TEST(tasks_threads_and_ranks)
{
    static const char *const cases[][2] = {
        {S "-n 8\n./a.out # srun later\necho srun\n", "3:tasks-unused"},
        {S "-N 8\nsource env/bin/activate\npython x.py\n", "3:tasks-unused"},
        {S "-N 1 -n 8\n./a.out\n", "3:tasks-unused"},
        {S "-N 1 -n 8\nOMP_NUM_THREADS=8 ./a.out\n", "3:tasks-unused?"},
        {S "-N 8 -n 1\nsrun a\n", "3:tasks-unused"},
        {S "-n 8\n/opt/orca/orca in\n", "3:tasks-unused?"},
        {S "-n 8\n./run.sh\n", "3:tasks-unused?"},
        {S "-n 2\na &\nb &\nwait\n", "3:tasks-unused?"},
        {S "-n 8\nRUN='/usr/bin/mpiexec.hydra -v'\n$RUN a\n", ""},
        {S "-c 4\nexport OMP_NUM_THREADS=16\na\n", "4:threads-mismatch"},
        {S "-c 16\nOMP_NUM_THREADS=4 a\n", "4:threads-mismatch"},
        {S "-c 16\nexport OMP_NUM_THREADS=8\na\n", "4:threads-mismatch?"},
        {HEAD "export OMP_NUM_THREADS=${SLURM_CPUS_PER_TASK}\n", "3:threads-mismatch"},
        {HEAD "export OMP_NUM_THREADS=${SLURM_CPUS_PER_TASK:-1}\n", ""},
        {S "-c 4\nexport OMP_NUM_THREADS=9\nsrun ./a -c 8 -n 1\n", "4:threads-mismatch"},
        {S "-c 4\nexport OMP_NUM_THREADS=8\nsrun 2> log -c 8 ./a\n", "4:threads-mismatch?"},
        {S "-n 4\nsrun --multi-prog four.conf -n 3\n", ""},
        {S "-n 4\nsrun --multi-prog -J name four.conf >log\n", ""},
        {S "-n 4\nsrun --multi-prog four.conf\n", ""},
        {S "-n 3\nsrun --multi-prog four.conf\n", "4:multi-prog-ranks"},
        {S "-n 5\nsrun -l --multi-prog four.conf\n", "4:multi-prog-ranks"},
        {S "-n 5\nsrun -n 4 --multi-prog four.conf\n", ""},
        {S "-n 5\ncat <<'E' >c\n0 a\n* b\nE\nsrun --multi-prog c\n", ""},
        {S "-n 5\nsrun --multi-prog $FILE\n", "4:multi-prog-ranks?"},
    };
    expect(cases, COUNT_OF(cases), NULL);
}

TEST(what_commands_ask_for)
{
    static const char *const cases[][2] = {
        {S "-n 3\nmpirun -np 9 ./a\n", "4:bad-value"},
        {S "-n 3\nmpirun --oversubscribe -np 9 ./a\n", ""},
        {S "-n 3\nsrun ./a -n 900\n", ""},
        {S "-N 2\nsrun -N 3 ./a\n", "4:bad-value"},
        {S "-n 3\nsrun -np 3 ./a\n", "4:unknown-option"},
        {S "-c 3\nbwa mem -t 20 ref.fa\n", "4:threads-mismatch"},
        {S "-c 3\nsort -t 20 table\n", ""},
        {S "--tres-per-task=cpu=6\n./a --threads 6 $SLURM_CPUS_PER_TASK\n", ""},
        {S "--mem=3G\njava -Xmx5g Main\n", "4:mem-mismatch"},
        {S "-c 4 --mem-per-cpu=2G\njava -Xmx5g Main\n", ""},
        {S "--mem=0\njava -Xmx5g Main\n", ""},
        {S "--mem=3G\ng16 <<E\n%Mem=8GB\nE\n", "4:mem-mismatch"},
        {HEAD "./a &\n./b &\necho started\n", "3:no-wait"},
        {HEAD "./a &\n./b &\nwait\n", ""},
        {HEAD "vmstat 5 &\n./a\n", ""},
        {S "-a 1-3\n./a >out\n", "4:output-clash"},
        {S "-a 1-3\n./a >>out 2>errors\n", ""},
        {S "-a 1-3\ncd run$SLURM_ARRAY_TASK_ID\n./a >out\n", ""},
        {S "-A <project>", "3:bad-value"},
        {"#!/bin/sh\ncat >job <<E\n#!/bin/sh\n#SBATCH -t 5\nE\n", ""},
        {"#!/bin/bsah\n#SBATCH -t 5\n", "1:script-format"},
        {"#!/bin/bash -l -e\n#SBATCH -t 5\n", "1:script-format"},
        {"#!/opt/site/bin/bash\n#SBATCH -t 5\n", ""},
        {HEAD "export SIZE = 4\n", "3:script-syntax"},
        {HEAD "./a \\ \n  --size 4\n", "3:script-syntax"},
    };
    expect(cases, COUNT_OF(cases), NULL);
}

TEST(paths_that_a_script_spells_out)
{
    static const char *const cases[][2] = {
        {HEAD "cd work\ncat <in.txt\n", ""},
        {HEAD "cd work\npython fit.py\n", "4:path-missing"},
        {HEAD "cd nowhere\npython lost.py\n", "3:path-missing"},
        {HEAD "mkdir new\ncd new\n", "4:path-missing?"},
        {HEAD "cd $SCRATCH\npython lost.py\n", ""},
        {HEAD "solver\n", "3:path-missing"},
        {HEAD "module load solver\nsrun solver\n", "4:path-missing?"},
        {HEAD "srun ./a\n./b\n", "4:path-missing?"},
        {HEAD "source $HOME/env/bin/activate\nconda activate torch\npython fit.py\n", ""},
        {HEAD ". $BASE/etc/profile.d/conda.sh\nconda activate shared\n", ""},
        {HEAD "conda activate troch\n", "3:path-missing"},
        {HEAD "if [ -f x ]; then python lost.py; fi\n", ""},
        {HEAD "greet() { echo hello; }\ngreet\n", ""},
        {HEAD "((rounds++))\nlist=(one two)\n", ""},
        {S "-d afterok:7\npython made.py\n", "4:path-missing?"},
    };
    on_cluster = true;
    expect(cases, COUNT_OF(cases), NULL);
    on_cluster = false;
}

TEST(against_a_site)
{
    static const char *const cases[][2] = {
        {S "--gres=gpu:1", "3:gpu-untyped"},
        {S "--gpus=a100:2", ""},
        {S "-o out/%j.log", "3:output-dir-missing"},
        {S "--gpus=a100:3", "3:over-limit"},
        {S "--gres=gpu:h100:1", "3:over-limit"},
        {S "-c 32", ""}, /* on the drained node, some day */
        {S "-c 33", "3:over-limit"},
        {S "-N1 -n33\nsrun a", "3:over-limit"},
        {S "-n 41\nsrun a", "3:over-limit"},
        {S "--mem=64G", "3:over-limit"},
        {S "-C ib&intel", "3:over-limit"},
        {S "-C ib|intel", ""},
        {S "-p short -c 9", "3:over-limit"},
        {S "-p short,main -c 9", ""},
        {S "-a 0-1001", "3:over-limit"},
        {S "--segment=2", "3:unknown-option"},
        {"#!/bin/sh\n#SBATCH -t 1-0\n#SBATCH -c 30 --mem=16G", ""},
        {"#!/bin/sh\n#SBATCH -t 1-0\n#SBATCH -c 30 --mem=20G",
         "2:over-limit"}, /* 35 billing units for 1440 minutes */
    };
    struct site site;
    site_fixture(&site);
    expect(cases, COUNT_OF(cases), &site);
    site_free(&site);
}

TEST(billing_follows_slurms_units_and_flags)
{
    static const struct {
        const char *flags, *weights;
        int64_t units;
    } cases[] = {
        {"", "CPU=1,Mem=0.25g", 8},
        {"", "cpu=1,MEM=256T", 8},
        {"", "CPU=1,Mem=0.001", 20},
        {"", "CPU=512k,GRES/gpu=3", 8},
        {"", "CPU=1,Mem=0.25G,GRES/gpu:A100=3,Node=1", 15},
        {"MAX_TRES", "CPU=1,Mem=0.25G,GRES/gpu=3", 6},
        {"MAX_TRES_GRES", "CPU=1,Mem=0.25G,GRES/gpu=3", 10},
    };
    const struct resource_request request = {
        .nodes = 1, .cpus = 4, .mem_bytes = 16 * GIB, .gpus = 2, .gpu_type = "a100"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct site site = {0};
        char *config = xasprintf("PriorityFlags = %s\n", cases[i].flags);
        char *partition = xasprintf("PartitionName=p TRESBillingWeights=%s\n", cases[i].weights);
        site_read(&site, SITE_CONFIG, config, "ada");
        site_read(&site, SITE_PARTITIONS, partition, "ada");
        assert_int_equal(requested_amount(&request, "billing", &site, site_partition(&site, "p")),
                         cases[i].units);
        free(config);
        free(partition);
        site_free(&site);
    }
}

TEST(values_keep_their_places)
{
    const char *script = "#!/bin/sh\n#SBATCH -J 'a b'#c\n#SBATCH -c4 --mem=2G\nx\n";
    struct directives list;
    directives_read(&list, script, UNKNOWN);
    assert_string_equal(directives_value(&list, "job-name"), "a b");
    const struct directive *mem = directives_find(&list, "mem");
    assert_own_string(xstrndup(script + mem->start, mem->end - mem->start), "--mem=2G");
    assert_int_equal(mem->last_word, mem->start);
    assert_true(str_starts(script + directives_find(&list, "job-name")->last_word, "'a b'"));
    assert_int_equal(list.command_line, 4);
    directives_free(&list);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(directives_and_format),
        cmocka_unit_test(logs),
        cmocka_unit_test(tasks_threads_and_ranks),
        cmocka_unit_test(what_commands_ask_for),
        cmocka_unit_test(paths_that_a_script_spells_out),
        cmocka_unit_test(against_a_site),
        cmocka_unit_test(billing_follows_slurms_units_and_flags),
        cmocka_unit_test(values_keep_their_places),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
