/* What to ask for next time, and what that would save. Pure; a sizing is plain data. */
#ifndef SJTOP_JUDGE_SIZING_SIZING_H
#define SJTOP_JUDGE_SIZING_SIZING_H

#include "judge/sizing/peak_use.h"
#include "script/submission.h"
#include "util/i18n.h"
#include "util/units.h"

/* X(name, its code in JSON, what the user should know) */
#define SIZING_NOTES(X) \
    X(UNFINISHED, "unfinished", \
      N_("Nothing is cut until all of the work has ended, since the largest part may be yet to come.")) \
    X(RUNS_UNSEEN, "runs-unseen", \
      N_("Nothing is cut, since its other runs were not all looked at; sjtop advise JOB reads them.")) \
    X(CUT_SHORT, "cut-short", N_("Nothing is cut on the evidence of a run that did not reach its end.")) \
    X(TOO_SHORT, "too-short", N_("It ran too briefly to tell what it needs.")) \
    X(NO_WORK, "no-work", \
      N_("Nothing is cut: it ended so soon and used so little CPU that it may not have done its work.")) \
    X(NO_WAIT, "no-wait", \
      N_("Nothing is cut: the script starts work with & and has no wait, so the job may have ended before " \
         "the work did.")) \
    X(CPUS_STARVED, "cpus-starved", \
      N_("Its CPUs stay: a run that had to wait for them does not show how many it needs.")) \
    X(HUNG, "hung", N_("The time limit stays as it is, since the run looks hung.")) \
    X(GUESS, "guess", \
      N_("This is a guess, so check the next run. A killed run does not show its need: it gets twice what " \
         "it had, or more if it was seen to use more.")) \
    X(BY_PROGRESS, "by-progress", N_("The time comes from how far its log says it had got.")) \
    X(CPUS_UNCLEAR, "cpus-unclear", \
      N_("Cannot tell how many CPUs it needs from Slurm's figures; watch a run live.")) \
    X(MEM_UNCLEAR, "mem-unclear", \
      N_("Cannot tell how much memory it needs from Slurm's figures; watch a run live.")) \
    X(FEWER_RANKS, "fewer-ranks", \
      N_("Fewer ranks may do, if the program allows it: try half as many, then run sjtop compare on both " \
         "jobs.")) \
    X(FIXED_CPUS, "fixed-cpus", \
      N_("The script's commands spell out how many tasks or threads to start, so its CPUs stay; lower both " \
         "together.")) \
    X(FIXED_MEM, "fixed-mem", \
      N_("The script's commands name a memory size of their own; change it to match.")) \
    X(SCRIPT_TIME, "script-time", N_("The time limit leaves room for the script's --signal or --time-min.")) \
    X(ASSUMES_THREADS, "assumes-threads", \
      N_("This takes it for one program with threads. If it starts MPI ranks, swap the two counts.")) \
    X(BURSTS, "bursts", \
      N_("Slurm keeps only the mean CPU use: a program that works in bursts takes longer on fewer CPUs.")) \
    X(REPLACES_MEM, "replaces-mem", N_("If the script has --mem-per-cpu, --mem takes its place.")) \
    X(CPUS_FOR_MEM, "cpus-for-mem", \
      N_("The partition ties memory to CPUs, so it keeps enough of them for its memory.")) \
    X(MEM_CAPPED, "mem-capped", \
      N_("Its partition, QOS or account allows no more memory than this. If it is not enough, use more " \
         "nodes, or another partition or QOS.")) \
    X(TIME_CAPPED, "time-capped", \
      N_("Its partition, QOS or account allows no more time than this. If it is not enough, checkpoint, or " \
         "use another partition or QOS.")) \
    X(SITE_MINIMUM, "site-minimum", \
      N_("Its QOS takes no smaller job. To ask for less, use another partition or QOS.")) \
    X(COMMAND_LINE, "command-line", \
      N_("Some of these came from sbatch's command line or SBATCH_* variables, which override the script: " \
         "change them there."))

enum sizing_note {
#define X(name, code, text) NOTE_##name,
    SIZING_NOTES(X)
#undef X
        NOTE_COUNT
};

#define NOTE_BIT(name) (1U << NOTE_##name)

struct shape {
    int32_t nodes, cpus;
    int64_t mem_bytes, limit_s; /* for the whole job */
};

struct sizing {
    int64_t values[SIZED_COUNT]; /* counts, bytes and seconds; 0 for an option that stays as it is */
    struct shape after;
    unsigned notes;
    uint32_t runs; /* that it is large enough for */
    /* For a run as long as the longest. They are negative where more is asked for, and NAN if unknown. */
    double saved_cpu_s, saved_byte_s;
    double saved_bill_pct; /* by the partition's billing weights; NAN without them */
};

/* PEAK covers the job of FACTS, and any other run that the advice must suit. SITE may be NULL. */
void sizing_of(const struct job_facts *facts, const struct peak_use *peak,
               const struct submission *submission, const struct site *site, struct sizing *out);
bool sizing_changes(const struct sizing *sizing);
/* Adds "--mem=6G" and the like. */
void sizing_options(const struct sizing *sizing, struct strings *options);
const char *sizing_note_code(enum sizing_note note);
/* Translated. */
const char *sizing_note_text(enum sizing_note note);

/* A need with the margin on top, rounded up to a figure that a person would write. */
int64_t sizing_memory_for(const struct config *config, double bytes);
/* For a node that was killed with HAD bytes, and seen to use SEEN; either may be unknown. 0 if both are. */
int64_t sizing_memory_after_kill(const struct config *config, int64_t had, int64_t seen);
int64_t sizing_time_for(const struct config *config, double seconds);
int32_t sizing_cpus_for(double cores);
int64_t sizing_round_memory(double bytes);

#endif
