/* What a site gives for a request, or why it never will: the one place that knows. Pure, and plain data.
 * It errs on the safe side: a refusal is certain, and so is a fit, as far as sjtop can see. */
#ifndef SJTOP_JUDGE_LIMITS_ALLOCATION_H
#define SJTOP_JUDGE_LIMITS_ALLOCATION_H

#include "judge/limits/resource_request.h"

/* X(member, which is its key in JSON too) */
#define GRANTED_FIGURES(X) \
    X(nodes) \
    X(cpus) \
    X(mem_bytes) /* UNKNOWN where the site hands out none */ \
    X(gpus) \
    X(billing)

struct granted {
#define X(member) int64_t member;
    GRANTED_FIGURES(X)
#undef X
};

struct allocation {
    bool known;                 /* if not, the figures are those that were asked for */
    bool has_hidden_nodes;      /* on which it may get figures outside the ranges */
    struct granted likely;      /* on idle nodes */
    struct granted least, most; /* each figure's range, whichever nodes are free */
    struct granted dearest;     /* the most on any kind of node, unless busy nodes spread the job out */
};

/* Returns NULL, or why the job never could run in PARTITION: a translated sentence that the caller frees.
 * *OPTION then gets the sbatch options at fault. PARTITION and OPTION may be NULL. */
char *allocation_of(struct allocation *allocation, const struct site *site, const struct partition *partition,
                    const struct resource_request *request, const char **option);
/* The same, for a caller that has no use for the reason. */
struct allocation allocation_for(const struct site *site, const struct partition *partition,
                                 const struct resource_request *request);
/* REQUEST with GRANTED's amounts, which are what limits and budgets count. */
struct resource_request allocation_request(const struct resource_request *request,
                                           const struct granted *granted);
/* Widens ALLOCATION's ranges by another way to run the job. The first that is known stays the likely one. */
void allocation_include(struct allocation *allocation, const struct allocation *other);
/* Whether those NODES of PARTITION can hold the job: ever, or NOW with what is free. */
bool allocation_fits(const struct site *site, const struct partition *partition,
                     const struct node_refs *nodes, const struct resource_request *request, bool now);

#endif
