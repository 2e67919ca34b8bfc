/* Seeded properties of the reader of saved output, and of the advice on what it read. */
#include "accounting.h"

#include <ctype.h>
#include <stdio.h>

enum { ROUNDS = 400, JOBS = 5, COLUMNS = 11, WIDTH = 14 };
enum { AT_ID, AT_NAME, AT_STATE, AT_CPUS, AT_NODES, AT_TASKS, AT_ELAPSED, AT_LIMIT, AT_CPU, AT_MEM, AT_RSS };

static uint64_t seed;

static int pick(int below)
{
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return (int)((seed >> 33) % (uint64_t)below);
}

struct truth {
    int cpus, nodes, tasks, elapsed_s, limit_s, cpu_s, mem_mib, task_mib;
    const char *state;
    struct label rows[2][COLUMNS];
};

PRINTF_LIKE(2, 3) static void set(struct label *cell, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(cell->text, sizeof cell->text, format, args);
    va_end(args);
}

static void invent(struct truth *job, int number, const char *delimiter)
{
    static const char *const states[] = {"COMPLETED", "COMPLETED", "COMPLETED",
                                         "FAILED",    "TIMEOUT",   "OUT_OF_MEMORY"};
    *job = (struct truth){
        .nodes = 1 + pick(3), .elapsed_s = 600 + pick(90000), .state = states[pick(COUNT_OF(states))]};
    job->tasks = job->nodes * (1 + pick(4));
    job->cpus = job->tasks * (1 + pick(8));
    job->limit_s = (job->elapsed_s / 60 + 1) * 60 * (1 + pick(6));
    job->cpu_s = 1 + pick(job->elapsed_s * job->cpus);
    job->task_mib = 1 + pick(9000);
    job->mem_mib = job->task_mib * job->tasks * (1 + pick(6));
    for (int step = 0; step < 2; step++) {
        struct label *row = job->rows[step];
        set(&row[AT_ID], "%d%s", 100 + number, step ? ".0" : "");
        set(&row[AT_NAME], "%c%s y", 'a' + number, pick(3) ? "" : delimiter);
        set(&row[AT_STATE], "%s", job->state);
        set(&row[AT_CPUS], "%d", job->cpus);
        set(&row[AT_NODES], "%d", job->nodes);
        row[AT_ELAPSED] = format_clock(job->elapsed_s);
        row[AT_CPU] = format_clock(job->cpu_s);
    }
    job->rows[0][AT_LIMIT] = format_clock(job->limit_s);
    set(&job->rows[0][AT_MEM], "%dM", job->mem_mib);
    set(&job->rows[1][AT_TASKS], "%d", job->tasks);
    set(&job->rows[1][AT_RSS], pick(2) ? "%dK" : "%d.00K", job->task_mib * 1024);
}

struct manner {
    const char *delimiter; /* empty for fixed widths */
    const char *line_end;
    bool quoted, trailing;
    int order[COLUMNS];
};

static void put_row(struct buf *out, const struct manner *manner, const struct label *cells)
{
    for (int i = 0; i < COLUMNS; i++) {
        const char *text = cells[manner->order[i]].text;
        if (!*manner->delimiter)
            buf_printf(out, "%*s ", WIDTH, text);
        else
            buf_printf(out, manner->quoted ? "\"%s\"%s" : "%s%s", text,
                       i + 1 < COLUMNS || manner->trailing ? manner->delimiter : "");
    }
    buf_puts(out, manner->line_end);
}

