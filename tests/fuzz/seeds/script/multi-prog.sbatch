#!/bin/bash
#SBATCH --time=00:10:00
#SBATCH --ntasks=4
cat > ranks.conf <<EOF
0    ./leader
1-3  ./worker %t
EOF
srun --multi-prog ranks.conf
