/* Partitions and nodes, for the Cluster screen and `sjtop nodes`. A NULL partition means the whole cluster.
 */
#ifndef SJTOP_SHOW_PAGES_NODES_PAGE_H
#define SJTOP_SHOW_PAGES_NODES_PAGE_H

#include "judge/limits/capacity.h"
#include "model/job.h"
#include "model/site.h"
#include "show/draw/grid.h"
#include "show/draw/page.h"
#include "show/export/json.h"

/* Whether a partition is listed: those named in WANTED, or without it all that are not hidden. */
bool nodes_lists(const struct partition *partition, const char *wanted);
/* Fills an empty grid with a row for each of COUNT partitions. */
void partitions_grid(struct grid *grid, const struct site *site, const struct partition *const *partitions,
                     size_t count);
/* Its free GPUs, its limits and who may use it, in a paragraph. */
void nodes_limits(struct page *page, const struct site *site, const struct partition *partition);
/* The map in at most ROWS lines, with its legend. */
void nodes_map(struct page *page, const struct site *site, const struct partition *partition, int rows);
/* These draw nothing if there are none, and at most ROWS lines below their titles. */
void nodes_troubles(struct page *page, const struct site *site, const struct partition *partition,
                    size_t rows);
void nodes_reservations(struct page *page, const struct site *site, int64_t now, size_t rows);

/* A line for its CPUs, its load, its memory and each kind of GPU. */
void node_meters(struct page *page, const struct node *node);
/* Fills an empty grid with a row for each of COUNT nodes. */
void nodes_grid(struct grid *grid, const struct site *site, const struct node *const *nodes, size_t count);
/* QUEUE may be NULL while it is unknown. */
void node_page(struct page *page, const struct site *site, const struct node *node, const struct jobs *queue,
               int64_t now);
bool node_runs(const struct node *node, const struct job *job);

const char *node_use_word(enum node_use use);
enum style node_use_style(enum node_use use);
/* "a100 1/2, v100 0/4": free and total, then why IDLE ones are not free. The caller frees it. */
char *nodes_gpu_text(const struct gpu_stocks *gpus, bool any_free, struct idle_gpus idle);

/* Writes "partitions", "nodes" and "reservations"; with QUEUE, each node's "jobs" too. */
void nodes_json(struct json *json, const struct site *site, const char *wanted, const struct node_refs *nodes,
                const struct jobs *queue);

#endif
