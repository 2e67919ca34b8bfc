/* Records one run of one job: keeps a probe going in it and writes what that sees, blocking on the file.
 * Whatever goes wrong is noted in the recording, where the job's report shows it. */
#ifndef SJTOP_SOURCE_RECORDING_RECORDER_H
#define SJTOP_SOURCE_RECORDING_RECORDER_H

#include "model/job.h"
#include "source/slurm/client.h"

struct recorder_setup {
    const struct config *config; /* these two must outlive the recorder */
    struct slurm *slurm;
    const struct job *job;                    /* copied; as for probe_start, with its cluster and start */
    bool on_its_node;                         /* this process is in the job, so its own node needs no step */
    void (*on_trouble)(const char *sentence); /* optional */
};

struct recorder;

struct recorder *recorder_start(const struct recorder_setup *setup);
void recorder_note(struct recorder *recorder, const char *sentence);
/* Writes the slices that are not full yet. */
void recorder_flush(struct recorder *recorder);
/* Whether it has stopped trying. It cannot tell the job's end from a lost step: its owner stops it. */
bool recorder_gave_up(const struct recorder *recorder);
bool recorder_has_samples(const struct recorder *recorder);
/* Whether samples are arriving now. */
bool recorder_is_sampling(const struct recorder *recorder);
/* Flushes and frees it. Takes NULL. */
void recorder_stop(struct recorder *recorder);

#endif
