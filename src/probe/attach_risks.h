/* What must be ruled out before a debugger stops a process. Both read /proc, and may wait for a filesystem.
 */
#ifndef SJTOP_PROBE_ATTACH_RISKS_H
#define SJTOP_PROBE_ATTACH_RISKS_H

#include "model/stack.h"

/* TROUBLE_CALL if the main thread, or with ALL_THREADS any thread, sleeps in a system call that a stop would
 * cut short; TROUBLE_FORBIDDEN if the kernel does not say; else TROUBLE_NONE. */
enum stack_trouble attach_risk_of_stop(int pid, bool all_threads);
/* Whether the paths of its code lead to other files here than in its own mount namespace. A debugger would
 * take function names from those. */
bool attach_sees_other_files(int pid);

#endif
