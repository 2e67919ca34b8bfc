#include "bridge/bridge.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "--version") == 0) {
        printf("%d.%02d.%d\n", SLURM_VERSION_MAJOR(SLURM_VERSION_NUMBER),
               SLURM_VERSION_MINOR(SLURM_VERSION_NUMBER), SLURM_VERSION_MICRO(SLURM_VERSION_NUMBER));
        return EXIT_SUCCESS;
    }
    if (argc < 3) {
        fputs("sjtop-slurm answers sjtop's questions; run sjtop instead.\n", stderr);
        return 2;
    }
    static char buffer[1 << 16];
    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    bridge_set_separator(argv[1]);
    slurm_init(NULL);
    int status = strcmp(argv[2], "jobs") == 0    ? bridge_jobs(argv + 2)
                 : strcmp(argv[2], "usage") == 0 ? bridge_usage(argv + 2)
                                                 : bridge_cluster(argv + 2);
    /* Freeing a large answer and unloading the plugins would only keep the user waiting. */
    _exit(fflush(stdout) == 0 ? status : EXIT_FAILURE);
}
