#!/bin/bash
# Runs one example on one GPU. From the top of the repository, after building the "cuda" preset:
#
#   sbatch examples/slurm/one_gpu.sbatch
#
# The partition and the module have other names on some clusters: see docs/clusters.md.

#SBATCH --job-name=one_gpu
#SBATCH --partition=gpu
#SBATCH --gres=gpu:1
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=8
#SBATCH --mem=8G
#SBATCH --time=00:05:00
#SBATCH --output=one_gpu-%j.out

set -e
module load cuda/12.8 # the one that you built with

# Some versions of srun do not inherit the job's cores, which gpukit's large copies use.
srun --cpus-per-task="$SLURM_CPUS_PER_TASK" build/cuda/examples/02_add_arrays