static char *write_table(struct truth *jobs)
{
    static const char *const delimiters[] = {"|", ",", ";", "\t", "@@", ""};
    struct manner manner = {
        delimiters[pick(COUNT_OF(delimiters))], pick(2) ? "\n" : "\r\n", !pick(3), !pick(3), {0}};
    struct label titles[COLUMNS];
    struct label rules[COLUMNS];
    struct strings names = {0};
    strings_split(&names, HEAD, "|");
    for (int i = 0; i < COLUMNS; i++) {
        int other = pick(i + 1);
        manner.order[i] = manner.order[other];
        manner.order[other] = i;
        set(&titles[i], "%s", names.at[i]);
        for (char *at = titles[i].text; *at; at++)
            *at = (char)(pick(2) ? toupper(*at) : tolower(*at));
        set(&rules[i], "%.*s", WIDTH, "--------------------");
    }
    strings_free(&names);
    struct buf out = {0};
    buf_puts(&out, pick(2) ? "" : "\xEF\xBB\xBF");
    if (pick(2))
        buf_printf(&out, "$ sacct --format=JobID,State%s", manner.line_end);
    put_row(&out, &manner, titles);
    if (!*manner.delimiter)
        put_row(&out, &manner, rules);
    for (int i = 0; i < JOBS; i++) {
        invent(&jobs[i], i, manner.delimiter);
        put_row(&out, &manner, jobs[i].rows[0]);
        buf_puts(&out, pick(5) ? "" : manner.line_end);
        put_row(&out, &manner, jobs[i].rows[1]);
    }
    return buf_take(&out);
}

TEST(any_manner_of_writing_gives_the_true_figures)
{
    for (int round = 0; round < ROUNDS; round++) {
        struct truth jobs[JOBS];
        seed = (uint64_t)round;
        char *text = write_table(jobs);
        read_in_pieces(text, 1 + (size_t)pick(300));
        if (sitting.outcome.problem_count || sitting.store.len != JOBS)
            fail_msg("seed %d: %s\n%s", round,
                     sitting.outcome.problem_count ? sitting.outcome.problems.at[0] : "", text);
        for (size_t i = 0; i < JOBS; i++) {
            assert_string_equal(job_at(i)->name, jobs[i].rows[0][AT_NAME].text);
            assert_near(figures_at(i)->cpu_pct, 100.0 * jobs[i].cpu_s / jobs[i].cpus / jobs[i].elapsed_s);
            assert_near(figures_at(i)->mem_pct, 100.0 * jobs[i].task_mib * jobs[i].tasks / jobs[i].mem_mib);
            assert_near(figures_at(i)->time_pct, 100.0 * jobs[i].elapsed_s / jobs[i].limit_s);
        }
        free(text);
    }
}

TEST(advice_always_covers_what_was_used_and_never_cuts_a_broken_run)
{
    for (int round = 0; round < ROUNDS; round++) {
        struct truth jobs[JOBS];
        seed = (uint64_t)round;
        char *text = write_table(jobs);
        given(text);
        free(text);
        for (size_t i = 0; i < JOBS; i++) {
            const struct truth *job = &jobs[i];
            const struct shape *after = &sitting.sizing.after;
            advice_at(i, NULL);
            assert_true(after->mem_bytes >= (int64_t)job->task_mib * job->tasks * MIB);
            assert_true(after->limit_s >= job->elapsed_s);
            assert_true(after->cpus * 1.11 * job->elapsed_s >= job->cpu_s);
            if (!str_eq(job->state, "COMPLETED"))
                assert_true(after->cpus == job->cpus && after->mem_bytes >= job->mem_mib * MIB &&
                            after->limit_s >= job->limit_s);
        }
    }
}

TEST(a_file_cut_anywhere_loses_no_job_in_silence)
{
    for (int round = 0; round < ROUNDS; round++) {
        struct truth jobs[JOBS];
        seed = (uint64_t)round;
        char *text = write_table(jobs);
        text[pick((int)strlen(text))] = '\0';
        size_t begun = 0;
        for (size_t i = 0; i < JOBS; i++)
            begun += strstr(text, jobs[i].rows[0][AT_MEM].text) != NULL;
        read_text(text);
        const struct saved_outcome *outcome = &sitting.outcome;
        if (sitting.store.len < begun && !outcome->problem_count && !outcome->remarks.len)
            fail_msg("seed %d:\n%s", round, text);
        free(text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_manner_of_writing_gives_the_true_figures),
        cmocka_unit_test(advice_always_covers_what_was_used_and_never_cuts_a_broken_run),
        cmocka_unit_test(a_file_cut_anywhere_loses_no_job_in_silence),
    };
    return cmocka_run_group_tests(tests, NULL, close_sitting);
}
