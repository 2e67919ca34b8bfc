#include "judge/waiting/reason.h"
#include "util/alloc.h"
#include "util/i18n.h"
#include "util/str.h"

#include <string.h>

/* A name with a space is the beginning of a sentence that Slurm prints in place of a name. */
static const struct {
    const char *name;
    enum reason_family family;
    enum outlook outlook;
    const char *brief, *meaning;
} reasons[] = {
    {"None", REASON_TURN, OUTLOOK_WILL_START, N_("not looked at yet"),
     N_("The scheduler has not looked at the job yet.")},
    {"SchedDefer", REASON_TURN, OUTLOOK_WILL_START, N_("next round"),
     N_("The scheduler has put the job off until its next round.")},
    {"Priority", REASON_TURN, OUTLOOK_WILL_START, N_("others go first"),
     N_("Jobs with a higher priority are waiting for the same nodes.")},
    {"Resources", REASON_TURN, OUTLOOK_WILL_START, N_("waits for nodes"),
     N_("Its turn has come, and it waits for running jobs to free enough nodes.")},
    {"Constraints", REASON_TURN, OUTLOOK_WILL_START, N_("its nodes are busy"),
     N_("The nodes that have the features it asks for are busy.")},
    {"Prolog", REASON_PLAIN, OUTLOOK_WILL_START, N_("starting"),
     N_("The job has its nodes, and the site's start-up script is running on them.")},
    {"Cleaning", REASON_PLAIN, OUTLOOK_WILL_START, N_("cleaning up"),
     N_("The job was requeued, and its last run is still being cleaned up.")},
    {"Dependency", REASON_DEPENDENCY, OUTLOOK_WILL_START, N_("waits for a job"),
     N_("The job depends on other jobs.")},
    {"DependencyNeverSatisfied", REASON_DEPENDENCY, OUTLOOK_NEVER, N_("dependency failed"),
     N_("A job that it depends on did not end in the way that it requires.")},
    {"JobArrayTaskLimit", REASON_THROTTLE, OUTLOOK_WILL_START, N_("array throttle"),
     N_("The array is running as many tasks at once as its throttle allows.")},
    {"BeginTime", REASON_BEGIN, OUTLOOK_WILL_START, N_("not before its time"),
     N_("The job may not begin yet: it was given --begin, or was requeued a moment ago.")},
    {"JobHeldUser", REASON_HOLD, OUTLOOK_NEEDS_ACTION, N_("held by its owner"),
     N_("The job is held by its owner, or by an administrator on the owner's behalf.")},
    {"JobHeldAdmin", REASON_HOLD, OUTLOOK_NEEDS_ACTION, N_("held by an admin"),
     N_("An administrator holds the job, and only an administrator can release it.")},
    {"JobHoldMaxRequeue", REASON_HOLD, OUTLOOK_NEEDS_ACTION, N_("requeued too often"),
     N_("Slurm held the job after requeueing it too many times. Find out why it failed before releasing "
        "it.")},
    {"job requeued in held state", REASON_HOLD, OUTLOOK_NEEDS_ACTION, N_("requeued and held"),
     N_("The job was requeued and held, by scontrol requeuehold or because of its exit code.")},
    {"job requeued in special exit state", REASON_HOLD, OUTLOOK_NEEDS_ACTION, N_("special exit, held"),
     N_("The job ended with an exit code that this site requeues and holds.")},
    {"launch failed requeued held", REASON_HOLD, OUTLOOK_NEEDS_ACTION, N_("launch failed, held"),
     N_("Slurm held the job because it could not be launched on its node, which is seldom the job's fault.")},
    {"launch failure limit exceeded requeued held", REASON_HOLD, OUTLOOK_NEEDS_ACTION,
     N_("launch failed, held"),
     N_("Slurm held the job because it could not be launched on its node, which is seldom the job's fault.")},
    {"user env retrieval failed requeued held", REASON_HOLD, OUTLOOK_NEEDS_ACTION, N_("login failed, held"),
     N_("Slurm held the job because it could not load the owner's login environment on the node.")},
    {"ReservationDeleted", REASON_HOLD, OUTLOOK_NEEDS_ACTION, N_("reservation gone"),
     N_("The job's reservation was deleted or has ended, so Slurm held it.")},
    {"ReservationInvalid", REASON_HOLD, OUTLOOK_NEEDS_ACTION, N_("reservation gone"),
     N_("The job's reservation is no longer valid.")},
    {"Reservation", REASON_RESERVATION, OUTLOOK_WILL_START, N_("its reservation"),
     N_("The job waits for its reservation to begin, or to have room.")},
    {"ReqNodeNotAvail", REASON_NODES, OUTLOOK_UNKNOWN, N_("nodes unavailable"),
     N_("Nodes that the job needs are down, drained or reserved.")},
    {"Nodes required for job", REASON_NODES, OUTLOOK_UNKNOWN, N_("nodes unavailable"),
     N_("Nodes that the job needs are down, drained, or promised to jobs of a partition that ranks higher.")},
    {"NodeDown", REASON_NODES, OUTLOOK_UNKNOWN, N_("a node is down"),
     N_("A node that the job needs is down.")},
    {"PartitionNodeLimit", REASON_MISFIT, OUTLOOK_NEVER, N_("node count refused"),
     N_("The partition does not allow, or cannot supply, this number of nodes.")},
    {"PartitionTimeLimit", REASON_MISFIT, OUTLOOK_NEVER, N_("too long for partition"),
     N_("The job's time limit is longer than its partition allows.")},
    {"PartitionConfig", REASON_MISFIT, OUTLOOK_NEVER, N_("misfits partition"),
     N_("The job asks for more than its partition has or allows.")},
    {"BadConstraints", REASON_MISFIT, OUTLOOK_NEVER, N_("no such node"),
     N_("No set of nodes has all that the job asks for.")},
    {"MaxMemPerLimit", REASON_MISFIT, OUTLOOK_NEVER, N_("too much memory"),
     N_("The job asks for more memory for each CPU or node than its partition allows.")},
    {"AccountNotAllowed", REASON_MISFIT, OUTLOOK_NEVER, N_("account refused"),
     N_("The job's partition does not accept its account.")},
    {"QOSNotAllowed", REASON_MISFIT, OUTLOOK_NEVER, N_("QOS refused"),
     N_("The job's partition or account does not accept its QOS.")},
    {"uid ", REASON_MISFIT, OUTLOOK_NEVER, N_("group refused"),
     N_("The job's owner is in none of the groups that may use its partition.")},
    {"PartitionDown", REASON_PLAIN, OUTLOOK_NEEDS_ACTION, N_("partition is down"),
     N_("The job's partition is down. It keeps its jobs, but starts none until an administrator brings it "
        "up.")},
    {"PartitionInactive", REASON_PLAIN, OUTLOOK_NEEDS_ACTION, N_("partition is closed"),
     N_("The job's partition is inactive, and starts no job until an administrator opens it.")},
    {"InvalidAccount", REASON_PLAIN, OUTLOOK_NEEDS_ACTION, N_("invalid account"),
     N_("The job's account does not exist, or its owner may no longer use it. Where accounting is off, Slurm "
        "may show this for a moment and start the job all the same.")},
    {"InvalidQOS", REASON_PLAIN, OUTLOOK_NEVER, N_("invalid QOS"),
     N_("The job's QOS does not exist, or its owner may no longer use it.")},
    {"QOSUsageThreshold", REASON_PLAIN, OUTLOOK_WILL_START, N_("over fair share"),
     N_("The job's QOS starts no jobs for those who have used too much of their fair share. That use fades "
        "with time.")},
    {"AssociationJobLimit", REASON_LIMIT, OUTLOOK_WILL_START, N_("account job limit"),
     N_("The job's account has as many jobs as it may.")},
    {"AssociationResourceLimit", REASON_LIMIT, OUTLOOK_UNKNOWN, N_("account limit"),
     N_("The job would exceed a limit on its account's resources.")},
    {"AssociationTimeLimit", REASON_LIMIT, OUTLOOK_UNKNOWN, N_("account time limit"),
     N_("The job would exceed a limit on its account's time.")},
    {"QOSJobLimit", REASON_LIMIT, OUTLOOK_WILL_START, N_("QOS job limit"),
     N_("The job's QOS has as many jobs as it may.")},
    {"QOSResourceLimit", REASON_LIMIT, OUTLOOK_UNKNOWN, N_("QOS limit"),
     N_("The job would exceed a limit on its QOS's resources.")},
    {"QOSTimeLimit", REASON_LIMIT, OUTLOOK_UNKNOWN, N_("QOS time limit"),
     N_("The job would exceed a limit on its QOS's time.")},
    {"AccountingPolicy", REASON_LIMIT, OUTLOOK_UNKNOWN, N_("a limit"),
     N_("A limit of the job's account or QOS holds it back.")},
    {"Licenses", REASON_PLAIN, OUTLOOK_WILL_START, N_("waits for licenses"),
     N_("The licenses that the job asks for are in use.")},
    {"DeadLine", REASON_PLAIN, OUTLOOK_NEVER, N_("past its deadline"),
     N_("The job can no longer end before its --deadline.")},
    {"FrontEndDown", REASON_PLAIN, OUTLOOK_NEEDS_ACTION, N_("front end is down"),
     N_("No front-end node is up to run the job's script; an administrator has to bring one back.")},
    {"BlockMaxError", REASON_PLAIN, OUTLOOK_NEEDS_ACTION, N_("hardware errors"),
     N_("The block of nodes that the job needs has too many hardware errors.")},
    {"BlockFreeAction", REASON_PLAIN, OUTLOOK_WILL_START, N_("block being freed"),
     N_("The block of nodes that the job needs is being freed.")},
    {"BurstBufferResources", REASON_PLAIN, OUTLOOK_WILL_START, N_("burst buffer full"),
     N_("The burst buffer has no room for the job yet.")},
    {"BurstBufferStageIn", REASON_PLAIN, OUTLOOK_WILL_START, N_("staging files in"),
     N_("The job's files are being copied to the burst buffer.")},
    {"BurstBufferOperation", REASON_PLAIN, OUTLOOK_NEEDS_ACTION, N_("burst buffer failed"),
     N_("A burst buffer operation for the job failed.")},
    {"PowerNotAvail", REASON_PLAIN, OUTLOOK_WILL_START, N_("power cap"),
     N_("Starting the job now would exceed the cluster's power cap.")},
    {"PowerReserved", REASON_PLAIN, OUTLOOK_WILL_START, N_("power reserved"),
     N_("The electric power that the job needs is reserved for others.")},
    {"MaxPoweredUpNodes", REASON_PLAIN, OUTLOOK_WILL_START, N_("too many nodes on"),
     N_("The job needs nodes switched on, and as many are on as the site allows.")},
    {"MpiPortsBusy", REASON_PLAIN, OUTLOOK_WILL_START, N_("MPI ports busy"),
     N_("The network ports that the job reserves for MPI are in use.")},
    {"NvidiaImexChannels", REASON_PLAIN, OUTLOOK_WILL_START, N_("GPU channels busy"),
     N_("All NVIDIA IMEX channels, which link GPUs across nodes, are in use.")},
    {"FedJobLock", REASON_PLAIN, OUTLOOK_WILL_START, N_("federation lock"),
     N_("Another cluster of the federation is trying to start the job.")},
    {"SystemFailure", REASON_PLAIN, OUTLOOK_UNKNOWN, N_("system failure"),
     N_("Slurm, a file system or the network failed when the job was to start.")},
    {"JobLaunchFailure", REASON_PLAIN, OUTLOOK_UNKNOWN, N_("launch failed"),
     N_("The job could not be launched, often because its directory or output file cannot be reached.")},
    {"NonZeroExitCode", REASON_PLAIN, OUTLOOK_UNKNOWN, N_("last run failed"),
     N_("The job's last run ended with an error code.")},
    {"RaisedSignal", REASON_PLAIN, OUTLOOK_UNKNOWN, N_("last run killed"),
     N_("The job's last run was ended by a signal.")},
    {"TimeLimit", REASON_PLAIN, OUTLOOK_UNKNOWN, N_("last run timed out"),
     N_("The job's last run reached its time limit.")},
    {"InactiveLimit", REASON_PLAIN, OUTLOOK_UNKNOWN, N_("srun went silent"),
     N_("The job's srun or salloc stopped answering the controller.")},
    {"OutOfMemory", REASON_PLAIN, OUTLOOK_UNKNOWN, N_("ran out of memory"),
     N_("The job's last run ran out of memory.")},
};

