exports_files(["train.sbatch"])
