#!/bin/sh
#SBATCH --job-name=efficient
#SBATCH --cpus-per-task=1
#SBATCH --mem=300M
#SBATCH --time=3

# Uses what it asks for. Keep it open: after two minutes the live view turns into its report.
srun ./load --busy 1 --duty 90 --mem 200 --seconds 120 &
for step in $(seq 120); do
    echo "step $step/120  energy -$((4000 + step * 3))"
    sleep 1
done
wait
