#!/bin/sh
#SBATCH --job-name=growing
#SBATCH --gres=gpu:1
#SBATCH --mem=500M
#SBATCH --time=30

# Leaks a MiB a second, and so will reach its memory limit long before its time limit.
srun ./load --busy 1 --duty 5 --mem 600 --grow 1
