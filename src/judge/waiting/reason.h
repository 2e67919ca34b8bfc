/* Slurm's reasons for a job to wait, by name: what each means, and for a limit which one it is. Pure. */
#ifndef SJTOP_JUDGE_WAITING_REASON_H
#define SJTOP_JUDGE_WAITING_REASON_H

#include "util/units.h"

/* What waiting will come to. */
enum outlook { OUTLOOK_UNKNOWN, OUTLOOK_WILL_START, OUTLOOK_NEEDS_ACTION, OUTLOOK_NEVER };

enum reason_family {
    REASON_UNKNOWN,
    REASON_PLAIN,
    REASON_TURN, /* only its turn, or free nodes, are lacking */
    REASON_LIMIT,
    REASON_DEPENDENCY,
    REASON_THROTTLE,
    REASON_HOLD,
    REASON_BEGIN,
    REASON_NODES, /* down, drained or reserved */
    REASON_RESERVATION,
    REASON_MISFIT, /* the partition cannot take it */
};

struct reason {
    char name[64]; /* without the free text that may follow it */
    enum reason_family family;
    enum outlook outlook;
    const char *brief, *meaning; /* translated */
    bool of_topology;            /* nodes may be free, but not where the network would have them */
                                 /* For a limit. */
    bool of_qos;
    const char *key;  /* as in struct limit; NULL where the name does not say */
    const char *tres; /* how the resource's name begins: "cpu", "gres/"; "" for any, NULL for none */
};

/* TEXT is a job's reason as squeue prints it, or NULL. */
struct reason reason_parse(const char *text);
/* For the job list: about 20 columns, translated. */
struct label reason_brief(const char *text);
/* As in JSON: never translated. */
const char *outlook_name(enum outlook outlook);

/* Fills in REASON if its name is a limit's. */
bool reason_parse_limit(struct reason *reason);

#endif
