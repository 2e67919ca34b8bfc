/* Slurm's lists of trackable resources: "cpu=4,mem=16G,node=1,gres/gpu:a100=2". All take NULL. */
#ifndef SJTOP_MODEL_TRES_H
#define SJTOP_MODEL_TRES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct tres_item {
    char name[96], value[48];
};

/* Reads the item at *LIST and moves past it. False at the end. */
bool tres_next(const char **list, struct tres_item *item);
/* These give UNKNOWN, or NAN, when NAME is not in the list. */
int64_t tres_count(const char *list, const char *name);
int64_t tres_size(const char *list, const char *name, int64_t bare_unit);
double tres_clock(const char *list, const char *name);
/* GPUs of any type: the untyped count, else the sum of the typed ones. UNKNOWN for an empty list. */
int64_t tres_gpus(const char *list);

enum { TRES_VALUE_SIZE = 32 };

struct tres_wanted {
    const char *name;
    size_t len;
    char *value; /* TRES_VALUE_SIZE bytes, left alone if the list lacks the name */
};

#define TRES_WANTED(name, value) \
    { \
        name, sizeof(name) - 1, value \
    }

/* Finds several values in one pass. */
void tres_pick(const char *list, const struct tres_wanted *wanted, size_t count);

#endif
