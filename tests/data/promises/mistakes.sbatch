#SBATCH --ntasks=4 --ntasks=4 --cpus-per-task=2 --mem=8 --array=1-2
#SBATCH --output=nowhere/log --mail-user=a@example.org --nodse=1 --signal=SOON
export OMP_NUM_THREADS=7
#SBATCH --time=5
./solver
