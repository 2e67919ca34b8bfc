/* sacct prints local times with no zone, so the hour in which daylight saving time ends comes twice, and a
 * step may seem to end before it starts. Its Elapsed is right, and tells the two hours apart. */
#ifndef SJTOP_SOURCE_SAVED_SACCT_CLOCK_H
#define SJTOP_SOURCE_SAVED_SACCT_CLOCK_H

#include "model/job.h"

/* For a job whose times were read from dates: whether the clocks went back while it ran. */
bool clock_went_back(const struct job *job);
/* Gives its steps the times that they would have had if the clocks had been left alone. Call it once. */
void clock_correct(struct job *job);

#endif
