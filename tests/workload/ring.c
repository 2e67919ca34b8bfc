/* A tightly coupled MPI job: every round is a little work and an all-reduce. Build: mpicc -O1 -o ring ring.c
 * Usage: ring SECONDS [stick]
 * Rank 0 prints a line a second, and at the end the rounds a second. With "stick" the last rank then leaves
 * the others waiting for it for ever. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#if __has_include(<mpi.h>)
#include <mpi.h>

enum { WORK = 20000 };

int main(int argc, char **argv)
{
    int rank = 0;
    int ranks = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    double seconds = argc > 1 ? strtod(argv[1], NULL) : 1;
    double start = MPI_Wtime();
    double elapsed = 0;
    long rounds = 0;
    for (int printed = 0; elapsed < seconds; rounds++) {
        for (volatile int i = 0; i < WORK; i++)
            continue;
        double mine = MPI_Wtime() - start;
        MPI_Allreduce(&mine, &elapsed, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
        if (rank == 0 && elapsed > printed) {
            printf("second %d\n", printed++);
            fflush(stdout);
        }
    }
    if (rank == 0)
        printf("rate %.1f\n", (double)rounds / elapsed);
    fflush(stdout);
    if (argc > 2 && rank == ranks - 1)
        pause();
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}
#endif
