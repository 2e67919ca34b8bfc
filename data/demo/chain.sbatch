#!/bin/sh
#SBATCH --job-name=ocean
#SBATCH --mem=100M
#SBATCH --time=2

# Needs four minutes where a job gets two, so each of three links carries on from the last one's checkpoint.
./load --busy 1 --duty 5 --mem 60 &
for step in $(seq "$(cat ocean.checkpoint 2>/dev/null || echo 1)" 240); do
    echo "step $step/240  energy -$((4000 + step * 3))"
    echo "$step" >ocean.checkpoint
    sleep 1
done
kill $!
