/* The config's [cause NAME], [progress NAME] and [action NAME] sections. Errors are sentences that the caller
 * frees. */
#ifndef SJTOP_UTIL_CONFIG_RULES_H
#define SJTOP_UTIL_CONFIG_RULES_H

#include "util/config.h"

bool config_is_rule(const char *section);
/* A section that is named again, as a user may name the site's, is changed. */
char *config_rule_set(struct config *config, const char *section, const char *name, const char *value);
/* Whether each has its pattern or command, once the file at PATH has been read. */
char *config_rules_check(const struct config *config, const char *path);
void config_rules_free(struct config_rules *rules);

#endif
