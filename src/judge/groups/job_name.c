#include "judge/groups/job_name.h"

#include "util/str.h"
#include "util/units.h"

#include <string.h>

enum name_kind {
    NAME_GENERIC, /* wrap, bash: jobs of that name have nothing else in common */
    NAME_COMMON,  /* run.sh: alike only in the same directory */
    NAME_OWN,
};

static enum name_kind kind_of(const char *name)
{
    static const char generic[] =
        "wrap sbatch srun salloc allocation interactive bash sh zsh tcsh csh ksh python python3 "
        "R Rscript julia matlab java mpirun singularity apptainer env time stdin test";
    static const char common[] =
        "job run submit script slurm batch main launch start train myjob jobscript sub";
    if (str_empty(name) || str_listed(generic, name) || str_ends(name, "+"))
        return NAME_GENERIC;
    char base[16];
    str_copy(base, MIN_OF(sizeof base, strcspn(name, ".") + 1), name);
    return *base && (str_listed(common, base) || str_listed(generic, base)) ? NAME_COMMON : NAME_OWN;
}

static bool is_uuid(const char *name)
{
    return strlen(name) == 36 && name[8] == '-' && name[13] == '-' &&
           !name[strspn(name, "0123456789abcdef-")];
}

/* cromwell_2ae42f89_count, where the number begins its run's id. */
static bool is_cromwell_task(const char *name)
{
    const char *id = str_starts(name, "cromwell_") ? name + strlen("cromwell_") : "";
    return strspn(id, "0123456789abcdef") == 8 && id[8] == '_' && id[9];
}

static void keep(char stem[STEM_SIZE], const char *name, size_t len)
{
    while (len > 1 && strchr("_-. ", name[len - 1]))
        len--;
    str_copy(stem, MIN_OF(len + 1, (size_t)STEM_SIZE), name);
}

/* Each number becomes a star. */
static void mask_numbers(char stem[STEM_SIZE], const char *name)
{
    size_t used = 0;
    for (; *name && used + 1 < STEM_SIZE; name++) {
        bool digit = *name >= '0' && *name <= '9';
        if (!digit || !used || stem[used - 1] != '*')
            stem[used++] = (char)(digit ? '*' : *name);
    }
    stem[used] = '\0';
}

enum engine job_name_engine(const char *name)
{
    if (str_starts(name, "nf-") && !str_starts(name, "nf-workflow"))
        return ENGINE_NEXTFLOW;
    /* snakejob.RULE.7.sh, smk-RULE-sample=a, and one id for all jobs of a run from Snakemake 8. */
    if (str_starts(name, "snakejob.") || str_starts(name, "smk-") || (name && is_uuid(name)))
        return ENGINE_SNAKEMAKE;
    return is_cromwell_task(name) ? ENGINE_CROMWELL : ENGINE_NONE;
}

enum engine job_name_driven_engine(const char *name)
{
    if (str_starts(name, "nextflow") || str_starts(name, "nf-workflow"))
        return ENGINE_NEXTFLOW;
    return str_starts(name, "snakemake")                             ? ENGINE_SNAKEMAKE
           : str_starts(name, "cromwell") && !is_cromwell_task(name) ? ENGINE_CROMWELL
                                                                     : ENGINE_NONE;
}

enum engine job_name_stem(const char *name, char stem[STEM_SIZE])
{
    name = name ? name : "";
    enum engine engine = job_name_engine(name);
    if (engine == ENGINE_NEXTFLOW) {
        keep(stem, name, strcspn(name, "( "));
    } else if (engine == ENGINE_SNAKEMAKE) {
        size_t prefix = *name == 's' ? strcspn(name, ".-") + 1 : strlen(name);
        keep(stem, name, prefix + strcspn(name + prefix, ".-"));
    } else if (engine) {
        str_copy(stem, STEM_SIZE, name + strlen("cromwell_12345678_"));
    } else {
        mask_numbers(stem, name);
    }
    return engine;
}

bool job_name_key(const struct job *job, enum name_match match, struct buf *key)
{
    char stem[STEM_SIZE];
    bool by_stem = job_name_stem(job->name, stem) || match == MATCH_STEM;
    enum name_kind kind = by_stem ? NAME_OWN : kind_of(job->name);
    const char *place = kind == NAME_COMMON ? job->work_dir : NULL;
    /* The parts of a heterogeneous job share a name and nothing else. */
    struct label part = format_count(job->key.index);
    if (!by_stem && job->key.kind == ID_HET)
        place = part.text;
    buf_truncate(key, 0);
    buf_printf(key, "%s\n%s\n%s\n%s\n", by_stem ? stem : str_or(job->name, ""), str_or(place, ""),
               str_or(job->user, ""), str_or(job->cluster, ""));
    return kind != NAME_GENERIC;
}

bool job_has_own_name(const struct job *job)
{
    struct buf key = {0};
    bool has_key = job_name_key(job, MATCH_RUNS, &key);
    buf_free(&key);
    return has_key;
}
