/* Advice, and the patch that carries it. */
#include "accounting.h"
#include "script/script_edit.h"
#include "show/draw/diff.h"
#include "source/slurm/site_text.h"

#define SH "#!/bin/sh\n"
#define SERIAL \
    HEAD "\n1|a|COMPLETED|8|1||01:00:00|02:00:00|59:00.000|8G|\n1.batch|batch|COMPLETED|8|1|1|01:00:00||59:" \
         "00.000||5G\n"

TEST(a_serial_program_keeps_its_memory_in_the_form_it_used)
{
    given(SERIAL);
    assert_string_equal(advice_at(0, SH "#SBATCH -c8 --mem=8G\n"), "--cpus-per-task=1");
    assert_near(sitting.sizing.saved_cpu_s / HOUR, 7);
    assert_string_equal(advice_at(0, SH "#SBATCH -n8 --mem-per-cpu=1G\n"), "--ntasks=1 --mem-per-cpu=6G");
    assert_string_equal(advice_at(0, SH "#SBATCH --ntasks-per-node=8\n"),
                        "--ntasks=1 --ntasks-per-node=1 --mem=6G");
    assert_string_equal(advice_at(0, NULL), "--ntasks=1 --cpus-per-task=1 --mem=6G");
}

TEST(counts_that_the_commands_spell_out_are_not_cut)
{
    given(SERIAL);
    assert_string_equal(advice_at(0, SH "#SBATCH -n8 --mem=8G\nmpirun -np 8 ./a\n"), "");
    assert_true(sitting.sizing.notes & NOTE_BIT(FEWER_RANKS));
    assert_string_equal(advice_at(0, SH "#SBATCH -n8 --mem=8G\n# srun -n8 ./a\nhead -n 20 in\n"),
                        "--ntasks=1");
}

static bool spells_out_tasks(const char *script)
{
    struct submission submission;
    submission_of(job_at(0), script, &submission);
    return submission.fixed_tasks > 1;
}

TEST(counts_are_found_however_a_command_gives_them)
{
    given(SERIAL);
    static const char *const kept[] = {
        "mpirun \\\n  --bind-to core \\\n  -np 8 ./a",
        "mpirun \\\r\n -np 8 ./a",
        "# old \\\nmpirun -np 8 ./a",
        "NP=8\nmpirun -np $NP ./a",
        "mpirun -np \"${1}\" ./a",
        "srun -n$N ./a",
        "$MPIRUN -np 8 ./a",
        "/opt/bin/mpiexec.openmpi -n 8 ./a",
        "aprun -n 8 ./a",
        "srun -n $SLURM_ARRAY_TASK_ID ./a",
        "nprocs=8 # not $SLURM_NTASKS\nsrun -n $nprocs ./a",
        "srun --ntasks=\"8\" ./a",
        "srun -n $(wc -l <list) ./a",
        "srun --multi-prog ranks.conf",
        "echo \"run #1\"; mpirun -np 8 ./a",
        "OUT=$(echo 'run #1'; srun -n 8 ./a)",
        "bash -c \"cd x; srun -n `cat n` ./a\"",
        "OPTIONS='-np 8'",
        "sh <<E\nsrun -n 8 ./a\nE",
        "srun -ln8 ./a",
    };
    static const char *const following[] = {
        "mpirun -np $SLURM_NTASKS ./a",         "mpirun \\\n -np \"${SLURM_NTASKS:-8}\" ./a",
        "NP=$SLURM_NTASKS\nmpirun -np $NP ./a", "mpirun -np $(nproc) ./a",
        "srun -n $((SLURM_NTASKS / 1)) ./a",    "srun ./a\nhead \\\n -n 20 in \\",
    };
    for (size_t i = 0; i < COUNT_OF(kept) + COUNT_OF(following); i++) {
        bool stays = i < COUNT_OF(kept);
        char *script =
            xasprintf(SH "#SBATCH -n8 --mem=8G\n%s\n", stays ? kept[i] : following[i - COUNT_OF(kept)]);
        assert_int_equal(spells_out_tasks(script), stays);
        /* This run had no step, so only mpirun can have started ranks. */
        assert_string_equal(advice_at(0, script), stays || strstr(script, "mpirun") ? "" : "--ntasks=1");
        free(script);
    }
}

