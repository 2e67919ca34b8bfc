/* A shell or htop on one of a running job's nodes. */
#ifndef SJTOP_UI_NODE_TERMINAL_H
#define SJTOP_UI_NODE_TERMINAL_H

#include "ui/app.h"

/* What is kept while the user chooses a node. Set app, and zero the rest. */
struct node_terminal {
    struct app *app;
    struct entry *entry;
    struct strings nodes;
    bool htop;
};

/* Without NODE, a job that has several gets a menu. */
void node_terminal_open(struct node_terminal *terminal, const struct entries *targets, const char *node,
                        bool htop);
void node_terminal_clear(struct node_terminal *terminal);

#endif
