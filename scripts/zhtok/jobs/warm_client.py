"""`warm_client.py SCRIPT ARGUMENTS` has `warm.py` run the script, or else runs it by itself."""

# `signal` and `socket` would double the time that this takes.
import _signal  # type: ignore[import-not-found]
import _socket
import marshal
import os
import sys

ADDRESS = "ZHTOK_WARM"


def main() -> None:
    server = _socket.socket(_socket.AF_UNIX)
    try:
        server.connect(os.environ[ADDRESS])
        is_taken = bool(server.recv(1))
    except (KeyError, OSError):
        is_taken = False
    if not is_taken:
        os.execv(sys.executable, [sys.executable, *sys.argv[1:]])
    _signal.signal(_signal.SIGINT, _signal.SIG_IGN)  # the job gets Ctrl-C too, and answers it
    streams = b"".join(stream.to_bytes(4, sys.byteorder) for stream in range(3))
    server.sendmsg([b"\0"], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, streams)])
    server.sendall(marshal.dumps((os.getcwd(), dict(os.environ), sys.argv[1:])))
    status = server.recv(1)
    os._exit(status[0] if status else 1)


if __name__ == "__main__":
    main()
