#!/bin/sh
#SBATCH --ntasks=3 --time=60 --partition=debug
cat >ranks.conf <<END
0 ./leader
1 ./worker
END
srun --multi-prog ranks.conf
