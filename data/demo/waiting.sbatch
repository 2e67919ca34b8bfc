#!/bin/sh
#SBATCH --mem=100M
#SBATCH --time=5

# scripts/demo submits this several times, each with options that make it wait for another reason.
./load --mem 60 --seconds 30
