/* Forecasts, the tally, what a script would cost, and billing limits on advice. */
#include <time.h>

#include "accounting.h"
#include "judge/sizing/size_limits.h"
#include "judge/usage/balance.h"
#include "judge/usage/savings.h"
#include "judge/usage/script_cost.h"
#include "site_fixture.h"
#include "util/intern.h"

static int64_t at(const char *text)
{
    return parse_time(text);
}

static void set(enum site_part part, const char *text)
{
    site_read(&sitting.site, part, text, "ada");
}

static int start(void **state)
{
    (void)state;
    given(HEAD "\n");
    site_fixture(&sitting.site);
    return 0;
}

static int finish(void **state)
{
    site_free(&sitting.site);
    sitting.site = (struct site){0};
    return close_sitting(state);
}

/* Slurm's own way: every five minutes it lets the use decay, and adds what was spent. */
static double days_in_steps(double limit, double used, double each_day, double half_life_days)
{
    int steps = 0;
    for (; used < limit; steps++)
        used = used * pow(0.5, 1 / 288.0 / half_life_days) + each_day / 288;
    return steps / 288.0;
}

TEST(a_budget_runs_out_as_slurm_would_count_it)
{
    struct decay weekly = {7 * DAY, UNKNOWN, UNKNOWN};
    struct forecast forecast = forecast_of(1000, 400, 120.0 / DAY, &weekly, 0);
    assert_near((double)forecast.runs_out / DAY, days_in_steps(1000, 400, 120, 7));
    assert_int_equal(forecast_of(1000, 400, 99.0 / DAY, &weekly, 0).outlook, FORECAST_DECAYS);
    assert_int_equal(forecast_of(1000, 400, 0, &weekly, 0).outlook, FORECAST_IDLE);
    assert_int_equal(forecast_of(1000, 400, NAN, &weekly, 0).outlook, FORECAST_UNKNOWN);
    assert_int_equal(forecast_of(1000, 1000, NAN, &weekly, 0).outlook, FORECAST_SPENT);
    struct decay reset = {0, 0, 10 * DAY};
    assert_in_range(forecast_of(1000, 400, 100.0 / DAY, &reset, 0).runs_out, 6 * DAY - 1, 6 * DAY);
    assert_int_equal(forecast_of(1000, 400, 50.0 / DAY, &reset, 0).outlook, FORECAST_RESET);
}

TEST(resets_fall_where_slurm_puts_them)
{
    static const char *const periods[][3] = {
        {"DAILY", "2025-11-19", "2025-11-20"},   {"WEEKLY", "2025-11-16", "2025-11-23"},
        {"MONTHLY", "2025-11-01", "2025-12-01"}, {"QUARTERLY", "2025-10-01", "2026-01-01"},
        {"YEARLY", "2025-01-01", "2026-01-01"},  {"NONE", "", ""}};
    for (size_t i = 0; i < COUNT_OF(periods); i++) {
        buf_truncate(&sitting.text, 0);
        buf_printf(&sitting.text, "PriorityDecayHalfLife = 14-00:00:00\nPriorityUsageResetPeriod = %s\n",
                   periods[i][0]);
        set(SITE_CONFIG, sitting.text.data);
        struct decay decay = decay_of(&sitting.site, NULL, at("2025-11-19T13:00"));
        assert_int_equal(decay.last_reset, at(periods[i][1]));
        assert_int_equal(decay.next_reset, at(periods[i][2]));
        assert_near(decay.half_life_s, 14 * DAY);
    }
    set(SITE_QOS_RULES, "grant|DenyOnLimit,NoDecay|1|\n");
    assert_true(decay_of(&sitting.site, "grant", 0).half_life_s == 0);
    assert_true(isnan(decay_of(&sitting.site, "unheard-of", 0).half_life_s));
}

TEST(hidden_jobs_leave_the_pace_since_the_reset)
{
    struct balances balances = {0};
    set(SITE_CONFIG, "PriorityDecayHalfLife = 00:00:00\nPriorityUsageResetPeriod = MONTHLY\n");
    balances_of_user(&balances, &sitting.site, NULL, "ada", NULL);
    assert_int_equal(balances.len, 1);
    balance_forecast(balances.at, &sitting.site, false, at("2025-06-08"));
    assert_near(balances.at->pace * DAY, 10);
    assert_int_equal(balances.at->forecast.outlook, FORECAST_RESET);
    balances_free(&balances);
}