TEST(the_options_of_a_launched_program_are_not_the_launchers)
{
    static const struct {
        const char *command, *advice;
        bool spells_out;
    } cases[] = {
        {"srun ./a --mem 200 -n 100 -c 9 -N 3", "--ntasks=1 --mem=6G", false},
        {"srun --mpi=pmix -n1 python a.py --mem=2G -n 100", "--ntasks=1 --mem=6G", false},
        {"srun -J name -n $SLURM_NTASKS $HOME/a -n 100", "--ntasks=1 --mem=6G", false},
        {"mpirun -np 1 ./a -n 100", "--ntasks=1 --mem=6G", false},
        {"srun -l ./a -n 100", "--ntasks=1 --mem=6G", false},
        {"mpirun --mca btl self --bind-to core ./a -n 100", "--mem=6G", false},
        {"srun --mem 30G ./a", "--ntasks=1", false},
        {"srun -J name -l --mem-per-cpu=3G ./a", "--ntasks=1", false},
        {"srun java -Xmx30g A", "--ntasks=1", false},
        {"srun -J 'two words' -n 8 ./a", "--mem=6G", true},
        {"srun -J two\\ words -n 8 ./a", "--mem=6G", true},
        {"srun $OPTIONS -n 8 ./a", "--mem=6G", true},
        {"srun 2> log -n 8 ./a", "--mem=6G", true},
        {"srun ./a; srun -n 8 ./b", "--mem=6G", true},
        {"mpirun --mca btl self -n 8 ./a", "--mem=6G", true},
        {"mpirun -n 1 ./a : -n 8 ./b", "--mem=6G", true},
        {"mpirun_wrapper case -n 8", "--mem=6G", true},
    };
    given(HEAD
          "\n1|a|COMPLETED|8|1||01:00:00|02:00:00|59:00.000|64G|\n1.batch|batch|COMPLETED|8|1|1|01:00:00||"
          "59:00.000||5G\n");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *script = xasprintf(SH "#SBATCH -n8 --mem=64G\n%s\n", cases[i].command);
        assert_string_equal(advice_at(0, script), cases[i].advice);
        assert_int_equal(spells_out_tasks(script), cases[i].spells_out);
        free(script);
    }
}

TEST(the_count_of_ranks_is_never_advised)
{
    given(HEAD "\n1|a|COMPLETED|4|1||01:00:00|01:10:00|01:24:00|4G|\n1.batch|batch|COMPLETED|4|1|1|01:00:00||"
               "01:24:00||3G\n");
    static const char *const commands[] = {"mpirun ./a", "mpirun -np $SLURM_NTASKS ./a", "./start-model.sh"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        char *script = xasprintf(SH "#SBATCH -n4 --mem=4G\n%s\n", commands[i]);
        assert_string_equal(advice_at(0, script), "");
        assert_true(sitting.sizing.notes & NOTE_BIT(FEWER_RANKS));
        free(script);
    }
    given(HEAD "\n1|a|COMPLETED|4|1||01:00:00|01:10:00|59:00.000|4G|\n1.0|a|COMPLETED|4|1|4|01:00:00||59:00."
               "000||800M\n");
    assert_string_equal(advice_at(0, SH "#SBATCH -n4 --mem=4G\nsrun ./a\n"), "");
    assert_string_equal(advice_at(0, NULL), "");
}

#define UNEVEN \
    "JobID|JobName|State|AllocTRES|NodeList|NTasks|Elapsed|Timelimit|TotalCPU|MaxRSS|MaxRSSNode|" \
    "TRESUsageInTot\n"

