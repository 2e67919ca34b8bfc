#!/bin/sh
#SBATCH --job-name=too-slow
#SBATCH --mem=100M
#SBATCH --time=2

# Needs ten minutes and asks for two, as its own log soon shows.
./load --busy 1 --duty 10 --mem 60 &
for epoch in $(seq 600); do
    echo "Epoch $epoch/600  loss $((9000 / (epoch + 9)))"
    sleep 1
done
kill $!
