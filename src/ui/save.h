/* The key that puts a job in one file. `sjtop report --save` does the work, so the keys never wait for it. */
#ifndef SJTOP_UI_SAVE_H
#define SJTOP_UI_SAVE_H

#include "ui/app.h"

struct save {
    struct app *app;
    const struct slurm *slurm;
    char *id;
    struct child *child;
};

/* Asks for the file's name. ID is a job's or an array's. */
void save_begin(struct save *save, const struct slurm *slurm, const char *id);
/* A file that is being written is waited for, since it was asked for. */
void save_end(struct save *save);

#endif
