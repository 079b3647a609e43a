"""Loaded into each Python process of a run. It reroutes sockets, since not every library reads HTTPS_PROXY."""

import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))
RUN = os.path.dirname(HERE)

with open(os.path.join(RUN, "settings")) as settings:
    _, TLS_PORT, OFFLINE, GATEWAY, ALLOWED = settings.read().split("\n")

noted = set()
# The addresses of names that were let through.
resolved = set()


def name_of(host):
    return (host.decode() if isinstance(host, bytes) else host or "localhost").lower().strip("[].")


def is_loopback(name):
    is_address = name.startswith(("127.", "::ffff:127.")) and name.split(":")[-1].replace(".", "").isdigit()
    return is_address or name in ("localhost", "0.0.0.0", "::", "::1") or name.endswith(".localhost")


def note(line):
    if line not in noted and os.path.isdir(RUN):
        noted.add(line)
        with open(os.path.join(RUN, "hosts"), "a") as hosts:
            hosts.write(line + "\n")


def rerouted(host, port):
    name = name_of(host)
    # Without a port it is only a look-up, as of the machine's own name.
    if not port or is_loopback(name) or name in resolved:
        return host, port
    is_gateway = name in GATEWAY.split()
    if is_gateway and str(port) in ("443", "https"):
        return "127.0.0.1", int(TLS_PORT)
    if is_gateway or (OFFLINE == "offline" and name not in ALLOWED.split()):
        note("refused " + name)
        raise ConnectionRefusedError("Hookladder refused a call to " + name)
    note("called " + name)
    return host, port


def patch_socket(socket):
    look_up = socket.getaddrinfo

    def getaddrinfo(host, port, *rest, **named):
        found = look_up(*rerouted(host, port), *rest, **named)
        if port:
            resolved.update(entry[4][0] for entry in found)
        return found

    def rerouting(connect):
        def connecting(self, address):
            if self.family in (socket.AF_INET, socket.AF_INET6) and self.type == socket.SOCK_STREAM:
                address = (*rerouted(*address[:2]), *address[2:])
            return connect(self, address)

        return connecting

    socket.getaddrinfo = getaddrinfo
    socket.socket.connect = rerouting(socket.socket.connect)
    socket.socket.connect_ex = rerouting(socket.socket.connect_ex)


def patch_ssl(ssl):
    load = ssl.SSLContext.load_verify_locations
    with open(os.path.join(RUN, "ca.pem")) as file:
        authority = file.read()

    def load_verify_locations(self, *given, **named):
        load(self, *given, **named)
        load(self, cadata=authority)

    ssl.SSLContext.load_verify_locations = load_verify_locations


class PatchOnImport:
    """Importing these modules here would slow every start, and come before gevent's own patches."""

    patches = {"socket": patch_socket, "ssl": patch_ssl}

    def find_spec(self, name, *_):
        patch = self.patches.pop(name, None)
        if not patch:
            return None
        from importlib.machinery import PathFinder

        spec = PathFinder.find_spec(name)
        if spec:
            run = spec.loader.exec_module
            spec.loader.exec_module = lambda module: (run(module), patch(module))
        return spec


def run_next_sitecustomize():
    from importlib.machinery import PathFinder

    spec = PathFinder.find_spec("sitecustomize", [each for each in sys.path if os.path.abspath(each) != HERE])
    if spec and spec.loader:
        module = type(sys)("sitecustomize")
        module.__file__, module.__spec__ = spec.origin, spec
        sys.modules["hookladder_sitecustomize"] = sys.modules["sitecustomize"]
        sys.modules["sitecustomize"] = module
        spec.loader.exec_module(module)


for loaded in set(PatchOnImport.patches) & set(sys.modules):
    PatchOnImport.patches.pop(loaded)(sys.modules[loaded])
sys.meta_path.insert(0, PatchOnImport())
run_next_sitecustomize()
