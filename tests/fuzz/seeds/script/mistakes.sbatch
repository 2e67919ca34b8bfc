#!/bin/bash
#SBATCH -N 4
# SBATCH --mem=4G
  #SBATCH -p x
#SBATCH --cpus_per_task=4 --cores-per-task 3
#SBATCH –mem=4G
#SBATCH -o logs/%x.out
#SBATCH -o logs/a_%A.out --array=1-4 --mem=8 --mail-user=a@b
#SBATCH -time=10 -J $NAME
#SBATCH --gres=gpu:4
export OMP_NUM_THREADS=8
#SBATCH -t 5
./a.out
