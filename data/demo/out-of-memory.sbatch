#!/bin/sh
#SBATCH --job-name=too-big
#SBATCH --mem=200M
#SBATCH --time=5

# Needs more memory than it asks for, and is killed after about twelve seconds.
srun ./load --busy 1 --duty 10 --mem 300 --grow 16 --seconds 60
