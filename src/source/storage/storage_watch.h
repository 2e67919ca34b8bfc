/* Keeps a cluster's site->storage filled: the directories that are asked for are read in a child, and again
 * if they are asked for a minute later. The site's revision grows with each answer that bears on a finding.
 * All but storage_watch_new take NULL, which is what saved data has. */
#ifndef SJTOP_SOURCE_STORAGE_STORAGE_WATCH_H
#define SJTOP_SOURCE_STORAGE_STORAGE_WATCH_H

#include "model/storage.h"
#include "source/slurm/client.h"

struct storage_watch;

/* NULL if the config turns quotas off. Both must outlive it. */
struct storage_watch *storage_watch_new(struct slurm *slurm, const struct config *config);
void storage_watch_free(struct storage_watch *watch);

void storage_watch_add(struct storage_watch *watch, const char *path);
/* Those of storage_paths_of_job. */
void storage_watch_add_job(struct storage_watch *watch, const struct job *job);
/* For an overview: where one of the user's jobs ran, unless many directories near it are known already. */
void storage_watch_add_past(struct storage_watch *watch, const struct job *job);
/* The home and the directories that the config names. */
void storage_watch_add_usual(struct storage_watch *watch);
bool storage_watch_is_done(const struct storage_watch *watch);
/* CHANGED, which may be NULL, is called whenever the revision grows. There is one listener. */
void storage_watch_listen(struct storage_watch *watch, loop_callback *changed, void *context);

#endif
