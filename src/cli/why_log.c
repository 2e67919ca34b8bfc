#include "cli/why_log.h"

#include "analysis/job_log.h"
#include "show/export/cause_json.h"
#include "show/pages/cause_page.h"
#include "source/logs/log_read.h"
#include "source/script_file.h"
#include "util/i18n.h"
#include "util/str.h"

static void print(const struct invocation *call, const struct log_excerpt *excerpt, const char *script)
{
    struct log_verdict *log = job_log_named(excerpt, script, &call->config);
    if (call->json) {
        struct json json = json_begin(stdout);
        cause_json(&json, log->cause);
        json_string(&json, "no_cause", log->no_cause);
        json_end_object(&json);
    } else {
        struct page page;
        cli_page(call, &page);
        cause_page(&page, log->cause, log->no_cause);
        cli_print(call, &page);
    }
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
