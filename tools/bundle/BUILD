exports_files(["pack.sh"])