TEST(memory_suits_the_worst_placement_that_the_request_allows)
{
    given(UNEVEN "1|a|COMPLETED|cpu=4,mem=16000M,node=2|n[1-2]||01:00:00|01:10:00|03:59:00|||\n"
                 "1.batch|batch|COMPLETED|cpu=3,mem=12000M,node=1|n1|1|01:00:00||00:01.000|5M|n1|mem=5M\n"
                 "1.0|a|COMPLETED|cpu=4,mem=16000M,node=2|n[1-2]|4|01:00:00||03:59:00|1500M|n2|mem=1530M\n");
    assert_string_equal(advice_at(0, SH "#SBATCH -N2 -n4 --mem-per-cpu=4000M\nsrun ./a\n"),
                        "--mem-per-cpu=1920M");
    assert_string_equal(advice_at(0, SH "#SBATCH -N1-2 -n4 --mem-per-cpu=4000M\nsrun ./a\n"),
                        "--mem-per-cpu=1920M");
    assert_string_equal(advice_at(0, SH "#SBATCH -N2 --ntasks-per-node=2 --mem-per-cpu=4000M\nsrun ./a\n"),
                        "--mem-per-cpu=960M");

    /* Slurm did not see mpirun's ranks, so they must stay where they can share. */
    given(HEAD "\n1|a|COMPLETED|4|1||01:00:00|01:10:00|03:59:00|16G|\n1.batch|batch|COMPLETED|4|1|1|01:00:00|"
               "|03:59:00||1600M\n");
    assert_string_equal(advice_at(0, SH "#SBATCH -n4 --mem-per-cpu=4G\nmpirun ./a\n"),
                        "--nodes=1 --mem-per-cpu=480M");

    given(HEAD "\n1|a|COMPLETED|2|2||01:00:00|01:10:00|01:59:00|16G|\n1.0|a|COMPLETED|2|2|2|01:00:00||01:59:"
               "00||1600M\n");
    assert_string_equal(advice_at(0, SH "#SBATCH -n2 --mem=8G\nsrun ./a\n"), "--nodes=2 --mem=1920M");
}

TEST(the_fullest_node_is_shown_and_judged)
{
    static const char rows[] =
        UNEVEN "1|a|COMPLETED|cpu=9,mem=4500M,node=2|n[1-2]||01:00:00|01:10:00|08:59:00|||\n"
               "1.batch|batch|COMPLETED|cpu=8,mem=4000M,node=1|n1|1|01:00:00||00:01.000|5M|n1|mem=5M\n"
               "1.0|a|COMPLETED|cpu=9,mem=4500M,node=2|n[1-2]|9|01:00:00||08:59:00|%s|mem=%s\n";
    char *text = xasprintf(rows, "460M|n2", "580M");
    given(text);
    free(text);
    assert_near(efficiency_shown_mem_pct(figures_at(0)), 92);
    assert_string_equal(found_at(0), "mem-near-limit!");
    assert_string_equal(advice_at(0, SH "#SBATCH -N2 -n9 --mem-per-cpu=500M\nsrun ./a\n"),
                        "--mem-per-cpu=576M");

    text = xasprintf(rows, "2100M|n1", "2400M"); /* over the mean node's share, and far from its own */
    given(text);
    free(text);
    assert_null(strstr(found_at(0), "mem-near-limit"));
}

TEST(an_interactive_job_is_known_by_any_word_of_its_name)
{
    static const struct {
        const char *name;
        bool idles;
    } cases[] = {{"my_jupyter", true},       {"ana-RStudio2", true},     {"MyJupyterLab", true},
                 {"gpu.interactive", true},  {"non-interactive", false}, {"noninteractive", false},
                 {"my-ood-detector", false}, {"run_notebook", false}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *text = xasprintf(HEAD "\n1|%s|TIMEOUT|1|1||01:00:00|01:00:00|59:00.000|1G|\n1.batch|batch|"
                                    "CANCELLED|1|1|1|01:00:00||59:00.000||800M\n",
                               cases[i].name);
        given(text);
        assert_string_equal(advice_at(0, NULL), cases[i].idles ? "" : "--time=02:00:00");
        free(text);
    }
}

TEST(a_step_with_its_own_cpus_per_task_needs_them_for_every_task)
{
    given(HEAD "\n2|b|COMPLETED|32|1||01:00:00|02:00:00|07:50:00|20G|\n2.0|b|COMPLETED|32|1|8|01:00:00||07:"
               "50:00||2G\n");
    assert_string_equal(advice_at(0, SH "#SBATCH -n8 -c4 --mem=20G\nsrun -c4 ./a\n"), "");
    assert_string_equal(advice_at(0, SH "#SBATCH -n8 -c4 --mem=20G\nsrun -c $SLURM_CPUS_PER_TASK ./a\n"),
                        "--cpus-per-task=1");
}

