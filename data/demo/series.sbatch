#!/bin/sh
#SBATCH --job-name=scale
#SBATCH --mem=50M
#SBATCH --time=1

# The same work on 1, 2 and 4 CPUs, part of it serial. Tag the three with Space, and press = to compare them.
sleep 2
./load --busy "$SLURM_CPUS_PER_TASK" --duty 10 --cpu 0.6
