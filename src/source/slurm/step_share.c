#include "source/slurm/step_share.h"

#include <dirent.h>

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "source/slurm/site.h"
#include "util/child.h"
#include "util/i18n.h"
#include "util/paths.h"
#include "util/str.h"
#include "util/units.h"

enum {
    DEFAULT_MAX_STEPS = 40000,
    SHARE_DIVISOR = 10,
    MAX_SHARE = 400,
    HOME_TIMEOUT_MS = 5000,
    KEPT_DAYS = 90,
};

/* The exit status of the child that counts. */
enum outcome_of_count { COUNT_GRANTED, COUNT_FAILED, COUNT_SPENT };

struct step_claim {
    struct step_claim_spec spec;
    struct query *query;
    struct child *child;
    struct timer timer;
    int64_t max_steps, allowed;
    bool in_tmp; /* the home directory is unwritable or slow */
};

struct step_account step_account_of(const struct job *job)
{
    struct step_account account = {0};
    snprintf(account.name, sizeof account.name, "%" PRIu32 "-%.64s",
             job->key.kind == ID_HET ? job->key.base : job->raw_id,
             str_base_name(str_or(job->cluster, "unknown")));
    /* A requeue moves the time of submission, and the minute is for the file server's clock. */
    if (job->submit > 0 && job->detail && str_eq(job->detail->restarts, "0"))
        account.new_since = job->submit - MINUTE;
    VEC_EACH (step, &job->steps) {
        account.ours += step_is_probe(step);
        account.all = MAX_OF(account.all, parse_count(step->id) + 1);
    }
    return account;
}

static int open_directory(bool in_tmp)
{
    char *path = in_tmp ? xasprintf("/tmp/sjtop-steps-%u", (unsigned)getuid()) : path_in_state("steps");
    int fd = path && path_make_dirs(path) == 0 ? open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW) : -1;
    free(path);
    struct stat about;
    return fd >= 0 && in_tmp && (fstat(fd, &about) != 0 || about.st_uid != getuid()) ? -1 : fd;
}

static void forget_old_jobs(int directory)
{
    DIR *entries = fdopendir(directory);
    if (!entries)
        return;
    for (const struct dirent *entry; (entry = readdir(entries));) {
        struct stat about;
        if (fstatat(directory, entry->d_name, &about, AT_SYMLINK_NOFOLLOW) == 0 && S_ISREG(about.st_mode) &&
            clock_now() - about.st_mtime > KEPT_DAYS * DAY)
            unlinkat(directory, entry->d_name, 0);
    }
    closedir(entries);
}

/* In a child. The count is the file's length, which needs no disk space. */
static int count_step(void *context)
{
    enum { ONE_JOB_IN = 64 };
    const struct step_claim *claim = context;
    const struct step_account *account = &claim->spec.account;
    int directory = open_directory(claim->in_tmp);
    int fd = directory < 0
                 ? -1
                 : openat(directory, account->name, O_RDWR | O_CREAT | O_NOFOLLOW, S_IRUSR | S_IWUSR);
    if (fd < 0)
        return COUNT_FAILED;
    fcntl(fd, F_SETLKW, &(struct flock){.l_type = F_WRLCK}); /* some filesystems have no locks */
    struct stat about;
    if (fstat(fd, &about) != 0)
        return COUNT_FAILED;
    int64_t taken = MAX_OF(about.st_mtime < account->new_since ? 0 : about.st_size, account->ours);
    if (taken >= claim->allowed)
        return COUNT_SPENT;
    if (ftruncate(fd, taken + 1) != 0 || close(fd) != 0)
        return COUNT_FAILED;
    if (!taken && clock_ms() % ONE_JOB_IN == 0)
        forget_old_jobs(directory);
    return COUNT_GRANTED;
}

void step_claim_cancel(struct step_claim *claim)
{
    if (!claim)
        return;
    query_cancel(claim->query);
    child_abandon(claim->child);
    timer_stop(&claim->timer);
    free(claim);
}

/* Takes over REFUSAL. */
static void finish(struct step_claim *claim, char *refusal)
{
    struct step_claim_spec spec = claim->spec;
    step_claim_cancel(claim);
    spec.on_done(spec.context, refusal);
    free(refusal);
}

static void count(void *context);

static void counted(void *context, const struct child_result *result)
{
    struct step_claim *claim = context;
    claim->child = NULL;
    if (result->status == COUNT_GRANTED) {
        finish(claim, NULL);
    } else if (result->status == COUNT_SPENT) {
        finish(
            claim,
            xasprintf(_("sjtop has used its share of this job's steps (%lld of the %lld that Slurm allows)."),
                      (long long)claim->allowed, (long long)claim->max_steps));
    } else if (claim->in_tmp) {
        finish(claim, xstrdup(_("sjtop cannot count its steps, since it can write neither to your home "
                                "directory nor to /tmp.")));
    } else {
        claim->in_tmp = true;
        count(claim);
    }
}

static void count(void *context)
{
    struct step_claim *claim = context;
    int64_t setting = parse_count(site_setting(&claim->spec.slurm->site, "MaxStepCount"));
    claim->max_steps = setting > 0 ? setting : DEFAULT_MAX_STEPS;
    int64_t share = MIN_OF(claim->max_steps / SHARE_DIVISOR, MAX_SHARE);
    claim->allowed = claim->spec.may_use_reserve ? share : share - share / 4;
    if (!share || claim->spec.account.all >= claim->max_steps - claim->max_steps / SHARE_DIVISOR)
        finish(claim,
               xasprintf(_("Slurm allows a job %lld steps, and this one has too few left to spare one."),
                         (long long)claim->max_steps));
    else
        claim->child = child_start(&(struct child_spec){
            .run = count_step, .deadline_ms = HOME_TIMEOUT_MS, .on_exit = counted, .context = claim});
}

static void settings_known(void *context, const struct query_result *result)
{
    (void)result;
    struct step_claim *claim = context;
    claim->query = NULL;
    count(claim);
}

struct step_claim *step_claim_start(const struct step_claim_spec *spec)
{
    struct step_claim *claim = xmalloc(sizeof *claim);
    *claim = (struct step_claim){.spec = *spec};
    if (site_knows(&spec->slurm->site, SITE_CONFIG)) {
        timer_start(&claim->timer, 0, count, claim);
        return claim;
    }
    claim->query = site_ask(spec->slurm, SITE_CONFIG, NULL, settings_known, claim);
    if (spec->on_cost)
        spec->on_cost(spec->context, site_cost(spec->slurm, SITE_CONFIG));
    return claim;
}