TEST(more_cpus_for_a_gpu_job_leave_its_tasks_alone)
{
    given(HEAD
          "|AllocTRES|TRESUsageInTot\n1|a|COMPLETED|4|1||01:00:00|02:00:00|03:58:00|8G||cpu=4,gres/gpu=4|\n"
          "1.batch|batch|COMPLETED|4|1|1|01:00:00||03:58:00||5G|cpu=4,gres/gpu=4|gres/gpuutil=40\n");
    assert_string_equal(advice_at(0, SH "#SBATCH -n4 --gpus-per-task=1 --mem=8G\nmpirun ./a\n"),
                        "--cpus-per-task=2");
    assert_string_equal(advice_at(0, SH "#SBATCH -c4 --gpus=4 --mem=8G\n./a\n"), "--cpus-per-task=8");
}

TEST(a_shorter_time_leaves_room_for_a_warning_signal_and_the_least_time)
{
    given(HEAD "\n1|a|COMPLETED|1|1||00:20:00|10:00:00|19:50.000|1G|\n1.batch|batch|COMPLETED|1|1|1|00:20:00|"
               "|19:50.000||700M\n");
    assert_string_equal(advice_at(0, SH "#SBATCH -t600\n"), "--time=00:25:00");
    assert_false(sitting.sizing.notes & NOTE_BIT(SCRIPT_TIME));
    assert_string_equal(advice_at(0, SH "#SBATCH -t600 --signal=B:USR1@900\n"), "--time=00:41:00");
    assert_true(sitting.sizing.notes & NOTE_BIT(SCRIPT_TIME));
    assert_string_equal(advice_at(0, SH "#SBATCH -t600 --signal TERM\n"), "--time=00:27:00");
    assert_string_equal(advice_at(0, SH "#SBATCH -t600 --time-min=2:00:00\n"), "--time=02:00:00");
    assert_string_equal(advice_at(0, SH "#SBATCH -t600 --time-min=600\n"), "");
    assert_string_equal(advice_at(0, SH "#SBATCH -t600 --time-min=infinite\n"), "");
}

TEST(the_command_line_overrides_the_script)
{
    given("JobID|State|ReqCPUS|NCPUS|Elapsed|TotalCPU|ReqMem|MaxRSS|SubmitLine\n"
          "1|COMPLETED|1|1|01:00:00|59:00.000|20G||sbatch -p main --mem-per-cpu 20G run.sh "
          "--mem=1\n1.batch|COMPLETED|1|1|01:00:00|59:00.000||5G|\n");
    assert_string_equal(advice_at(0, SH "#SBATCH --mem=4G\n"), "--mem-per-cpu=6G");
    assert_true(sitting.sizing.notes & NOTE_BIT(COMMAND_LINE));
}

TEST(threads_and_tasks)
{
    given(
        HEAD
        "\n1|a|COMPLETED|16|1||01:00:00|02:00:00|03:55:00|2Gc|\n1.batch|batch|COMPLETED|16|1|1|01:00:00||03:"
        "55:00||20G\n"
        "2|b|COMPLETED|32|2||01:00:00|02:00:00|07:50:00|64G|\n2.0|b|COMPLETED|32|2|8|01:00:00||07:50:00||2G\n"
        "3|c|COMPLETED|8|1||01:00:00|02:00:00|03:00:00|16G|\n3.0|c|COMPLETED|8|1|8|01:00:00||03:00:00||"
        "1900M\n");
    assert_string_equal(advice_at(0, NULL), "--ntasks=1 --cpus-per-task=4 --mem-per-cpu=6G");
    assert_string_equal(advice_at(1, SH "#SBATCH -N2 --ntasks-per-node=4 -c4 --mem=32G\n"),
                        "--cpus-per-task=1 --mem=10G");
    assert_string_equal(advice_at(1, SH "#SBATCH -n8 -c4 --mem=32G\n"),
                        "--nodes=2 --ntasks-per-node=4 --cpus-per-task=1 --mem=10G");
    assert_string_equal(advice_at(0, SH "#SBATCH -c16 --mem=32G\nexport OMP_NUM_THREADS=16\n"), "");
    assert_string_equal(advice_at(2, NULL), "");
    assert_true(sitting.sizing.notes & NOTE_BIT(FEWER_RANKS));
}

TEST(a_parallel_step_between_serial_ones_keeps_its_cpus)
{
    given(HEAD "\n1|a|COMPLETED|16|1||02:00:00|03:00:00|09:30:00|8G|\n1.0|pre|COMPLETED|16|1|1|01:30:00||01:"
               "30:00||6G\n"
               "1.1|run|COMPLETED|16|1|1|00:30:00||08:00:00||6G\n");
    assert_string_equal(advice_at(0, NULL), "");
}

