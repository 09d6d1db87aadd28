"""Stands for the Python of Snakemake and its jobs, and spares each of them the seconds that its imports take.

`warm.py --serve SOCKET` imports the heavy libraries and deltaparse once. `warm.py SCRIPT ARGUMENTS...` asks
the server named by WARM_SOCKET for a fork, which runs the script with the caller's streams, folder and environment.
"""

import json
import os
import socket
import sys

HEAVY = """numpy pandas pyarrow.parquet pydantic typer scipy.stats seaborn torch gensim pooch huggingface_hub conllu
    transformers.models.gpt2.modeling_gpt2 transformers.models.bert.modeling_bert transformers.models.auto.modeling_auto
    transformers.models.auto.tokenization_auto snakemake.cli snakemake.persistence.file pyarrow.pandas_compat
    pyarrow.compute matplotlib.backends.backend_pdf matplotlib.backends.backend_agg"""
LIBRARY = """cli studies explorer.gather study.analysis.accuracy study.analysis.layout study.plan.estimate
    study.runs.guard study.runs.rebuilding study.runs.journal report.plot models.causal models.masked models.encoder
    methods.delta_energy.sweep"""


def preload():
    import gc
    from importlib import import_module

    for name in (*HEAVY.split(), *(f"deltaparse.{module}" for module in LIBRARY.split())):
        import_module(name)
    # Each of these does some work once, and remembers it.
    import_module("snakemake.cli").get_argument_parser()
    import_module("transformers.conversion_mapping").get_checkpoint_conversion_mapping("bert")
    import_module("deltaparse.study.runs.provenance").environment()
    import_module("deltaparse.study.runs.provenance").code.cache_clear()
    gc.freeze()


def choose_the_package(search_path):
    """A test that edits a copy of deltaparse names it in PYTHONPATH, and then the preloaded one must go."""
    if search_path and search_path != os.environ.get("PYTHONPATH"):
        sys.path[:0] = search_path.split(os.pathsep)
        for name in [name for name in sys.modules if name.partition(".")[0] == "deltaparse"]:
            del sys.modules[name]


def run_job(connection):
    import atexit
    import runpy
    import traceback

    _, streams, _, _ = socket.recv_fds(connection, 1, 3)
    arguments, folder, environment = json.loads(connection.makefile().readline())
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
    sys.stdin = os.fdopen(0, closefd=False)  # the old one remembers whether it could seek
    os.chdir(folder)
    choose_the_package(environment.get("PYTHONPATH"))
    os.environ.clear()
    os.environ.update(environment)
    # Snakemake starts its scripts with this, so they come from the server too.
    sys.argv, sys.executable, status = arguments, environment["WARM_PYTHON"], 0
    atexit._clear()
    try:
        if arguments[0] == "-m":
            del sys.argv[0]
            runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
        else:
            sys.path.append(os.path.dirname(arguments[0]))  # noqa: PTH120
            runpy.run_path(arguments[0], run_name="__main__")
    except SystemExit as error:
        status = error.code or 0
    except Exception:
        status = traceback.format_exc()
    if isinstance(status, str):
        print(status, file=sys.stderr)
        status = 1
    atexit._run_exitfuncs()
    sys.stdout.flush()
    connection.sendall(bytes([status]))


def serve(address):
    import signal

    preload()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(address)
        server.listen()
        print("ready", flush=True)
        while True:
            with server.accept()[0] as connection:
                if os.fork() == 0:
                    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                    try:
                        run_job(connection)
                    finally:
                        os._exit(0)


def ask(arguments):
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(os.environ["WARM_SOCKET"])
        socket.send_fds(server, [b"."], [0, 1, 2])
        server.sendall(json.dumps([arguments, os.getcwd(), dict(os.environ)]).encode() + b"\n")  # noqa: PTH109
        sys.exit((server.recv(1) or b"\1")[0])


if __name__ == "__main__":
    serve(sys.argv[2]) if sys.argv[1] == "--serve" else ask(sys.argv[1:])
