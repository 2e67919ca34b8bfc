#!/bin/sh
#SBATCH --job-name=too-slow
#SBATCH --mem=100M
#SBATCH --time=1

# Needs three minutes and asks for one, as its own log soon shows.
./load --busy 1 --duty 10 --mem 60 &
for epoch in $(seq 180); do
    echo "Epoch $epoch/180  loss $((9000 / (epoch + 9)))"
    sleep 1
done
kill $!
