/* The start and the end of a job's logs, as they lay on disk. Plain data that owns its bytes. */
#ifndef SJTOP_MODEL_LOG_EXCERPT_H
#define SJTOP_MODEL_LOG_EXCERPT_H

#include "util/buf.h"
#include "util/vec.h"

#include <stdbool.h>
#include <stdint.h>

enum excerpt_status {
    EXCERPT_UNNAMED, /* there is none; for stderr, also when it goes where stdout does */
    EXCERPT_READ,
    EXCERPT_MISSING,
    EXCERPT_UNREADABLE,
    EXCERPT_NOT_A_FILE,
    EXCERPT_BINARY,
    EXCERPT_HUNG,          /* for the caller to set, when the reader did not return */
    EXCERPT_READER_KILLED, /* for the caller to set too */
};

/* Whose output a file holds. */
enum log_owner {
    OWNER_THIS_RUN,      /* the bytes that are given are the run's */
    OWNER_ENDS_WITH_RUN, /* the last are, and earlier runs' come before them, up to a place that is not known
                          */
    OWNER_EARLIER_RUN,   /* this run has written nothing */
    OWNER_LATER_RUN,     /* which has written over it */
    OWNER_UNKNOWN,       /* it was written to after the run's end */
};

/* Of a job's log it holds only the run's own bytes, and is empty if none is known to be. */
struct excerpt_file {
    enum excerpt_status status;
    int error; /* errno, when it is unreadable */
    char *path;
    enum log_owner owner;
    int64_t start;        /* the offset of the head in the file */
    int64_t size;         /* from there */
    int64_t lines_before; /* the head; or UNKNOWN */
    int64_t mtime;        /* or UNKNOWN */
    struct buf head;      /* its first bytes: all of a small file */
    struct buf tail;      /* its last bytes, where some before them were passed over */
    int64_t tail_line;    /* the number of the line in which the tail starts, or UNKNOWN */
};

/* A zeroed one has no logs. */
struct log_excerpt {
    struct excerpt_file out, err;
    struct excerpt_file program_log, program_input; /* GROMACS's and LAMMPS's, where the script names them */
};

/* One state of a line: a progress bar that carriage returns redraw gives many, with one number. */
struct excerpt_line {
    int64_t offset;
    int64_t number; /* from 1, or UNKNOWN */
    char *text;     /* never blank, and without escape codes */
    bool after_gap; /* the lines before it were passed over */
    bool after_blank;
};

struct excerpt_lines {
    VEC_OF(struct excerpt_line);
};

/* Makes FILE hold all LEN BYTES, as if they had been read from PATH. */
void excerpt_file_set(struct excerpt_file *file, const char *path, const char *bytes, size_t len);
/* The line that stands for the unread middle of a saved log. */
#define EXCERPT_GAP "\n[...]\n"

/* Sets the status of a file whose head and tail were filled in: read, or binary. */
void excerpt_file_finish(struct excerpt_file *file);
/* A sentence on why it gives no text, which the caller frees; NULL if it was read. */
char *excerpt_file_trouble(const struct excerpt_file *file);
/* A sentence on why a log is not simply the run's, or NULL. It is translated, and not to be freed. */
const char *log_owner_note(enum log_owner owner);
/* When either log was last written to, or UNKNOWN. */
int64_t log_excerpt_mtime(const struct log_excerpt *excerpt);
void log_excerpt_free(struct log_excerpt *excerpt);

void excerpt_lines_of(const struct excerpt_file *file, struct excerpt_lines *lines);
void excerpt_lines_free(struct excerpt_lines *lines);

#endif
