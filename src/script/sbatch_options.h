/* sbatch's options, from Slurm 20.11 to 26.05, and the forms of their values. */
#ifndef SJTOP_SCRIPT_SBATCH_OPTIONS_H
#define SJTOP_SCRIPT_SBATCH_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum value_kind {
    VALUE_NONE,
    VALUE_OPTIONAL, /* taken only when joined on: --nice=5 */
    VALUE_TEXT,
    VALUE_COUNT,
    VALUE_NODES,
    VALUE_TIME,
    VALUE_MEMORY,
    VALUE_ARRAY,
    VALUE_GPUS,
    VALUE_GRES,
    VALUE_MAIL,
    VALUE_DEPENDENCY,
    VALUE_SIGNAL,
};

struct sbatch_option {
    const char *name;
    char letter;
    enum value_kind kind;
    int since, until; /* releases, as 2205; 0 for all */
};

/* Takes a unique beginning of a name too, as getopt does. VERSION may be UNKNOWN. NULL if there is none. */
const struct sbatch_option *sbatch_option_named(const char *name, int version);
const struct sbatch_option *sbatch_option_lettered(char letter);
/* What NAME was probably meant to be, or NULL. */
const struct sbatch_option *sbatch_option_nearest(const char *name);
bool sbatch_option_exists(const struct sbatch_option *option, int version);

/* These take NULL, and give UNKNOWN where sbatch would refuse the value. */
int64_t sbatch_count(const char *text);
int64_t sbatch_seconds(const char *text); /* rounded up to a minute; UNLIMITED for 0 too */
int64_t sbatch_bytes(const char *text);
int64_t sbatch_least_nodes(const char *text);
/* How many tasks, and in *LAST the highest index. */
int64_t sbatch_array_size(const char *text, int64_t *last);
/* Of "a100:2", or of "gpu:a100:2,tmp:10G" with IN_GRES (0 if it has no GPU). TYPE gets the model, or "". */
int64_t sbatch_gpus(const char *text, bool in_gres, char *type, size_t type_size);
/* The CPUs of --tres-per-task, as in "cpu=4,gres/gpu=1". */
int64_t sbatch_tres_cpus(const char *text);
/* NULL if TEXT will do for OPTION, else a translated sentence on what would. */
const char *sbatch_value_fault(const struct sbatch_option *option, const char *text);

#endif
