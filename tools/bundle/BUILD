exports_files([
    "pack.sh",
    "repack.py",
    "wheel_entry.py",
])