TEST(a_partitions_qos_binds_those_who_may_use_it)
{
    struct balances balances = {0};
    struct queue_info no_grants = {.known = 1U << QUEUE_INFO_GRANTS};
    struct jobs queue = {0};
    set(SITE_PARTITIONS, "PartitionName=a QoS=open\nPartitionName=b QoS=shut AllowAccounts=other\n");
    set(SITE_LIMITS, "ClusterName=c Account=lab UserName=ada(1)\nQOS=open(1)\n "
                     "GrpWall=100(10.50)\nQOS=shut(2)\n GrpWall=5(0.00)\n");
    balances_of_user(&balances, &sitting.site, &no_grants, "ada", NULL);
    assert_int_equal(balances.len, 1);
    given("JobID|State|Partition|Timelimit|Elapsed\n1_[1-3]|PENDING|a,b|00:10:00|00:00:00\n2|RUNNING|a|00:30:"
          "00|00:05:00\n3|PENDING|b|00:10:00|00:00:00\n");
    for (size_t i = 0; i < 3; i++)
        jobs_add(&queue, job_copy(job_store_get(&sitting.store, i)));
    balance_commit(balances.at, &sitting.site, &queue);
    assert_int_equal(balances.at->owner, OWNER_PARTITION_QOS);
    assert_near(balance_left(balances.at), 100 - 10 - 30 - 25);
    jobs_free(&queue);
    balances_free(&balances);
}

TEST(a_job_is_split_at_mondays_and_at_the_edges)
{
    given("JobID|User|Account|State|Start|End|Elapsed|AllocTRES\n"
          "1|ada|lab|TIMEOUT|2025-06-03T00:00:00|2025-06-10T00:00:00|7-00:00:00|billing=3,cpu=2,node=1\n"
          "2|bob|lab|COMPLETED|2025-06-05T00:00:00|2025-06-05T10:00:00|04:00:00|billing=1,cpu=1,node=1\n"
          "3|bob|lab|RUNNING|2025-06-19T00:00:00|Unknown|2-00:00:00|billing=1,cpu=1,node=1\n"
          "4|eve|lab|COMPLETED|2025-06-03T00:00:00|2025-06-04T00:00:00|1-00:00:00|billing=1,cpu=1,node=1\n");
    struct tally tally;
    tally_init(&tally, at("2025-06-04"), at("2025-06-20"));
    for (size_t i = 0; i < 4; i++) {
        job_at(i);
        tally_add(&tally, &sitting.facts, at("2025-06-21"));
    }
    tally_end(&tally);
    assert_int_equal(tally.members.len, 2);
    const struct usage_member *ada = tally.members.at[0];
    const struct usage_member *bob = tally.members.at[1];
    assert_int_equal(ada->weeks.at[1].start, at("2025-06-09"));
    assert_near(ada->weeks.at[0].sums.failed_billing_s / DAY, 15);
    assert_near(ada->weeks.at[1].sums.cpu.reserved / DAY, 2);
    assert_int_equal(ada->weeks.at[0].sums.jobs, 0);
    assert_near(bob->sums.cpu.reserved / HOUR, 4 + 24); /* it was suspended for six hours */
    assert_near(bob->sums.billing_s / HOUR, 10 + 24);
    assert_true(isnan(spending_used(&bob->sums.cpu)));
    tally_free(&tally);
}

TEST(the_dearest_waste_outlasts_many_names)
{
    given("JobID|JobName|User|State|Elapsed|Timelimit|AllocTRES|TotalCPU|TRESUsageInTot\n"
          "1|net|ada|COMPLETED|10:00:00|12:00:00|billing=10,cpu=1,gres/gpu=1,mem=1G,node=1|01:00:00|\n"
          "1.batch|batch||COMPLETED|10:00:00||cpu=1,gres/gpu=1,mem=1G,node=1|01:00:00|cpu=01:00:00,gres/"
          "gpumem=1G,gres/gpuutil=10\n"
          "2|x|ada|FAILED|00:01:00|12:00:00|billing=1,cpu=1,node=1|00:01:00|\n");
    struct savings savings = {0};
    for (int i = 0; i < 12000; i++) {
        job_at(i > 0);
        struct job *job = job_copy(job_store_get(&sitting.store, i > 0));
        if (i)
            intern_set(&job->name,
                       (char[]){(char)('a' + i % 26), (char)('a' + i / 26 % 26), (char)('a' + i / 676), 0});
        sitting.facts.job = job;
        savings_add(&savings, job, &sitting.facts,
                    &(struct usage_sums){.billing_s = i ? 60 : 100 * HOUR, .failed_jobs = i > 0});
        assert_true(savings.names.len <= 5000);
    }
    savings_end(&savings, NULL, &sitting.config);
    /* A failed minute is under a hundredth of that, so none is listed beside it. */
    assert_int_equal(savings.best.len, 1);
    assert_int_equal(savings.best.at->kind, SAVING_GPUS);
    assert_near(savings.best.at->billing_s / HOUR, 90);
    savings_free(&savings);
}

