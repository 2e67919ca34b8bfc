#!/bin/sh
#SBATCH --job-name=efficient
#SBATCH --cpus-per-task=1
#SBATCH --mem=300M
#SBATCH --time=2

# Uses what it asks for. Keep it open: after 90 seconds the live view turns into its report.
srun ./load --busy 1 --duty 90 --mem 200 --seconds 90
