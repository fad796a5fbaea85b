"""The bench's exec: agent for one episode. It passes each line to the Python process that holds the real agent, and back."""

import os
import socket
import sys

WRONG_SETTING = 78  # stops the bench, and leaves the episode unscored

if __name__ == "__main__":
    port, password = os.environ["A2APARK_RELAY"].split()
    try:
        with socket.create_connection(("127.0.0.1", int(port))) as connection, connection.makefile("rb") as replies:
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            connection.sendall(password.encode() + b"\n")
            for request in sys.stdin.buffer:
                connection.sendall(request)
                reply = replies.readline()
                if not reply:
                    sys.exit(WRONG_SETTING)
                sys.stdout.buffer.write(reply)
                sys.stdout.buffer.flush()
    except OSError:
        sys.exit(WRONG_SETTING)
