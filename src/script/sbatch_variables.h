/* The SBATCH_* variables, as the options that they stand for. Pure. */
#ifndef SJTOP_SCRIPT_SBATCH_VARIABLES_H
#define SJTOP_SCRIPT_SBATCH_VARIABLES_H

#include "script/directives.h"
#include "util/vec.h"

/* Whether giving ONE overrides OTHER. */
bool sbatch_options_clash(const struct sbatch_option *one, const struct sbatch_option *other);

/* Adds to OUT an argv that asks for the same as sbatch's WORDS did under VARIABLES, which are NAME=VALUE. */
void sbatch_words_with_variables(const struct strings *words, const struct strings *variables,
                                 struct strings *out);

/* The options that ENVIRONMENT, which ends with NULL, gives sbatch. Free it with submit_line_free. */
void sbatch_line_of_variables(struct submit_line *line, char *const *environment);

#endif
