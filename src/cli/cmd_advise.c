#include "cli/report.h"
#include "script/sbatch_variables.h"
#include "script/script_edit.h"
#include "show/draw/diff.h"
#include "show/export/job_set_json.h"
#include "show/pages/job_page.h"
#include "show/pages/job_set_page.h"
#include "source/script_file.h"
#include "util/str.h"

#include <errno.h>
#include <unistd.h>

struct patch {
    struct report report;
    char *script, *path; /* NULL until one is found */
    char *edited;
    bool is_overridden; /* in part, by SBATCH_* variables */
    struct page words;  /* for stderr, since stdout is for patch */
    struct strings options;
    struct sizing sizing; /* of the last component */
};

static int read_script(struct patch *patch, const char *path)
{
    struct buf text = {0};
    int error = buf_read_file(&text, path, MAX_SCRIPT);
    bool is_script = strlen(buf_str(&text)) == text.len && str_starts(buf_str(&text), "#!");
    patch->script = buf_take(&text);
    patch->path = xstrdup(path);
    if (error)
        return cli_fail(_("Cannot read %s: %s."), path, strerror(error));
    return is_script ? EXIT_DONE
                     : cli_fail(_("%s is not a batch script: it must be text that starts with #!."), path);
}

/* patch takes neither an absolute name nor, without -p0, one with directories. */
static char *name_for_patch(const char *path)
{
    char *here = getcwd(NULL, 0);
    size_t len = here ? strlen(here) : 0;
    if (len && strncmp(path, here, len) == 0 && path[len] == '/')
        path += len + 1;
    free(here);
    while (str_starts(path, "./"))
        path += 2;
    return xstrdup(path);
}

static bool has_own_directives(const struct job *component)
{
    struct submission submission;
    submission_of(component, component->script, &submission);
    return submission.has_directives;
}

/* A line that a variable overrides would change nothing, so it is taken out of VALUES. */
static void leave_to_variables(int64_t *values)
{
    struct submit_line line;
    sbatch_line_of_variables(&line, environ);
    VEC_EACH (given, &line.options)
        for (enum sized_option option = 0; option < SIZED_COUNT; option++) {
            const char *name = sized_option_names[option];
            if (!values[option] || given->fault ||
                !sbatch_options_clash(given->option, sbatch_option_named(name, UNKNOWN)))
                continue;
            cli_warn(
                _("An SBATCH_* variable overrides the script with %s. Make it give --%s=%s, or unset it."),
                given->word, name, sizing_value(option, values[option]).text);
            values[option] = 0;
        }
    submit_line_free(&line);
}

static void advise_on(struct patch *patch, uint32_t index)
{
    const struct report *report = &patch->report;

    struct job_facts facts;
    job_set_facts(&report->analysis->set, index, &facts);
    const struct job *job = facts.job;
    char stem[STEM_SIZE];
    if (job->ran_again)
        return;
    analysis_size(report->analysis, index, &facts, &patch->sizing);
    sizing_options(&patch->sizing, &patch->options);
    if (!patch->script && job->script && !job_name_stem(job->name, stem)) {
        patch->script = xstrdup(job->script);
        patch->path = xstrdup(job->script_path);
    }
    if (!patch->script || job_name_stem(job->name, stem)) {
        job_page_advice(&patch->words, &facts, &patch->sizing);
        if (sizing_changes(&patch->sizing) && !job_name_stem(job->name, stem))
            page_wrapf(&patch->words, STYLE_INFO,
                       _("Its script was not found. For a patch, name it: sjtop advise %s SCRIPT"), job->id);
        if (patch->words.lines.len)
            return;
    } else if (job->key.kind != ID_HET || has_own_directives(job)) {
        int64_t values[SIZED_COUNT];
        memcpy(values, patch->sizing.values, sizeof values);
        leave_to_variables(values);
        patch->is_overridden |= memcmp(values, patch->sizing.values, sizeof values) != 0;
        char *edited = script_apply(patch->edited ? patch->edited : patch->script,
                                    job->key.kind == ID_HET ? (int)job->key.index : 0, values);
        free(patch->edited);
        patch->edited = edited;
    }
    job_page_reasons(&patch->words, job, &patch->sizing);
}

