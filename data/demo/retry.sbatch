#!/bin/sh
#SBATCH --job-name=align
#SBATCH --mem=100M
#SBATCH --time=1

# Fails for want of its input, and succeeds when it is submitted again. Both tries are one row.
sort "$1"
