/* Where sjtop's own files are: in the build tree, as installed, or wherever the installed tree was moved.
 * Every result is the caller's to free. */
#ifndef SJTOP_UTIL_PATHS_H
#define SJTOP_UTIL_PATHS_H

/* The absolute path of the running program, or NULL. */
char *path_of_self(void);
/* The absolute path of sjtop-slurm or sjtop-probe, or NULL when it is not there. */
char *path_of_helper(const char *name);
char *path_of_site_config(void);
char *path_of_locales(void);
/* NAME in the user's XDG directory for sjtop ("" for the directory); NULL without a home. Nothing is created.
 */
char *path_in_config(const char *name);
char *path_in_state(const char *name);
/* PATH with a leading "~/" expanded. */
char *path_expand_home(const char *path);
/* The first program of that name on PATH, or NULL. */
char *path_find_program(const char *name);
/* Like mkdir -p, private to the user. Returns 0 or an errno value. */
int path_make_dirs(const char *path);

#endif
