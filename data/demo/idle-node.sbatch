#!/bin/sh
#SBATCH --job-name=idle-node
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --mem=200M
#SBATCH --time=15

# Without srun or mpirun a program starts on the first node only, and the second does nothing.
./load --busy 1 --duty 60 --mem 120 --seconds 600