/* How other sentences begin, and the names that they stand for. Those for Resources come from topology
 * plugins. */
static const struct {
    const char *start, *name;
} stand_ins[] = {
    {"Reservation ", "ReservationDeleted"},
    {"Job's QOS not ", "QOSNotAllowed"},
    {"Job's account not ", "AccountNotAllowed"},
    {"Required nodes lack available resources", "Resources"},
    {"Required nodes do not fit topology", "Resources"},
    {"No suitable topology unit found", "Resources"},
    {"Insufficient resources in topology unit", "Resources"},
    {"Weight-based selection could not satisfy request", "Resources"},
    {"Exceeded maximum node limit during topology", "Resources"},
    {"No available nodes in topology", "Resources"},
};

static const char *name_for(const char *text)
{
    for (size_t i = 0; strchr(text, ' ') && i < COUNT_OF(stand_ins); i++)
        if (str_starts(text, stand_ins[i].start))
            return stand_ins[i].name;
    return text;
}

struct reason reason_parse(const char *text)
{
    char plain[96];
    str_copy(plain, sizeof plain, str_or(text, "None"));
    for (char *at = plain; (at = strchr(at, '_'));) /* some releases print the sentences so */
        *at = ' ';
    struct reason reason = {0};
    const char *name = name_for(plain);
    str_copy(reason.name, MIN_OF(sizeof reason.name, strcspn(name, ",: (") + 1), name);
    for (size_t i = 0; i < COUNT_OF(reasons); i++) {
        bool sentence = strchr(reasons[i].name, ' ') != NULL;
        if (sentence ? !str_starts(plain, reasons[i].name) : !str_eq(reason.name, reasons[i].name))
            continue;
        if (sentence)
            str_copy(reason.name, sizeof reason.name, reasons[i].name);
        reason.family = reasons[i].family;
        reason.outlook = reasons[i].outlook;
        reason.brief = _(reasons[i].brief);
        reason.meaning = _(reasons[i].meaning);
        reason.of_qos = str_starts(name, "QOS");
        reason.of_topology = name != plain && reason.family == REASON_TURN;
        if (reason.of_topology)
            reason.meaning = _("It waits for running jobs to free enough nodes in one part of the network. "
                               "Nodes that are free elsewhere may be of no use to it.");
        if (strstr(plain, "Reserved for maintenance"))
            reason.brief = _("maintenance ahead");
        return reason;
    }
    if (!reason_parse_limit(&reason))
        reason.meaning =
            _("sjtop does not know this reason. `man squeue` lists Slurm's reasons, and the site's "
              "support knows its own.");
    return reason;
}
