#!/bin/bash
#SBATCH --time=00:10:00
#SBATCH --gres=gpu:a100:2
#SBATCH --cpus-per-task=4
#SBATCH --mem=6G
source venv/bin/activate
python train.py
