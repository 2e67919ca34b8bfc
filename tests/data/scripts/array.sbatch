#!/bin/bash
#SBATCH --time=00:10:00
#SBATCH --array=0-99:2%10
#SBATCH --output=sweep-%A_%a.out
#SBATCH --error=sweep-%j.err
./point "$SLURM_ARRAY_TASK_ID"
