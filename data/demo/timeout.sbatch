#!/bin/sh
#SBATCH --job-name=too-slow
#SBATCH --mem=100M
#SBATCH --time=1

# Needs ten minutes and asks for one.
srun ./load --busy 1 --duty 10 --mem 60 --seconds 600
