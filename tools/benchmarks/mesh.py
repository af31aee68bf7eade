"""Makes hosts out of network namespaces, with a wire of its own between every two."""

import itertools
import subprocess
from types import TracebackType


class Mesh:
    """Hosts named node0, node1 and so on, which reach nothing but each other. It takes root."""

    def __init__(self, hosts: int) -> None:
        # A namespace lives as long as its `cat`, which echoes once the namespace exists.
        self.holders = [
            subprocess.Popen(
                ["unshare", "--net", "--uts", "cat"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
            )
            for _ in range(hosts)
        ]
        for host, holder in enumerate(self.holders):
            assert holder.stdin and holder.stdout
            holder.stdin.write(b"\n")
            holder.stdin.flush()
            holder.stdout.readline()
            self.run(host, f"hostname node{host}")
            self.run(host, "ip link set lo up")
        for a, b in itertools.combinations(range(hosts), 2):
            self.run(a, f"ip link add to{b} type veth peer name to{a} netns {self.holders[b].pid}")
        for a, b in itertools.permutations(range(hosts), 2):
            self.run(a, f"ip address add {self.address(a)} peer {self.address(b)} dev to{b}")
            self.run(a, f"ip link set to{b} up")

    def __enter__(self) -> "Mesh":
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        for holder in self.holders:
            holder.communicate()

    @staticmethod
    def address(host: int) -> str:
        return f"192.0.2.{host + 1}"

    def enter(self, host: int) -> list[str]:
        """Returns the words that go before a command to run it on `host`."""
        return ["nsenter", f"--target={self.holders[host].pid}", "--net", "--uts"]

    def run(self, host: int, command: str) -> None:
        subprocess.run([*self.enter(host), *command.split()], check=True)

    def limit(self, a: int, b: int, megabits: int) -> None:
        """Slows the wire between two hosts, in both directions."""
        for own, other in [(a, b), (b, a)]:
            bucket = f"tbf rate {megabits}mbit burst 256kb latency 100ms"
            self.run(own, f"tc qdisc add dev to{other} root {bucket}")
