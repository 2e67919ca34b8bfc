#!/bin/bash
#SBATCH --time=00:10:00
#SBATCH -N 2 -n 4 -c 4
export OMP_NUM_THREADS=4
srun \
    ./solver
