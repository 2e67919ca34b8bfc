#include "judge/check/checker.h"
#include "judge/wording.h"
#include "model/log_name.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/units.h"

enum { MAX_DIRECTIVES = 2000 };

struct finding *checker_report(struct checker *checker, int line, const char *code, enum severity severity,
                               const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *message = xvasprintf(format, args);
    va_end(args);
    struct finding *finding = findings_add(checker->findings, code, severity, "%s", message);
    finding->line = MAX_OF(line, 1);
    free(message);
    return finding;
}

int checker_line(const struct checker *checker, const char *options)
{
    struct strings names = {0};
    strings_split(&names, options, " ");
    const struct directive *found = NULL;
    VEC_EACH (name, &names)
        found = found ? found : directives_find(&checker->directives, *name);
    strings_free(&names);
    return found ? found->line : 0;
}

char *checker_path(const struct checker *checker, const char *path)
{
    const char *directory = directives_value(&checker->directives, "chdir");
    return *path == '/' || str_empty(directory) ? xstrdup(path) : xasprintf("%s/%s", directory, path);
}

bool checker_may_get_more(const struct checker *checker)
{
    const struct resource_request *request = &checker->request;
    const struct site *site = checker->setup->site;
    const struct partition *partition = site_partition(site, request->partitions);
    if (request->exclusive || site_whole_nodes(site, partition) || checker_line(checker, "cpus-per-gpu"))
        return true;
    /* Where a site gives whole nodes, its scripts count nodes and leave the CPUs out. */
    return request->cpus_per_task <= 0 &&
           (request->gpus ||
            (!partition && checker_line(checker, "nodes") &&
             (checker->body.has_launcher || !checker_line(checker, "ntasks ntasks-per-node"))));
}

static int line_at(const char *script, const char *at)
{
    int line = 1;
    for (; script < at; script++)
        line += *script == '\n';
    return line;
}

/* Returns whether there is any point in reading on. */
static bool check_format(struct checker *checker, size_t len)
{
    const char *script = checker->script;
    const char *code = "script-format";
    if (strlen(script) < len) {
        checker_report(
            checker, line_at(script, script + strlen(script)), code, SEVERITY_CRITICAL, "%s",
            _("The file holds NUL bytes, so it is a program or UTF-16 text, and sbatch refuses it. "
              "Save it as UTF-8."));
        return false;
    }
    if (!script[strspn(script, " \t\r\n")]) {
        checker_report(checker, 1, code, SEVERITY_CRITICAL, "%s",
                       _("The script is empty, and sbatch refuses it."));
        return false;
    }
    if (checker->directives.len > MAX_DIRECTIVES) {
        checker_report(checker, 1, code, SEVERITY_WARNING,
                       _("The script has more than %d directives, too many for sjtop to check."),
                       MAX_DIRECTIVES);
        return false;
    }
    bool marked = str_after_bom(script) != script;
    if (marked)
        checker_report(
            checker, 1, code, SEVERITY_CRITICAL, "%s",
            _("The file begins with an invisible byte order mark, and sbatch refuses it. Save it as "
              "UTF-8 without BOM, or run dos2unix on it."));
    if (!str_starts(script + (marked ? 3 : 0), "#!"))
        checker_report(
            checker, 1, code, SEVERITY_CRITICAL, "%s",
            _("sbatch refuses a script that does not begin with #!. Make #!/bin/bash its first line."));
    const char *cr = strchr(script, '\r');
    if (strstr(script, "\r\n"))
        checker_report(
            checker, line_at(script, strstr(script, "\r\n")), code, SEVERITY_CRITICAL, "%s",
            _("Lines end in CRLF, as on Windows, and sbatch refuses that. Run dos2unix on the file."));
    else if (cr && !strchr(script, '\n')) {
        checker_report(checker, 1, code, SEVERITY_CRITICAL, "%s",
                       _("Lines end in CR alone, so the script is one long line. Run mac2unix on the file."));
        return false;
    }
    return true;
}

