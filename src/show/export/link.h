/* The address of a job on the site's Grafana, made from the template in [grafana] url. */
#ifndef SJTOP_SHOW_EXPORT_LINK_H
#define SJTOP_SHOW_EXPORT_LINK_H

#include "model/job.h"

/* The address, or NULL and a sentence in *WHY, unless WHY is NULL; the caller frees either. With FOLLOW, a
 * running job's graphs go on growing instead of ending at NOW. */
char *link_fill(const char *template, const struct job *job, int64_t now, bool follow, char **why);

#endif