TEST(memory_is_sized_for_the_fullest_node)
{
    given(HEAD "|TRESUsageInTot\n1|a|COMPLETED|4|4||01:00:00|02:00:00|03:58:00|256G||\n1.0|a|COMPLETED|4|4|4|"
               "01:00:00||03:58:00||30G|mem=33G\n");
    assert_string_equal(advice_at(0, SH "#SBATCH -N4 --mem=64G\n"), "--mem=36G");
    assert_string_equal(advice_at(0, SH "#SBATCH -n4 --mem-per-cpu=64G\n"), "--mem-per-cpu=36G");
}

TEST(a_killed_run_only_goes_up_unless_it_looks_hung)
{
    given(HEAD "|TRESUsageInTot\n"
               "1|a|OUT_OF_MEMORY|8|1||00:10:00|10:00:00|09:00.000|2Gc||\n1.batch|batch|OUT_OF_MEMORY|8|1|1|"
               "00:10:00||09:00.000||1G|\n"
               "2|b|TIMEOUT|8|1||01:00:20|01:00:00|59:00.000|64G||\n2.batch|batch|CANCELLED|8|1|1|01:00:20||"
               "59:00.000||1G|\n"
               "3|c|TIMEOUT|8|1||01:00:20|01:00:00|00:01.000|64G||\n3.batch|batch|CANCELLED|8|1|1|01:00:20||"
               "00:01.000||1G|cpu=00:00:01\n"
               "4|d|FAILED|8|1||00:10:00|10:00:00|09:00.000|64G||\n4.batch|batch|FAILED|8|1|1|00:10:00||09:"
               "00.000||1G|\n");
    assert_string_equal(advice_at(0, NULL), "--mem-per-cpu=4G");
    assert_string_equal(advice_at(1, NULL), "--time=02:00:00");
    assert_string_equal(advice_at(2, NULL), "");
    assert_true(sitting.sizing.notes & NOTE_BIT(HUNG));
    assert_string_equal(advice_at(3, NULL), "");
}

#define RUN(id, name, state, rss) \
    id "|" name "|" state "|1|1||00:20:00|10:00:00|19:00.000|40G|\n" id ".batch|batch|" state \
       "|1|1|1|00:20:00||19:00.000||" rss "\n"

TEST(advice_suits_the_largest_task_and_run)
{
    given(HEAD "\n" RUN("1_1", "wrap", "COMPLETED", "1G") RUN("1_2", "wrap", "COMPLETED", "10G") RUN(
        "2", "fit", "COMPLETED", "15G") RUN("3", "fit", "COMPLETED", "1G") RUN("4", "wrap", "COMPLETED", "5G")
              RUN("5_1", "x", "COMPLETED",
                  "1G") "5_[2-9]|x|PENDING|0|1||00:00:00|10:00:00|00:00:00|40G|\n" RUN("6_1", "y",
                                                                                       "COMPLETED", "1G")
                  RUN("6_2", "y", "OUT_OF_MEMORY", "2G") RUN("7", "y", "COMPLETED", "1G"));
    assert_string_equal(advice_at(0, NULL), "--mem=12G --time=00:25:00");
    assert_string_equal(advice_at(3, NULL), "--mem=18G --time=00:25:00");
    assert_string_equal(advice_at(4, NULL), "--mem=6G --time=00:25:00");
    assert_string_equal(advice_at(5, NULL), "");
    assert_string_equal(advice_at(7, NULL), "--mem=80G");
    assert_string_equal(advice_at(9, NULL), "--time=00:25:00");
}

TEST(another_run_of_the_name_never_supplies_the_figure_for_a_cut)
{
    given(HEAD
          "\n" RUN("1", "fit", "COMPLETED", "1G") "2|fit|COMPLETED|1|1||00:00:40|10:00:00|00:39.000|40G|\n2."
                                                  "batch|batch|COMPLETED|1|1|1|00:00:40||00:39.000||\n");
    struct job_facts facts;
    struct peak_use own = {0};
    struct peak_use other = {0};
    job_set_facts(&sitting.set, 0, &facts);
    peak_use_add_run(&other, &facts);
    job_set_facts(&sitting.set, 1, &facts);
    peak_use_add_run(&own, &facts);
    peak_use_cover(&own, &other);
    assert_true(own.node_bytes > 0 && own.mem_doubted);
}

