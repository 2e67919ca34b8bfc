#!/bin/sh
#SBATCH --job-name=serial
#SBATCH --cpus-per-task=4
#SBATCH --mem=4G
#SBATCH --time=1:00:00

# Asks for four cores and plenty of memory, for a small program with one thread.
./load --busy 1 --duty 80 --mem 100 --seconds 600
