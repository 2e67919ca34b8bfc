#include "cli/why_log.h"

#include "analysis/job_log.h"
#include "show/draw/plot.h"
#include "show/draw/widgets.h"
#include "show/export/cause_json.h"
#include "show/export/job_json.h"
#include "show/pages/cause_page.h"
#include "source/logs/log_read.h"
#include "source/script_file.h"
#include "util/i18n.h"
#include "util/str.h"

static void print(const struct invocation *call, const struct log_excerpt *excerpt, const char *script)
{
    struct log_verdict *log = job_log_named(excerpt, script, &call->config);
    const struct job_progress *progress = &log->progress->latest;
    struct findings findings = {0};
    verdict_of_log(log, &call->config, &findings);
    if (call->json) {
        struct json json = json_begin(stdout);
        cause_json(&json, log->cause);
        json_string(&json, "no_cause", log->no_cause);
        log_json_progress(&json, *progress->line ? progress : NULL, log->metrics);
        json_findings(&json, &findings);
        json_end_object(&json);
    } else {
        struct page page;
        cli_page(call, &page);
        if (log->cause)
            cause_page(&page, log->cause, &(struct cause_options){0});
        else
            cause_page_none(&page, log->no_cause, NULL);
        VEC_EACH (finding, &findings)
            widget_finding(&page, finding);
        if (!isnan(progress->pct))
            page_wrapf(&page, STYLE_PLAIN, _("The log shows %s of the work done."),
                       format_pct(floor(progress->pct)).text);
        plot_main_metrics(&page, log->metrics);
        cli_print(call, &page);
    }
    findings_free(&findings);
    log_verdict_free(log);
}

int why_log(const struct invocation *call)
{
    const char *log_path = cli_option(call, "log");
    const char *script_path = cli_option(call, "script");
    if (str_eq(log_path, "-") && str_eq(script_path, "-"))
        return cli_misuse(_("Only one of --log and --script can be standard input."));
    struct buf script = {0};
    struct log_excerpt excerpt = {0};
    int status = EXIT_DONE;
    int error = script_path ? buf_read_file(&script, str_eq(script_path, "-") ? "/dev/stdin" : script_path,
                                            MAX_SCRIPT)
                            : 0;
    if (!error)
        log_read_named(log_path, &excerpt);
    char *trouble = excerpt_file_trouble(&excerpt.out);
    if (error)
        status = cli_fail(_("Cannot read %s: %s."), script_path, strerror(error));
    else if (trouble && excerpt.out.status != EXCERPT_BINARY)
        status = cli_fail("%s", trouble);
    else
        print(call, &excerpt, script.data);
    free(trouble);
    log_excerpt_free(&excerpt);
    buf_free(&script);
    return status;
}