TEST(the_partition_limits_and_prices_the_advice)
{
    struct partition *partition = VEC_ADD(&sitting.site.partitions);
    *partition = (struct partition){.name = xstrdup("p"),
                                    .billing_weights = xstrdup("CPU=1.0,Mem=0.25G"),
                                    .max_time_s = 90 * MINUTE,
                                    .max_cpus_per_node = UNLIMITED,
                                    .default_mem = {GIB / 2, UNKNOWN},
                                    .max_mem = {2 * GIB, UNKNOWN}};
    sitting.site.known = SITE_BIT(SITE_PARTITIONS);
    given(HEAD "|Partition\n1|a|TIMEOUT|1|1||01:00:20|01:00:00|59:00.000|1G||p\n"
               "2|b|COMPLETED|8|1||00:30:00|01:00:00|29:00.000|8G||p\n2.batch|batch|COMPLETED|8|1|1|00:30:00|"
               "|29:00.000||5G|\n"
               "3|c|COMPLETED|8|1||00:30:00|01:00:00|03:55:00|4G||p\n3.batch|batch|COMPLETED|8|1|1|00:30:00||"
               "03:55:00||1G|\n");
    assert_string_equal(advice_at(0, NULL), "--time=01:30:00");
    assert_string_equal(advice_at(1, SH "#SBATCH -c8 --mem-per-cpu=1G\n"),
                        "--cpus-per-task=3 --mem-per-cpu=2G");
    assert_near(sitting.sizing.saved_bill_pct, 55);
    assert_string_equal(found_at(2), ""); /* the default memory came with the CPUs */
    site_free(&sitting.site);
    sitting.site = (struct site){0};
}

#define LIMITED HEAD "|Partition|User|Account|QOS|AllocTRES\n"
#define UNDER_LIMITS "|p|ada|lab|q|"

/* Limits as the controller lists them: of the account, of ada in it, of her QOS, and of the partition's. */
static void under(const char *account, const char *user, const char *qos, const char *partition_qos)
{
    site_free(&sitting.site);
    sitting.site = (struct site){0};
    char *limits = xasprintf("ClusterName=c Account=lab UserName= Partition= ID=3\n %s\n"
                             "ClusterName=c Account=lab UserName=ada(1000) Partition= ID=4\n %s\n"
                             "QOS=q(2)\n %s\nQOS=ofp(3)\n %s\n",
                             account, user, qos, partition_qos);
    site_read(&sitting.site, SITE_PARTITIONS, "PartitionName=p QoS=ofp MaxTime=UNLIMITED\n", "ada");
    site_read(&sitting.site, SITE_LIMITS, limits, "ada");
    site_read(&sitting.site, SITE_QOS_RULES, "q||1.000000|\nofp||1.000000|\n", "ada");
    free(limits);
}

static int forget_site(void **state)
{
    (void)state;
    site_free(&sitting.site);
    sitting.site = (struct site){0};
    return 0;
}

