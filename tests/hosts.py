"""Hosts of the test's own: namespaces with their own network, name and mounts."""

import subprocess

from processes import read, wait_until

ADDRESSES = {"gpu03": "192.0.2.3", "gpu04": "192.0.2.4"}


class Host:
    def __init__(self, name, folder):
        self.name = name
        self.holder = subprocess.Popen(
            ["unshare", "--net", "--uts", "--mount", "cat"], stdin=subprocess.PIPE
        )
        wait_until(lambda: read(folder / f"/proc/{self.holder.pid}/comm") == "cat\n")
        # What goes before a command to run it here.
        self.enter = ["nsenter", f"-t{self.holder.pid}", "-n", "-u", "-m", f"--wdns={folder}"]

        # As on Debian, a host finds its own name on loopback.
        names = folder / f"{name}.hosts"
        known = {"localhost": "127.0.0.1"} | ADDRESSES | {name: "127.0.1.1"}
        names.write_text("".join(f"{address} {host}\n" for host, address in known.items()))
        self.run("mount", "--bind", names, "/etc/hosts")
        self.run("hostname", name)
        self.run("ip", "link", "set", "lo", "up")

    def run(self, *words, **options):
        command = [*self.enter, *map(str, words)]
        return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout

    def connect(self, other):
        peer = ["peer", "name", "wire", "netns", other.holder.pid]
        self.run("ip", "link", "add", "wire", "type", "veth", *peer)
        for host in [self, other]:
            host.run("ip", "address", "add", f"{ADDRESSES[host.name]}/24", "dev", "wire")
            host.run("ip", "link", "set", "wire", "up")

    def close(self):
        self.holder.communicate()
