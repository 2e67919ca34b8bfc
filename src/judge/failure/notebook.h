/* The address of a notebook server, from its log, and how to reach it from the user's own computer. Pure. */
#ifndef SJTOP_JUDGE_FAILURE_NOTEBOOK_H
#define SJTOP_JUDGE_FAILURE_NOTEBOOK_H

#include "model/log_excerpt.h"
#include "util/vec.h"

/* The last address that a Jupyter server printed, or NULL. The caller frees it. */
char *notebook_address(const struct log_excerpt *excerpt);
/* Adds the ssh command that opens a tunnel through LOGIN, a user and host, to NODE; then the address to open.
 */
void notebook_tunnel(const char *address, const char *login, const char *node, struct strings *out);

#endif