TEST(time_stays_within_the_limits_of_qos_and_account)
{
    given(LIMITED "1|a|TIMEOUT|4|1||01:00:20|01:00:00|03:59:00|1G|" UNDER_LIMITS "cpu=4,gres/gpu=2\n");
    static const char *const cases[][5] = {
        {"", "", "", "", "--time=02:00:00"},
        {"", "MaxWallPJ=70", "", "", "--time=01:10:00"},
        {"", "MaxWallPJ=70", "MaxWallPJ=100", "", "--time=01:40:00"},
        {"", "", "MaxWallPJ=70", "MaxWallPJ=100", "--time=01:40:00"},
        {"", "", "MaxTRESMinsPJ=cpu=363", "", "--time=01:30:00"},
        {"", "", "MaxTRESMinsPJ=gres/gpu=160", "", "--time=01:20:00"},
        {"GrpTRESRunMins=cpu=400(390)", "", "", "", "--time=01:40:00"},
        {"GrpTRESMins=cpu=400(390)", "", "", "", "--time=02:00:00"},
        {"", "", "MaxWallPJ=60", "", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        under(cases[i][0], cases[i][1], cases[i][2], cases[i][3]);
        assert_string_equal(advice_at(0, NULL), cases[i][4]);
        assert_int_equal(!(sitting.sizing.notes & NOTE_BIT(TIME_CAPPED)),
                         str_eq(cases[i][4], "--time=02:00:00"));
    }
    under("", "", "MaxWallPJ=70", "MaxWallPJ=100");
    site_forget(&sitting.site, SITE_QOS_RULES);
    assert_string_equal(advice_at(0, NULL), "--time=01:10:00"); /* either QOS may come first */
    site_read(&sitting.site, SITE_CONFIG, "AccountingStorageEnforce = associations\n", "ada");
    assert_string_equal(advice_at(0, NULL), "--time=02:00:00");
}

TEST(memory_stays_within_the_limits_of_qos_and_account)
{
    given(LIMITED "1|a|OUT_OF_MEMORY|4|2||00:10:00|01:00:00|39:00.000|8G|" UNDER_LIMITS
                  "cpu=4,mem=8G,gres/gpu=2\n");
    under("", "", "MaxTRESPJ=mem=10240", "");
    assert_string_equal(advice_at(0, SH "#SBATCH -N2 --mem=4G\n"), "--mem=5G");
    assert_string_equal(advice_at(0, SH "#SBATCH -N2 --mem-per-cpu=2G\n"), "--mem-per-cpu=2560M");
    under("", "MaxTRESPN=mem=7000", "", "");
    assert_string_equal(advice_at(0, SH "#SBATCH -N2 --mem=4G\n"), "--mem=7000M");
    assert_string_equal(advice_at(0, SH "#SBATCH -N2 --mem-per-gpu=4G\n"), "--mem-per-gpu=7000M");
    under("GrpTRES=mem=8192(0)", "", "", "");
    assert_string_equal(advice_at(0, SH "#SBATCH -N2 --mem=4G\n"), "");
    assert_true(sitting.sizing.notes & NOTE_BIT(MEM_CAPPED));
}

TEST(nothing_is_cut_below_the_minimum_of_a_qos)
{
    given(LIMITED "1|a|COMPLETED|8|1||01:00:00|02:00:00|59:00.000|16G|" UNDER_LIMITS "\n"
                  "1.batch|batch|COMPLETED|8|1|1|01:00:00||59:00.000||1G|||||\n");
    under("", "", "MinTRESPJ=cpu=3,mem=4096", "");
    assert_string_equal(advice_at(0, SH "#SBATCH -c8 --mem=16G\n"), "--cpus-per-task=3 --mem=4G");
    assert_true(sitting.sizing.notes & NOTE_BIT(SITE_MINIMUM));
    under("", "", "", "MinTRESPJ=cpu=8,mem=16384");
    assert_string_equal(advice_at(0, SH "#SBATCH -c8 --mem=16G\n"), "");
    assert_true(sitting.sizing.notes & NOTE_BIT(SITE_MINIMUM));
}

TEST(a_workflow_gets_resources_within_the_limits)
{
    given(LIMITED "1|nf-MAP_(a)|OUT_OF_MEMORY|1|1||00:10:00|01:00:00|09:00.000|4G|" UNDER_LIMITS "\n"
                  "2|nf-MAP_(b)|TIMEOUT|1|1||01:00:10|01:00:00|59:00.000|4G|" UNDER_LIMITS "\n");
    under("", "MaxWallPJ=70", "MaxTRESPJ=mem=5120", "");
    struct resources resources = resources_of(job_set_group(&sitting.set, 0, GROUP_NAME));
    assert_int_equal(resources.mem_bytes, 5 * GIB);
    assert_int_equal(resources.limit_s, 70 * MINUTE);
    assert_int_equal(resources.notes, NOTE_BIT(MEM_CAPPED) | NOTE_BIT(TIME_CAPPED));
}

TEST(rounding_keeps_the_margin_and_wastes_little)
{
    given(SERIAL);
    for (int64_t bytes = 100 * MIB; bytes < 4000 * GIB; bytes += bytes / 37) {
        double ratio = (double)sizing_memory_for(&sitting.config, (double)bytes) / (double)bytes;
        assert_true(ratio >= 1.2 && ratio < 1 / 0.6);
    }
}

static void check_edit(const char *script, int component, const char *expected)
{
    struct sizing sizing = {.values = {[SIZED_CPUS_PER_TASK] = 2, [SIZED_MEM] = 3 * GIB}};
    assert_own_string(script_apply(script, component, sizing.values), expected);
}

TEST(only_the_directives_change)
{
    check_edit(SH "#SBATCH -c8 -J x  # wide\n#SBATCH --mem \"9G\"\necho --mem=9G\n#SBATCH -c8\n", 0,
               SH "#SBATCH -c2 -J x  # wide\n#SBATCH --mem 3G\necho --mem=9G\n#SBATCH -c8\n");
    check_edit(SH "##SBATCH -c8\n#SBATCH --mem-per-cpu=1G\n\nrun", 0,
               SH "##SBATCH -c8\n#SBATCH --mem=3G\n#SBATCH --cpus-per-task=2\n\nrun");
    check_edit(SH "run\n", 0, SH "#SBATCH --cpus-per-task=2\n#SBATCH --mem=3G\nrun\n");
    check_edit("#!/bin/sh\r\n#SBATCH --cpus=8\r\n#SBATCH -c 4\r\n", 0,
               "#!/bin/sh\r\n#SBATCH --cpus=8\r\n#SBATCH -c 2\r\n#SBATCH --mem=3G\r\n");
    check_edit(SH "#SBATCH -c2 --mem=3072\n", 0, SH "#SBATCH -c2 --mem=3072\n");
    check_edit(SH "#SBATCH -c8\n#SBATCH hetjob\n#SBATCH -c8\n", 1,
               SH "#SBATCH -c8\n#SBATCH hetjob\n#SBATCH -c2\n#SBATCH --mem=3G\n");
}

TEST(the_diff_is_one_that_patch_takes)
{
    struct buf diff = {0};
    diff_write(&diff, "my job.sh", "a\nb\nc\nd\ne\nf\ng", "a\nb\nc\nd\nE\nnew\nf\ng");
    assert_own_string(buf_take(&diff), "--- my job.sh\t\n+++ my job.sh\t\n@@ -2,6 +2,7 @@\n b\n c\n "
                                       "d\n-e\n+E\n+new\n f\n g\n\\ No newline at end of file\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_serial_program_keeps_its_memory_in_the_form_it_used),
        cmocka_unit_test(counts_that_the_commands_spell_out_are_not_cut),
        cmocka_unit_test(counts_are_found_however_a_command_gives_them),
        cmocka_unit_test(the_options_of_a_launched_program_are_not_the_launchers),
        cmocka_unit_test(the_count_of_ranks_is_never_advised),
        cmocka_unit_test(memory_suits_the_worst_placement_that_the_request_allows),
        cmocka_unit_test(the_fullest_node_is_shown_and_judged),
        cmocka_unit_test(an_interactive_job_is_known_by_any_word_of_its_name),
        cmocka_unit_test(a_step_with_its_own_cpus_per_task_needs_them_for_every_task),
        cmocka_unit_test(more_cpus_for_a_gpu_job_leave_its_tasks_alone),
        cmocka_unit_test(a_shorter_time_leaves_room_for_a_warning_signal_and_the_least_time),
        cmocka_unit_test(the_command_line_overrides_the_script),
        cmocka_unit_test(threads_and_tasks),
        cmocka_unit_test(a_parallel_step_between_serial_ones_keeps_its_cpus),
        cmocka_unit_test(memory_is_sized_for_the_fullest_node),
        cmocka_unit_test(a_killed_run_only_goes_up_unless_it_looks_hung),
        cmocka_unit_test(advice_suits_the_largest_task_and_run),
        cmocka_unit_test(another_run_of_the_name_never_supplies_the_figure_for_a_cut),
        cmocka_unit_test(the_partition_limits_and_prices_the_advice),
        cmocka_unit_test_teardown(time_stays_within_the_limits_of_qos_and_account, forget_site),
        cmocka_unit_test_teardown(memory_stays_within_the_limits_of_qos_and_account, forget_site),
        cmocka_unit_test_teardown(nothing_is_cut_below_the_minimum_of_a_qos, forget_site),
        cmocka_unit_test_teardown(a_workflow_gets_resources_within_the_limits, forget_site),
        cmocka_unit_test(rounding_keeps_the_margin_and_wastes_little),
        cmocka_unit_test(only_the_directives_change),
        cmocka_unit_test(the_diff_is_one_that_patch_takes),
    };
    return cmocka_run_group_tests(tests, NULL, close_sitting);
}
