/* The checks on directives that are right alone, and wrong together. */
#include "judge/check/checker.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/units.h"

static void check_pairs(struct checker *checker)
{
    static const struct {
        const char *one, *other;
        int since; /* the first release known to refuse the pair; 0 for all */
    } pairs[] = {
        {"cpus-per-gpu", "cpus-per-task", 2205},  {"exclusive", "oversubscribe", 2311},
        {"ntasks-per-gpu", "gpus-per-task", 0},   {"ntasks-per-gpu", "gpus-per-socket", 0},
        {"ntasks-per-gpu", "ntasks-per-node", 0},
    };
    int version = site_version(checker->setup->site);
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        int one = checker_line(checker, pairs[i].one);
        int other = checker_line(checker, pairs[i].other);
        if (one && other && (version <= 0 || version >= pairs[i].since))
            checker_report(checker, one, "duplicate-option",
                           version <= 0 && pairs[i].since ? SEVERITY_WARNING : SEVERITY_CRITICAL,
                           _("sbatch refuses --%s together with --%s, on line %d. Keep one."), pairs[i].one,
                           pairs[i].other, other);
    }
}

static void check_least_time(struct checker *checker)
{
    int64_t least = sbatch_seconds(directives_value(&checker->directives, "time-min"));
    int64_t most = checker->request.time_s;
    if (most > 0 && least > most && least != UNLIMITED)
        checker_report(checker, checker_line(checker, "time-min"), "bad-value", SEVERITY_CRITICAL,
                       _("--time-min is longer than --time, which is %s. Lower it, or remove it."),
                       format_clock(most).text);
}

/* These are only warnings, since sbatch's command line may give what they lack. */
static void check_shares_of_gpus(struct checker *checker)
{
    static const char *const shares[] = {"mem-per-gpu", "cpus-per-gpu", "ntasks-per-gpu"};
    if (checker_line(checker, "gres gpus gpus-per-node gpus-per-task gpus-per-socket tres-per-task"))
        return;
    for (size_t i = 0; i < COUNT_OF(shares); i++)
        if (checker_line(checker, shares[i]) &&
            !(str_starts(shares[i], "ntasks") && checker_line(checker, "ntasks")))
            checker_report(checker, checker_line(checker, shares[i]), "bad-value", SEVERITY_WARNING,
                           _("--%s needs GPUs, and the script asks for none. Add --gpus, or remove it."),
                           shares[i]);
}

static void check_tasks_on_nodes(struct checker *checker)
{
    const struct resource_request *request = &checker->request;
    int64_t each = sbatch_count(directives_value(&checker->directives, "ntasks-per-node"));
    if (each > 0 && request->max_nodes != UNLIMITED &&
        (request->tasks + each - 1) / each > request->max_nodes)
        checker_report(
            checker, checker_line(checker, "ntasks-per-node"), "bad-value", SEVERITY_WARNING,
            _("--nodes and --ntasks-per-node make room for %s of the %s tasks. Make the three agree."),
            format_count(each * request->max_nodes).text, format_count(request->tasks).text);
}

void check_clashes(struct checker *checker)
{
    if (check_is_submitted(checker->setup))
        return;
    check_pairs(checker);
    check_least_time(checker);
    check_shares_of_gpus(checker);
    check_tasks_on_nodes(checker);
}
