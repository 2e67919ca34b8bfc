#!/bin/sh
#SBATCH --job-name=sweep
#SBATCH --array=1-4
#SBATCH --mem=50M
#SBATCH --time=10

# Four learning rates in one row. Each task fits a line by gradient descent, and the largest rate diverges.
rate=$(echo 0.01 0.04 0.02 1e30 | cut -d' ' -f"$SLURM_ARRAY_TASK_ID")
echo "lr=$rate"
./load --busy 1 --duty 2 --mem 30 --seconds 400 &
awk -v rate="$rate" 'BEGIN {
    for (epoch = 1; epoch <= 400; epoch++) {
        slope -= rate * 2 * (slope - 3)
        printf "Epoch %d/400  loss %.4g\n", epoch, (slope - 3) ^ 2 + rate ^ 2 + 0.1
        fflush()
        system("sleep 1")
    }
}'