static void check_time(struct checker *checker)
{
    const struct job *job = checker->setup->job;
    const struct partition *partition =
        site_partition(checker->setup->site, job ? job->partition : checker->request.partitions);
    int64_t given = UNKNOWN;
    if (partition)
        given = partition->default_time_s > 0 ? partition->default_time_s : partition->max_time_s;
    /* With no directive of its own and another script inside, it is run to write jobs, and is none. */
    bool writes_jobs =
        !checker->directives.len && strstr(checker->script, "\n#!") && strstr(checker->script, "#SBATCH");
    if (checker_line(checker, "time") || writes_jobs || (job && (!partition || job->limit_s != given)))
        return;
    struct finding *finding =
        checker_report(checker, 0, "no-time", SEVERITY_WARNING, "%s", _("There is no --time."));
    if (given <= 0)
        finding_say(finding, "%s",
                    _("The job gets its partition's default, which is either short enough to end it "
                      "early or so long that it waits longer than it need."));
    else if (given == UNLIMITED)
        finding_say(finding,
                    _("In partition %s the job then has no limit, so it never fits a gap in the schedule."),
                    partition->name);
    else if (partition->default_time_s > 0)
        finding_say(finding, _("Partition %s ends the job after %s."), partition->name,
                    format_clock(given).text);
    else
        finding_say(finding,
                    _("The scheduler assumes the maximum of partition %s, %s, so the job fits fewer gaps "
                      "and waits longer."),
                    partition->name, format_clock(given).text);
    finding_say(finding, "%s", _("Add #SBATCH --time=HH:MM:SS."));
}

static char *expand_for(const struct checker *checker, const char *pattern, uint32_t task, bool *complete)
{
    struct log_values values = {.job_id = task ? 1000 + task : 0,
                                .array_id = task ? 1000 : 0,
                                .task = task ? (int64_t)task : UNKNOWN,
                                .restarts = 0,
                                .name = directives_value(&checker->directives, "job-name"),
                                .user = checker->setup->user};
    return log_name_expand(pattern, &values, complete);
}

static void check_clash(struct checker *checker, const struct directive *log)
{
    char *first = expand_for(checker, log->value, 1, NULL);
    char *second = expand_for(checker, log->value, 2, NULL);
    bool appends = str_starts(directives_value(&checker->directives, "open-mode"), "a");
    if (checker->request.array_tasks > 1 && str_eq(first, second) && !str_starts(first, "/dev/") &&
        strcasecmp(first, "none") != 0)
        checker_report(
            checker, log->line, "output-clash", appends ? SEVERITY_INFO : SEVERITY_WARNING,
            _("All %s tasks of the array write to the one file %s, over or between each other's lines. "
              "Put %%A_%%a in its name."),
            format_count(checker->request.array_tasks).text, log->value);
    free(first);
    free(second);
}

