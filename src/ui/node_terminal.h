/* A shell or htop on one of a running job's nodes. */
#ifndef SJTOP_UI_NODE_TERMINAL_H
#define SJTOP_UI_NODE_TERMINAL_H

#include "ui/app.h"

/* What is kept while the user chooses a node. Set app, and zero the rest. */
struct node_terminal {
    struct app *app;
    struct entry *entry;
    struct strings nodes;
    size_t chosen;
    struct step_claim *claim;
    bool htop;
};

/* The one running job of the user's among TARGETS; else NULL, after saying why not. */
struct entry *node_terminal_target(struct app *app, const struct entries *targets);
/* Without NODE, a job that has several gets a menu. */
void node_terminal_open(struct node_terminal *terminal, const struct entries *targets, const char *node,
                        bool htop);
void node_terminal_clear(struct node_terminal *terminal);

#endif
