/* Samples on their way from the probes, and the orders that go back, as the lines of wire/fields.h.
 *
 * A sample is a version line (V), its figures (S), cores (C), GPUs (G) and processes (P), and a count of
 * those lines (E). Every line names its node and is shorter than the 1,024 bytes that srun keeps together, so
 * nodes may interleave. The input is untrusted: a sample with a line missing is dropped, and all else
 * skipped.
 */
#ifndef SJTOP_WIRE_SAMPLE_H
#define SJTOP_WIRE_SAMPLE_H

#include "model/sample.h"
#include "wire/fields.h"

enum { SAMPLE_VERSION = 1 };

void sample_write(struct buf *out, const struct sample *sample);

struct sample_reader;

/* Receives the lines that are no part of a sample. LINE is NULL unless TEXT was a checked line. */
typedef void sample_other_line(void *context, const char *text, const struct checked_line *line);

/* ON_OTHER may be NULL. Neither callback may free the reader. */
struct sample_reader *sample_reader_new(sample_sink *on_sample, sample_other_line *on_other, void *context);
/* For input that is not from a probe. */
void sample_reader_allow_long_lines(struct sample_reader *reader, size_t longest);
void sample_reader_feed(struct sample_reader *reader, const char *bytes, size_t len);
/* Whether it has skipped a sample of another version. */
bool sample_reader_met_other_version(const struct sample_reader *reader);
void sample_reader_free(struct sample_reader *reader);

/* A probe that runs under such a name is a copy, and removes its file. */
#define PROBE_COPY_PREFIX "/tmp/sjtop-probe."

/* No debugger starts later than this many times attach_ms into a look at the stacks. */
enum { ORDER_ATTACH_ROUNDS = 4 };

#define ORDER_EVERY_NODE "*"

/* What the probes should do. Each order also tells them that someone still listens. */
struct probe_order {
    int64_t interval_ms;
    char processes_of[SAMPLE_NAME_SIZE]; /* a node, ORDER_EVERY_NODE, or "" for none */
    int64_t threads;                     /* 1 for their threads too */
    /* With stacks at 1, a probe sends those of wire/stacks.h, once. */
    int64_t stacks;
    int64_t attach_ms;       /* how long a debugger may hold one process; 0 for no debugger */
    int64_t mem_limit_bytes; /* of a node, for where no cgroup says; 0 if unknown */
};

void order_write(struct buf *out, const struct probe_order *order);
/* Cuts TEXT up. ORDER is untouched unless TEXT is one. */
bool order_read(char *text, struct probe_order *order);

#endif