/* A script is its author's text, and may hold anything. */
static void print_diff(const struct invocation *call, const char *diff)
{
    if (!isatty(STDOUT_FILENO)) {
        fputs(diff, stdout);
        return;
    }
    struct page page;
    struct strings lines = {0};
    cli_page(call, &page);
    strings_split(&lines, diff, "\n");
    VEC_EACH (line, &lines) {
        enum style removed = **line == '-' ? STYLE_CRITICAL : STYLE_PLAIN;
        page_put(&page, **line == '+' ? STYLE_GOOD : removed, *line);
        page_newline(&page);
    }
    strings_free(&lines);
    cli_print(call, &page);
}

static void print_patch(struct patch *patch)
{
    const struct invocation *call = patch->report.call;
    struct buf diff = {0};
    char *name = name_for_patch(str_or(patch->path, ""));
    if (patch->edited)
        diff_write(&diff, name, patch->script, patch->edited);
    if (call->json) {
        struct json json = json_begin(stdout);
        json_string(&json, "id", patch->report.ids);
        json_string(&json, "script", patch->path);
        strings_json(&json, "advice", &patch->options);
        sizing_json_keys(&json, &patch->sizing);
        json_string(&json, "diff", diff.data);
        json_end_object(&json);
    } else if (diff.len) {
        print_diff(call, diff.data);
        fflush(stdout);
        if (strchr(name, '/'))
            page_wrapf(&patch->words, STYLE_DIM, _("To apply it, pipe this command to: patch %s"), name);
        page_print(&patch->words, stderr, false);
    } else if (patch->options.len && !patch->edited) {
        page_print(&patch->words, stdout, call->color);
    } else if (!patch->is_overridden) {
        if (patch->options.len)
            cli_warn(_("%s already asks for what job %s needs."), name, patch->report.ids);
        else
            cli_warn(_("There is no change to advise for job %s."), patch->report.ids);
        if (!patch->options.len || patch->sizing.notes & NOTE_BIT(COMMAND_LINE))
            page_print(&patch->words, stderr, false);
    }
    free(name);
    buf_free(&diff);
}

static int advise(struct patch *patch)
{
    struct report *report = &patch->report;
    struct job_set_rows rows;

    job_set_rows_of(&report->analysis->set, &rows);
    for (size_t i = rows.len; i-- > 0;) {
        const struct group *group = job_set_fold(&report->analysis->set, rows.at[i]);
        advise_on(patch, group ? group->example : rows.at[i]);
    }
    VEC_FREE(&rows);
    print_patch(patch);
    return EXIT_DONE;
}

static int run(struct invocation *call)
{
    struct patch patch = {.report = {.call = call}};
    cli_page(call, &patch.words);
    patch.words.verbose = true; /* whoever asks for a patch wants its reasons */
    int status = report_choose(&patch.report, 1);
    if (status == EXIT_DONE && strchr(patch.report.ids, ','))
        status = cli_misuse(_("advise takes one job."));
    if (status == EXIT_DONE && call->arguments.len > 1)
        status = read_script(&patch, call->arguments.at[1]);
    if (status == EXIT_DONE)
        status = report_fetch(&patch.report, DEPTH_ALWAYS, patch.script);
    if (status == EXIT_DONE)
        status = patch.report.incomplete ? EXIT_FAILED : advise(&patch);
    report_free(&patch.report);
    page_free(&patch.words);
    strings_free(&patch.options);
    free(patch.script);
    free(patch.path);
    free(patch.edited);
    return status;
}

const struct command command_advise = {
    .name = "advise",
    .usage = N_("JOB [SCRIPT]"),
    .summary = N_("a unified diff that right-sizes the batch script"),
    .min_arguments = 1,
    .max_arguments = 2,
    .run = run,
};
