#!/bin/sh
#SBATCH --job-name=fit
#SBATCH --mem=100M
#SBATCH --time=30

# Forgot to activate its environment. Press e to mend it, and R to submit it again.
echo "fitting on $SLURMD_NODENAME"
python3 -c 'import fitting_tools'
