/* Which key does what: the defaults of util/actions.h, as the config's [keys] and [action NAME] change them.
 * Errors are sentences that the caller frees. */
#ifndef SJTOP_UTIL_CONFIG_KEYS_H
#define SJTOP_UTIL_CONFIG_KEYS_H

#include "util/actions.h"
#include "util/config.h"
#include "util/units.h"

void config_keys_init(struct config *config);
void config_keys_free(struct config *config);
/* A line of [keys]. */
char *config_keys_set(struct config *config, const char *name, const char *keys);
/* Gives KEYS to ACTION, and takes them from the action that had them, unless the same file gave them to it.
 */
char *config_bind(struct config *config, int action, const char *keys);

/* The number of actions, with the config's own. */
int config_action_count(const struct config *config);
const char *config_action_name(const struct config *config, int action);
/* Translated, if it is one of sjtop's. */
const char *config_action_help(const struct config *config, int action);
/* Between spaces; "" if it has none. */
const char *config_keys_of(const struct config *config, int action);
/* The first of them, for a hint. Without one it is the way through the menu, as in ":cancel". */
struct label config_key_of(const struct config *config, int action);
/* ACTION_NONE for a key that does nothing. */
int config_action_of(const struct config *config, const char *key);

#endif
