/* The names of limits, which are built as scope, Grp, Max or Min, resource, and measure. */
#include "judge/waiting/reason.h"

#include "util/alloc.h"
#include "util/i18n.h"
#include "util/str.h"

#include <string.h>

static const struct {
    const char *word, *tres, *of_qos, *of_account;
} resources[] = {
    {"Cpu", "cpu", N_("QOS CPU limit"), N_("account CPU limit")},
    {"Memory", "mem", N_("QOS memory limit"), N_("account memory limit")},
    {"Mem", "mem", N_("QOS memory limit"), N_("account memory limit")},
    {"Node", "node", N_("QOS node limit"), N_("account node limit")},
    {"GRES", "gres/", N_("QOS GPU/GRES limit"), N_("account GPU limit")},
    {"Billing", "billing", N_("QOS billing limit"), N_("account billing limit")},
    {"Energy", "energy", N_("QOS energy limit"), N_("account energy limit")},
    {"License", "license/", N_("QOS license limit"), N_("account license limit")},
    {"BB", "bb/", N_("QOS buffer limit"), N_("account buffer limit")},
    {"Unknown", "", N_("QOS limit"), N_("account limit")},
};

/* A * stands for the resource. A final "Limit" or "NotSatisfied" comes and goes, and is left out. */
static const struct {
    const char *shapes, *key;
    enum outlook outlook;
    const char *brief, *meaning;
} measures[] = {
    {"Grp*", "GrpTRES", OUTLOOK_WILL_START, NULL,
     N_("The running jobs of its QOS or account together hold as much of a resource as they may.")},
    {"Grp*Minutes", "GrpTRESMins", OUTLOOK_UNKNOWN, N_("budget used up"),
     N_("Its QOS or account has too little left of its budget of resources times time.")},
    {"Grp*RunMinutes", "GrpTRESRunMins", OUTLOOK_WILL_START, N_("booked-time limit"),
     N_("The running jobs of its QOS or account have booked as much of resources times remaining time as "
        "they "
        "may.")},
    {"GrpJobs", "GrpJobs", OUTLOOK_WILL_START, N_("group job limit"),
     N_("Its QOS or account is running as many jobs as it may.")},
    {"GrpSubmitJobs", "GrpSubmitJobs", OUTLOOK_WILL_START, N_("submit limit"),
     N_("Its QOS or account has as many jobs in the queue as it may.")},
    {"GrpWall", "GrpWall", OUTLOOK_UNKNOWN, N_("budget used up"),
     N_("Its QOS or account has too little left of its budget of run time.")},
    {"Max*PerJob", "MaxTRESPJ", OUTLOOK_NEVER, N_("too big for a limit"),
     N_("The job asks for more of a resource than its QOS or account allows one job.")},
    {"Max*PerNode", "MaxTRESPN", OUTLOOK_NEVER, N_("too big for a limit"),
     N_("The job asks for more of a resource on each node than its QOS or account allows.")},
    {"Max*MinutesPerJob", "MaxTRESMinsPJ", OUTLOOK_NEVER, N_("too big for so long"),
     N_("The job's resources times its time limit are more than its QOS or account allows one job.")},
    {"MaxWallDurationPerJob", "MaxWallPJ", OUTLOOK_NEVER, N_("too long for a limit"),
     N_("The job's time limit is longer than its QOS or account allows.")},
    {"Max*PerUser", "MaxTRESPU", OUTLOOK_WILL_START, NULL,
     N_("The job would take its owner past what the QOS allows one user to hold.")},
    {"Max*PerAccount", "MaxTRESPA", OUTLOOK_WILL_START, NULL,
     N_("The job would take its account past what the QOS allows one account to hold.")},
    {"Max*RunMinsPerUser", "MaxTRESRunMinsPU", OUTLOOK_WILL_START, N_("booked-time limit"),
     N_("Its owner's running jobs have booked as much of resources times remaining time as the QOS allows.")},
    {"Max*RunMinsPerAccount", "MaxTRESRunMinsPA", OUTLOOK_WILL_START, N_("booked-time limit"),
     N_("Its account's running jobs have booked as much of resources times remaining time as the QOS "
        "allows.")},
    {"MaxJobs", "MaxJobs", OUTLOOK_WILL_START, N_("your job limit"),
     N_("Its owner is running as many jobs as the account allows.")},
    {"MaxJobsPerUser", "MaxJobsPU", OUTLOOK_WILL_START, N_("your job limit"),
     N_("Its owner is running as many jobs as the QOS allows one user.")},
    {"MaxJobsPerAccount", "MaxJobsPA", OUTLOOK_WILL_START, N_("account job limit"),
     N_("Its account is running as many jobs as the QOS allows one account.")},
    {"MaxSubmitJob", "MaxSubmitJobs", OUTLOOK_WILL_START, N_("submit limit"),
     N_("Its owner has as many jobs in the queue as the account allows.")},
    {"MaxSubmitJobPerUser", "MaxSubmitJobsPU", OUTLOOK_WILL_START, N_("submit limit"),
     N_("Its owner has as many jobs in the queue as the QOS allows one user.")},
    {"MaxSubmitJobsPerAccount", "MaxSubmitJobsPA", OUTLOOK_WILL_START, N_("submit limit"),
     N_("Its account has as many jobs in the queue as the QOS allows one account.")},
    {"Min*", "MinTRESPJ", OUTLOOK_NEVER, N_("too small for QOS"),
     N_("The job asks for less of a resource than its QOS requires.")},
};

bool reason_parse_limit(struct reason *reason)
{
    const char *name = reason->name;
    reason->of_qos = !str_starts(name, "Assoc"); /* the limits on each account have no prefix */
    name += str_starts(name, "QOS") ? 3 : 0;
    name += reason->of_qos ? 0 : 5;
    char shape[sizeof reason->name];
    str_copy(shape, sizeof shape, name);
    if (str_ends(shape, "Limit") || str_ends(shape, "NotSatisfied"))
        shape[strlen(shape) - (str_ends(shape, "Limit") ? 5 : 12)] = '\0';
    const char *brief = NULL;
    for (size_t i = 0; strlen(shape) > 3 && !reason->tres && i < COUNT_OF(resources); i++) {
        size_t len = strlen(resources[i].word);
        if (strncasecmp(shape + 3, resources[i].word, len) != 0)
            continue;
        reason->tres = resources[i].tres;
        brief = reason->of_qos ? resources[i].of_qos : resources[i].of_account;
        shape[3] = '*';
        memmove(shape + 4, shape + 3 + len, strlen(shape + 3 + len) + 1);
    }
    for (size_t i = 0; i < COUNT_OF(measures); i++) {
        if (!str_eq(shape, measures[i].shapes))
            continue;
        reason->family = REASON_LIMIT;
        reason->key = measures[i].key;
        reason->outlook = measures[i].outlook;
        reason->brief = _(str_or(measures[i].brief, str_or(brief, N_("a limit"))));
        reason->meaning = _(measures[i].meaning);
        return true;
    }
    return false;
}

struct label reason_brief(const char *text)
{
    struct label label;
    str_copy(label.text, sizeof label.text, str_or(reason_parse(text).brief, text));
    return label;
}

const char *outlook_name(enum outlook outlook)
{
    static const char *const names[] = {"unknown", "will-start", "needs-action", "never"};
    return names[outlook];
}
