#include "cli/report.h"
#include "script/script_edit.h"
#include "show/draw/diff.h"
#include "show/export/job_set_json.h"
#include "show/pages/job_page.h"
#include "show/pages/job_set_page.h"
#include "util/str.h"

#include <errno.h>
#include <unistd.h>

struct counsel {
    struct report report;
    char *script, *path; /* NULL until one is found */
    char *edited;
    struct page words; /* for stderr, since stdout is for patch */
    struct strings options;
    struct sizing sizing; /* of the last component */
};

static int read_script(struct counsel *counsel, const char *path)
{
    struct buf text = {0};
    int error = buf_read_file(&text, path, EVIDENCE_LONGEST_SCRIPT);
    bool is_script = strlen(buf_str(&text)) == text.len && str_starts(buf_str(&text), "#!");
    counsel->script = buf_take(&text);
    counsel->path = xstrdup(path);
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

static void advise_on(struct counsel *counsel, uint32_t index)
{
    const struct report *report = &counsel->report;
    const struct evidence *evidence = report_evidence(report, index);
    struct job_facts facts;
    job_set_facts(&report->set, index, &facts);
    const struct job *job = facts.job;
    char stem[STEM_SIZE];
    if (job->ran_again)
        return;
    report_size(report, index, &facts, &counsel->sizing);
    sizing_options(&counsel->sizing, &counsel->options);
    if (!counsel->script && evidence && evidence->script && !job_name_stem(job->name, stem)) {
        counsel->script = xstrdup(evidence->script);
        counsel->path = xstrdup(evidence->script_path);
    }
    if (!counsel->script || job_name_stem(job->name, stem)) {
        job_page_advice(&counsel->words, &facts, &counsel->sizing);
        if (sizing_changes(&counsel->sizing) && !job_name_stem(job->name, stem))
            page_wrapf(&counsel->words, STYLE_INFO,
                       _("Its script was not found. For a patch, name it: sjtop advise %s SCRIPT"), job->id);
        if (counsel->words.lines.len)
            return;
    } else if (job->key.kind != ID_HET || (evidence && evidence->submission.has_directives)) {
        char *edited =
            script_apply(counsel->edited ? counsel->edited : counsel->script,
                         job->key.kind == ID_HET ? (int)job->key.index : 0, counsel->sizing.values);
        free(counsel->edited);
        counsel->edited = edited;
    }
    job_page_reasons(&counsel->words, job, &counsel->sizing);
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

static void print_counsel(struct counsel *counsel)
{
    const struct invocation *call = counsel->report.call;
    struct buf diff = {0};
    char *name = name_for_patch(str_or(counsel->path, ""));
    if (counsel->edited)
        diff_write(&diff, name, counsel->script, counsel->edited);
    if (call->json) {
        struct json json = json_begin(stdout);
        json_string(&json, "id", counsel->report.ids);
        json_string(&json, "script", counsel->path);
        strings_json(&json, "advice", &counsel->options);
        sizing_json_keys(&json, &counsel->sizing);
        json_string(&json, "diff", diff.data);
        json_end_object(&json);
    } else if (diff.len) {
        print_diff(call, diff.data);
        fflush(stdout);
        if (strchr(name, '/'))
            page_wrapf(&counsel->words, STYLE_DIM, _("To apply it, pipe this command to: patch %s"), name);
        page_print(&counsel->words, stderr, false);
    } else if (counsel->options.len && !counsel->edited) {
        page_print(&counsel->words, stdout, call->color);
    } else {
        if (counsel->options.len)
            cli_warn(_("%s already asks for what job %s needs."), name, counsel->report.ids);
        else
            cli_warn(_("There is no change to advise for job %s."), counsel->report.ids);
        if (!counsel->options.len || counsel->sizing.notes & NOTE_BIT(COMMAND_LINE))
            page_print(&counsel->words, stderr, false);
    }
    free(name);
    buf_free(&diff);
}

static int give_counsel(struct counsel *counsel)
{
    struct report *report = &counsel->report;
    struct job_set_rows rows;
    report_gather(report, counsel->script, true);
    job_set_rows_of(&report->set, &rows);
    for (size_t i = rows.len; i-- > 0;) {
        const struct group *group = job_set_fold(&report->set, rows.at[i]);
        advise_on(counsel, group ? group->example : rows.at[i]);
    }
    VEC_FREE(&rows);
    print_counsel(counsel);
    return EXIT_DONE;
}

static int run(struct invocation *call)
{
    struct counsel counsel = {.report = {.call = call}};
    cli_page(call, &counsel.words);
    int status = report_choose(&counsel.report, 1);
    if (status == EXIT_DONE && strchr(counsel.report.ids, ','))
        status = cli_misuse(_("advise takes one job."));
    if (status == EXIT_DONE && call->arguments.len > 1)
        status = read_script(&counsel, call->arguments.at[1]);
    if (status == EXIT_DONE)
        status = report_fetch_jobs(&counsel.report);
    if (status == EXIT_DONE)
        status = counsel.report.incomplete ? EXIT_FAILED : give_counsel(&counsel);
    report_free(&counsel.report);
    page_free(&counsel.words);
    strings_free(&counsel.options);
    free(counsel.script);
    free(counsel.path);
    free(counsel.edited);
    return status;
}

const struct command command_advise = {
    .name = "advise",
    .usage = N_("JOB [SCRIPT]"),
    .summary = N_("a unified diff that right-sizes the batch script"),
    .least_arguments = 1,
    .most_arguments = 2,
    .run = run,
};
