/* The settings: defaults, then the site's INI file, then the user's. A config owns its strings.
 * Each KEY(section, name, type, default) in util/keys becomes the member section_name. */
#ifndef SJTOP_UTIL_CONFIG_H
#define SJTOP_UTIL_CONFIG_H

#include "util/vec.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef double config_SPAN;    /* seconds, written with a unit */
typedef double config_PERCENT; /* 0 to 100 */
typedef double config_NUMBER;
typedef int64_t config_COUNT;
typedef int64_t config_SIZE; /* bytes, written with a unit */
typedef bool config_FLAG;
typedef char *config_TEXT; /* never NULL */

/* A [cause NAME], [progress NAME] or [action NAME] section. What it does not give is NULL. */
struct config_rule {
    char *section; /* "cause NAME" */
    char *pattern;
    char *code, *side, *brief, *message, *remedy, *link; /* of a cause */
    char *total;                                         /* of progress */
    char *command, *help, *confirm, *terminal;           /* of an action */
};

struct config_rules {
    VEC_OF(struct config_rule);
};

struct config_binding {
    char *keys;
    int file; /* that set them, counted from 1; 0 for the default */
};

struct config { /* NOLINT(clang-analyzer-optin.performance.Padding): there is one, in the order of the keys */
#define KEY(section, name, type, fallback) config_##type section##_##name;
#define CHOICE(section, name, choices, fallback) config_TEXT section##_##name;
#include "util/keys/all.def"
#undef KEY
#undef CHOICE
    struct config_rules causes, progress, actions; /* the site's first */
    VEC(struct config_binding) bindings;           /* by action: see config_keys.h */
    int files_read;
};

/* Sets the defaults. */
void config_init(struct config *config);
void config_free(struct config *config);

/* These return NULL, or a sentence on the first wrong line that the caller frees. Right lines apply either
 * way. */
char *config_parse(struct config *config, const char *text, const char *path, bool is_site);
/* Reads the site's file, the user's, and EXTRA unless NULL; only EXTRA has to exist. Then applies the site's
 * floors. */
char *config_load(struct config *config, const char *extra);

struct buf;
/* Appends, as a config file has them, the settings that verdicts rest on: [findings] and [advice]. */
void config_write_thresholds(const struct config *config, struct buf *out);
/* Gives INTO those of FROM, whose strings it then borrows: INTO is a copy that is not freed. */
void config_borrow_thresholds(struct config *into, const struct config *from);

#endif
