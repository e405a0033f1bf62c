#!/bin/bash
# Runs the two MPI examples with one task for each GPU. From the top of the repository, after
# building the "cuda" preset:
#
#   sbatch examples/slurm/several_nodes.sbatch
#
# --gres and --mem count for each node. To use four GPUs of each, give --gres=gpu:4 and
# --ntasks-per-node=4. The partition and the modules have other names on some clusters: see
# docs/clusters.md.

#SBATCH --job-name=several_nodes
#SBATCH --partition=gpu
#SBATCH --nodes=2
#SBATCH --gres=gpu:1
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=8
#SBATCH --mem=8G
#SBATCH --time=00:10:00
#SBATCH --output=several_nodes-%j.out

set -e
module load cuda/12.8 openmpi # those that you built with

# --kill-on-bad-exit ends every task when one fails, so that none waits out the time limit.
for example in 29_regression_ranks 30_heat_ranks; do
  srun --mpi=pmix --kill-on-bad-exit --cpus-per-task="$SLURM_CPUS_PER_TASK" \
    "build/cuda/examples/$example"
done
