#!/bin/bash
#SBATCH --time=00:10:00
#SBATCH -c8
export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK
./solver
