load("//tests:programs.bzl", "program_test")

# The first two make namespaces of their own, and run Debian's programs in them as root.
program_test(
    name = "cluster_test",
    needs = "FFMPEG RESNET SBATCH TOY VIDEO",
    tags = ["no-sandbox"],
    threaded = True,
)

program_test(
    name = "launchers_test",
    needs = "MPIRUN RESNET TOY",
    tags = ["no-sandbox"],
    threaded = True,
)

program_test(
    name = "stragglers_test",
    needs = "TOY",
    tags = ["exclusive-if-local"],
    threaded = True,
)

program_test(
    name = "watchdog_test",
    needs = "MPIRUN TOY",
)
