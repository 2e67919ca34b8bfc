#!/bin/bash
#SBATCH --time=00:10:00
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=8
#SBATCH --mem-per-cpu=500M
#SBATCH --mail-type=END,FAIL --mail-user=someone@example.org
module load openmpi
export OMP_NUM_THREADS=1
time mpirun ./solver