static void check_directory(struct checker *checker, const struct directive *log)
{
    const char *slash = strrchr(log->value, '/');
    if (!slash || slash == log->value || strchr(log->value, '$') || *log->value == '~')
        return;
    char *pattern = xstrndup(log->value, (size_t)(slash - log->value));
    bool complete = false;
    char *directory = expand_for(checker, pattern, 0, &complete);
    char *path = checker_path(checker, directory);
    char *first = expand_for(checker, pattern, 1, NULL);
    char *second = expand_for(checker, pattern, 2, NULL);
    bool is_new = !complete && (strstr(pattern, "%A") || strstr(pattern, "%j") || strstr(pattern, "%J"));
    bool by_task = !complete && !is_new && !str_eq(first, second);
    if (by_task) {
        const char *indexes = str_or(directives_value(&checker->directives, "array"), "");
        struct log_values values = {
            .array_id = 1, .task = strtol(indexes, NULL, 10), .user = checker->setup->user};
        char *of_first = log_name_expand(pattern, &values, &complete);
        free(path);
        path = checker_path(checker, of_first);
        free(of_first);
    }
    /* From 23.02 on slurmstepd makes the directories itself. */
    bool gets_made = site_version(checker->setup->site) >= 2302;
    enum severity severity =
        gets_made || site_version(checker->setup->site) <= 0 ? SEVERITY_INFO : SEVERITY_CRITICAL;
    const char *last_fixed = complete ? NULL : memrchr(pattern, '/', strcspn(pattern, "%"));
    if (last_fixed && last_fixed > pattern) { /* the part before the first pattern must exist too */
        char *fixed = xstrndup(pattern, (size_t)(last_fixed - pattern));
        free(path);
        path = checker_path(checker, fixed);
        free(fixed);
        complete = true;
    }
    struct finding *finding = NULL;
    if (is_new && !gets_made)
        finding =
            checker_report(checker, log->line, "output-dir-missing", severity,
                           _("The directory %s is named after the job's id, so it cannot exist when the job "
                             "starts. Move the id into the file's name."),
                           pattern);
    else if (complete && checker->setup->lacks && checker->setup->lacks(SOUGHT_DIRECTORY, path))
        finding = checker_report(checker, log->line, "output-dir-missing", severity,
                                 _("The directory %s does not exist. Make it before submitting."), path);
    if (finding)
        finding_say(finding, "%s",
                    gets_made ? _("This Slurm makes it itself, if it may.")
                              : _("Without it, Slurm before 23.02 fails the job at once and leaves no log."));
    free(pattern);
    free(directory);
    free(path);
    free(first);
    free(second);
}

static void check_logs(struct checker *checker)
{
    static const char *const names[] = {"output", "error"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const struct directive *log = directives_find(&checker->directives, names[i]);
        if (!log || (i && str_eq(log->value, directives_value(&checker->directives, names[0]))))
            continue;
        check_clash(checker, log);
        if (!check_is_submitted(checker->setup))
            check_directory(checker, log);
    }
}

static void check_mail(struct checker *checker)
{
    const struct directive *type = directives_find(&checker->directives, "mail-type");
    const struct directive *user = directives_find(&checker->directives, "mail-user");
    if (user && !type)
        checker_report(checker, user->line, "mail-incomplete", SEVERITY_WARNING, "%s",
                       _("--mail-user alone sends no mail. Add #SBATCH --mail-type=END,FAIL."));
    else if (type && !user && strcasecmp(type->value, "none") != 0 &&
             !site_setting(checker->setup->site, "MailDomain"))
        checker_report(
            checker, type->line, "mail-incomplete", SEVERITY_INFO, "%s",
            _("Without --mail-user, mail goes to your account on the cluster, which may not forward it. "
              "Add #SBATCH --mail-user=ADDRESS."));
}

static int by_line(const void *a, const void *b)
{
    const struct finding *first = a;
    const struct finding *second = b;
    if (first->line != second->line)
        return COMPARE(first->line, second->line);
    return first->severity != second->severity ? COMPARE(second->severity, first->severity)
                                               : strcmp(first->message, second->message);
}

void check_script(const char *script, size_t len, const struct check_setup *setup, struct findings *findings,
                  struct resource_request *request)
{
    struct checker checker = {.script = script, .setup = setup, .findings = findings};
    directives_read(&checker.directives, script, site_version(setup->site));
    resource_request_of_script(&checker.request, &checker.directives, setup->site);
    checker.request.user = setup->user;
    if (check_format(&checker, len)) {
        check_ignored_lines(&checker);
        check_directives(&checker);
        check_clashes(&checker);
        check_time(&checker);
        check_logs(&checker);
        check_mail(&checker);
        check_body(&checker);
        check_site(&checker);
    }
    VEC_SORT(findings, by_line);
    if (request) {
        *request = checker.request;
        request->user = request->account = request->qos = request->features = request->reservation = NULL;
        request->required_nodes = request->excluded_nodes = NULL;
    }
    directives_free(&checker.directives);
}
