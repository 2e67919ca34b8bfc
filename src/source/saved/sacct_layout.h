/* How a table of saved sacct output is laid out, learnt from its header, and how its lines fall into cells.
 * A zeroed layout is empty; it owns its lists. */
#ifndef SJTOP_SOURCE_SAVED_SACCT_LAYOUT_H
#define SJTOP_SOURCE_SAVED_SACCT_LAYOUT_H

#include "source/slurm/sacct_row.h"
#include "util/buf.h"

struct layout_field {
    enum sacct_column column; /* SACCT_NO_COLUMN for one that sjtop has no use for */
    bool is_free;             /* users choose its text, so it may hold the delimiter */
    bool is_list;             /* of resources, between commas */
    bool is_untitled;
    size_t start, end; /* in a table of fixed widths */
};

struct sacct_layout {
    VEC(struct layout_field) fields;
    char delimiter[16]; /* empty for fixed widths */
    bool quoted;        /* as in CSV */
    bool ruled;         /* the widths come from a line of dashes, not from the titles */
    char *header;
    VEC(char *) pieces;
    struct buf copy, expanded;
};

/* Replaces LAYOUT if LINE is a header. */
bool sacct_layout_take_header(struct sacct_layout *layout, const char *line);
/* Whether LINE is only dashes and the like. Under a header of fixed widths, those give the columns. */
bool sacct_layout_take_rule(struct sacct_layout *layout, const char *line);
/* Whether LINE, which is no such header, has the titles of a table without JobID. */
bool sacct_is_foreign_header(const char *line);
/* Replaces INTO's text with LINE as a terminal shows it. */
void sacct_expand_tabs(struct buf *into, const char *line);
void sacct_layout_free(struct sacct_layout *layout);

enum split {
    SPLIT_DONE,
    SPLIT_TOO_FEW, /* the row may go on in the next line */
    SPLIT_TOO_MANY,
    SPLIT_AMBIGUOUS,
    SPLIT_MISALIGNED,
};

/* Fills CELLS, one for each sacct_column, with text that lasts until the next call. */
enum split sacct_layout_split(struct sacct_layout *layout, const char *line, size_t len, const char **cells);
/* Cuts a copy of LINE at the delimiter, into the layout's pieces. False if a quote is left open. */
bool sacct_layout_cut(struct sacct_layout *layout, const char *line, size_t len);

#endif
