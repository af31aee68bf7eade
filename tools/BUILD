exports_files(["environment"])