static struct job_cost cost_of(const char *options, const char *found)
{
    char *script = xasprintf("#!/bin/sh\n#SBATCH %s\n", options);
    struct directives directives;
    struct findings findings = {0};
    directives_read(&directives, script, UNKNOWN);
    struct job_cost cost =
        script_cost(&directives, &(struct cost_setup){.site = &sitting.site, .user = "ada"}, &findings);
    assert_string_equal(spell(&findings), found);
    directives_free(&directives);
    free(script);
    return cost;
}

TEST(a_script_costs_what_slurm_would_grant)
{
    assert_near(cost_of("-c3 --mem=8G -G1 -t60 -a1-10", "").billing_s / HOUR, 10 * (4 + 2 + 10));
    assert_near(cost_of("-c2 --mem=8G", "").cpu_s / HOUR, 2 * 48);
    assert_near(cost_of("-p short -t30", "").cpu_s / HOUR, 15);
    assert_near(cost_of("-p short,main -t30 -c2 --mem=0", "").billing_s / HOUR, 15);
    assert_true(isnan(cost_of("-t0", "").cpu_s));
    assert_true(isnan(cost_of("-M other -t10 -a1-9999", "").billing_s));
    cost_of("-c8 --mem=8G -t4993", "");
    cost_of("-c8 --mem=8G -t4994", "over-budget!!");
    cost_of("-c8 --mem=8G -t50 -a1-100", "over-budget!");
    set(SITE_LIMITS, "ClusterName=c Account=lab UserName=ada(1) DefAssoc=Yes\n GrpTRESMins=gres/gpu=10(10)\n "
                     "MaxWallPJ=120\n");
    assert_near(cost_of("-c2", "").cpu_s / HOUR, 4);
    cost_of("-G1 -t0", "over-budget!!");
}

TEST(a_resubmission_costs_what_its_command_asks_for)
{
    struct job *job = job_new("7");
    struct strings command = {0};
    intern_set(&job->script, "#!/bin/sh\n#SBATCH -c2 --mem=40G -t60 -a1-100\n");
    strings_add_all(&command, "sbatch", "--job-name=a b", "--array=3,4", "--mem-per-cpu=2G", "job.sh", "-t",
                    NULL);
    assert_near(script_cost_again(job, &command, &sitting.site).billing_s / HOUR, 2 * 3);
    strings_free(&command);
    job_free(job);
}

/* A CPU is billed as 1, and so is 4 GiB. The job had 8 CPUs and 16 GiB. */
static struct size_limits allowed_under(const char *limit, int32_t cpus, int64_t gib)
{
    char *text = xasprintf("ClusterName=c Account=lab UserName=ada(1)\n %s\n", limit);
    struct size_limits allowed;
    set(SITE_LIMITS, text);
    given("JobID|User|Account|Partition|State|AllocTRES\n1|ada|lab|main|COMPLETED|billing=12,cpu=8,mem=16G,"
          "node=1\n");
    size_limits_of(job_at(0), &sitting.site, &(struct shape){1, cpus, gib * GIB, HOUR}, &allowed);
    free(text);
    return allowed;
}

TEST(billing_limits_bound_advice)
{
    struct size_limits allowed = allowed_under("MaxTRESPJ=billing=15", 8, 16);
    assert_int_equal(allowed.node_bytes, 32 * GIB - MIB);
    assert_int_equal(allowed.node_cpus, 10);
    assert_int_equal(allowed_under("GrpTRES=billing=15(0)", 2, 16).node_bytes, 56 * GIB - MIB);
    assert_int_equal(allowed_under("MinTRESPJ=billing=10", 8, 16).min_cpus, 6);
    assert_int_equal(allowed_under("MinTRESPJ=billing=10", 8, 16).min_bytes, 8 * GIB);
    assert_int_equal(allowed_under("MaxTRESMinsPJ=billing=1200", 8, 48).limit_s, HOUR);
}

int main(void)
{
    setenv("TZ", "UTC", 1);
    tzset();
#define CASE(name) cmocka_unit_test_setup_teardown(name, start, finish)
    const struct CMUnitTest tests[] = {
        CASE(a_budget_runs_out_as_slurm_would_count_it),
        CASE(resets_fall_where_slurm_puts_them),
        CASE(hidden_jobs_leave_the_pace_since_the_reset),
        CASE(a_partitions_qos_binds_those_who_may_use_it),
        CASE(a_job_is_split_at_mondays_and_at_the_edges),
        CASE(the_dearest_waste_outlasts_many_names),
        CASE(a_script_costs_what_slurm_would_grant),
        CASE(a_resubmission_costs_what_its_command_asks_for),
        CASE(billing_limits_bound_advice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
