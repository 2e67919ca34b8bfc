#!/bin/sh
#SBATCH --job-name=sweep
#SBATCH --array=1-60%1
#SBATCH --mem=50M
#SBATCH --time=1

# Many tiny tasks, one at a time, of which the second fails. They fold into one row.
./load --mem 20 --seconds 8
[ "$SLURM_ARRAY_TASK_ID" -ne 2 ] || cat input-2.csv
