#!/bin/bash
#SBATCH --time=00:10:00
#SBATCH -J "one step" --mem 2G  # a comment
##SBATCH --partition=debug
# Submit with: sbatch -p main serial.sbatch

echo "It's $(date)"
./simulate input.dat > result.txt 2>&1
